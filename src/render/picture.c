/* Draws the timeline's lanes and the flame graph's boxes as SVG. */
#include "gpuscope/render/picture.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/account_bar.h"
#include "gpuscope/render/name_labels.h"
#include "gpuscope/render/timeline.h"
#include "gpuscope/trace/counter.h"
#include "parts.h"

#include <limits.h>
#include <math.h>

enum {
    ALONE_WIDTH = 1800,
    PAGE_WIDTH = 1200,
    GUTTER = 170,
    PAGE_LINES = 30,
    COLUMN_WIDTH = 3, /* of a strip that shows how busy or how full something is */
    TICK_SPACING = 110,
    MOST_EVENTS_ALONE = 200000, /* more boxes than this bring browsers to a halt */
};

#define THINNEST_BOX 0.02

typedef struct {
    Buffer *out;
    const Selection *selection;
    Lanes lanes;
    Range span;
    int width;     /* of the part that shows time */
    double finest; /* narrower boxes are joined with their neighbours; 0 for none */
    bool is_alone;
} Picture;

static SvgBox box_of(const Picture *picture, Range time, int line)
{
    time = range_intersection(time, picture->span);
    double scale = picture->width / (double)MAX(range_length(picture->span), 1);
    return (SvgBox){GUTTER + (double)(time.start - picture->span.start) * scale,
                    fmax((double)range_length(time) * scale, THINNEST_BOX), line};
}

static void add_event(const Picture *picture, EventId event, SvgBox box)
{
    const Catalog *catalog = picture->selection->catalog;
    AUTO(buffer_free) Buffer label = {0};
    AUTO(buffer_free) Buffer tip = {0};
    if (svg_room(box) > 1)
        bar_add_label(&label, picture->lanes.reader, event, svg_room(box));
    catalog_add_label(&tip, catalog, event);
    buffer_printf(&tip, ", %s", format_duration(catalog->trace->events.duration[event]).text);
    svg_add_box(picture->out, box, event_style(catalog, event), buffer_text(&label), tip.bytes);
}

/* Events too fine to draw, which lie close together. */
typedef struct {
    SvgBox box;
    double covered;
    EventId first; /* NO_EVENT while there is none */
} Cluster;

static void end_cluster(const Picture *picture, Cluster *cluster)
{
    cluster->box.width = cluster->covered;
    if (cluster->first != NO_EVENT)
        svg_add_box(picture->out, cluster->box,
                    event_style(picture->selection->catalog, cluster->first), "", "");
    *cluster = (Cluster){.first = NO_EVENT};
}

static void add_row(const Picture *picture, uint32_t index, int line)
{
    const Trace *trace = picture->selection->trace;
    Row row = row_touching(trace, &trace->rows.items[index], picture->span);
    Cluster cluster = {.first = NO_EVENT};
    for (EventId event = row.first;
         (event = subset_next(picture->selection->subset, event, row.end)) < row.end; event++) {
        SvgBox box = box_of(picture, event_range(trace, event), line);
        if (box.width >= picture->finest || box.x >= cluster.box.x + picture->finest)
            end_cluster(picture, &cluster);
        if (box.width >= picture->finest) {
            add_event(picture, event, box);
            continue;
        }
        if (cluster.first == NO_EVENT)
            cluster = (Cluster){box, 0, event};
        cluster.covered = fmin(cluster.covered + box.width, picture->finest);
    }
    end_cluster(picture, &cluster);
}

static Viewport columns_of(const Picture *picture)
{
    return viewport_fit(picture->span, picture->width / COLUMN_WIDTH);
}

static Range time_of_columns(const Picture *picture, int first, int end)
{
    Viewport columns = columns_of(picture);
    return (Range){viewport_time(columns, first), viewport_time(columns, end)};
}

static void add_activity(const Picture *picture, uint32_t gpu, int line)
{
    const Subset *subset = picture->selection->subset;
    AUTO_FREE Occupancy *work = gpu_sample_work(&picture->lanes, subset, gpu, columns_of(picture));
    for (int column = 0; column < columns_of(picture).width; column++) {
        Range time = time_of_columns(picture, column, column + 1);
        Covered covered = coverage_within(&subset->coverages[gpu], time);
        if (covered.time[UNION_BUSY] && time.start < picture->span.end)
            svg_add_column(picture->out, box_of(picture, time, line),
                           strip_style(subset->catalog, &covered, work[column].dominant), 0,
                           ratio(covered.time[UNION_BUSY], range_length(time)));
    }
}

/* It is drawn with its last line, and reaches up through the others. */
static void add_counter(const Picture *picture, Lane lane, int line)
{
    const Counter *counter = &picture->selection->trace->counters.items[lane.index];
    double scale = lane.lines / counter->peak;
    for (int column = 0; column < columns_of(picture).width; column++) {
        Range time = time_of_columns(picture, column, column + 1);
        SvgBox box = box_of(picture, time, line);
        double value = 0;
        RoleBytes sums;
        if (time.start >= picture->span.end || !counter_peak(counter, time, &value) || value <= 0)
            continue;
        if (!stack_at(picture->selection->catalog, counter, time, &sums)) {
            svg_add_column(picture->out, box, (Style){HUE_OTHER, 0, 0}, 0, scale * value);
            continue;
        }
        double floor = 0;
        for (Role role = 0; role < ROLE_COUNT; role++) {
            double height = scale * (double)MAX(sums.bytes[role], 0);
            if (height > 0)
                svg_add_column(picture->out, box, subject_style(role_subject(role)), floor, height);
            floor += height;
        }
    }
}

static void add_role_legend(const Picture *picture, int line)
{
    SvgBox box = {GUTTER, 0, line};
    for (Role role = 0; role < ROLE_COUNT && picture->selection->trace->pools.count; role++) {
        box.x += box.width;
        box.width = SVG_CHARACTER * (text_width(role_name(role)) + 2);
        svg_add_box(picture->out, box, subject_style(role_subject(role)), role_name(role), "");
    }
}

static void add_bands(const Picture *picture, Lane lane, int line)
{
    AUTO_FREE Bands bands =
        bands_find(&picture->lanes, picture->selection->subset, lane, columns_of(picture));
    for (size_t i = 0; i < bands.count; i++) {
        const Band *band = &bands.items[i];
        SvgBox box = box_of(picture, time_of_columns(picture, band->first, band->end), line);
        svg_add_box(picture->out, box, (Style){HUE_BAND, (uint8_t)(i % 2), 0},
                    band_label(band, svg_room(box)).text, band->label.text);
    }
}

static void add_account(const Picture *picture, int line)
{
    const Selection *selection = picture->selection;
    Account account = account_make(selection, periods_to_judge(selection), (GivenPeaks){0});
    AccountShares shares = account_shares(&account);
    SvgBox box = {GUTTER, 0, line};
    if (shares.list.count)
        svg_add_text(picture->out, SVG_CHARACTER, line, account_bar_title(&shares), FAINT);
    FOR_EACH (const AccountShare, own, shares.list) {
        box.x += box.width;
        box.width = own->share * picture->width;
        svg_add_box(picture->out, box, account_share_style(own),
                    account_share_label(own, svg_room(box)).text,
                    account_share_label(own, INT_MAX).text);
    }
    ARRAY_FREE(shares.list);
    account_free(&account);
}

static void add_lane(const Picture *picture, Lane lane, int line)
{
    bool is_group = lane.type < LANE_ROW;
    AUTO(buffer_free) Buffer label = {0};
    AUTO(buffer_free) Buffer fitted = {0};
    lane_add_label(&label, &picture->lanes, lane);
    text_add_squeezed(&fitted, buffer_text(&label), GUTTER / SVG_CHARACTER - 3);
    if (lane.has_label)
        svg_add_text(picture->out, SVG_CHARACTER * (is_group ? 1 : 2), line, buffer_text(&fitted),
                     is_group ? BOLD : PLAIN);
    if (lane.type == LANE_ROW)
        add_row(picture, lane.index, line);
    if (lane.type == LANE_GPU)
        add_activity(picture, lane.index, line);
    if (lane.type == LANE_COUNTERS && !lane_is_folded(&picture->lanes, lane))
        add_role_legend(picture, line);
    if (lane.type == LANE_COUNTER && lane.line + 1 == lane.lines)
        add_counter(picture, lane, line);
    if (lane.type == LANE_PHASE || lane.type == LANE_MODULE)
        add_bands(picture, lane, line);
}

static void add_ruler(const Picture *picture, int line, int lines)
{
    int64_t interval =
        timeline_round_interval(range_length(picture->span) / (picture->width / TICK_SPACING) + 1);
    for (int64_t tick = picture->span.start / interval * interval; tick <= picture->span.end;
         tick = saturating_add(tick, interval)) {
        double x = box_of(picture, (Range){tick, tick}, line).x;
        if (tick < picture->span.start)
            continue;
        svg_add_rule(picture->out, x, line, lines);
        ShortText label = format_instant(tick, interval);
        if (x + SVG_CHARACTER * (text_width(label.text) + 1) < GUTTER + picture->width)
            svg_add_text(picture->out, x + 3, line, label.text, FAINT);
    }
}

static void add_steps(const Picture *picture, int line)
{
    const Steps *steps = catalog_steps(picture->selection->catalog);
    svg_add_text(picture->out, SVG_CHARACTER, line,
                 steps->is_inferred ? "steps, inferred" : "steps", FAINT);
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (!range_length(range_intersection(step->period, picture->span)))
            continue;
        SvgBox box = box_of(picture, step->period, line);
        ShortText label = format_text("step %lld, %s", (long long)step->number,
                                      format_duration(range_length(step->period)).text);
        svg_add_box(picture->out, box, (Style){HUE_STEP, (uint8_t)(i % 2), 0},
                    text_width(label.text) <= svg_room(box) ? label.text : "", label.text);
    }
}

/* Returns how many events they hold. */
static size_t keep_lanes_in_view(Picture *picture)
{
    const Trace *trace = picture->selection->trace;
    size_t events = 0;
    size_t kept = 0;
    bool owes_label = false;
    for (size_t i = 0; i < picture->lanes.list.count; i++) {
        Lane lane = picture->lanes.list.items[i];
        owes_label |= lane.has_label;
        if (lane.type == LANE_ROW) {
            Row row = row_touching(trace, &trace->rows.items[lane.index], picture->span);
            events += row.end - row.first;
            if (subset_next(picture->selection->subset, row.first, row.end) == row.end)
                continue;
        }
        if (lane.type == LANE_MORE ||
            (lane.type == LANE_PROCESS && lane_is_folded(&picture->lanes, lane)))
            continue;
        lane.has_label = owes_label;
        owes_label = false;
        picture->lanes.list.items[kept++] = lane;
    }
    picture->lanes.list.count = kept;
    return events;
}

static void choose_lanes(Picture *picture)
{
    const Subset *subset = picture->selection->subset;
    catalog_find_layers_and_roles(subset->catalog);
    lanes_init(&picture->lanes, subset, PAGE_LINES);
    if (picture->is_alone)
        lanes_unfold_all(&picture->lanes);
    lanes_build(&picture->lanes, subset,
                viewport_fit(picture->span, picture->width / SVG_CHARACTER), NO_ROW);
    size_t events = keep_lanes_in_view(picture);
    if (!picture->is_alone)
        picture->finest = 1;
    else if (events > MOST_EVENTS_ALONE)
        picture->finest =
            (double)picture->width * (double)picture->lanes.list.count / MOST_EVENTS_ALONE;
}

static void add_caption(const Picture *picture)
{
    AUTO(buffer_free) Buffer caption = {0};
    catalog_add_headline(&caption, picture->selection->catalog);
    if (picture->finest > 0)
        buffer_add(&caption, " · the shortest events are joined; select less to see each");
    svg_add_text(picture->out, SVG_CHARACTER, 0, caption.bytes, BOLD);
}

void picture_write_timeline(Buffer *out, const Selection *selection, PictureUse use)
{
    bool is_alone = use == PICTURE_ALONE;
    Picture picture = {out, selection, .span = selection_drawn_span(selection),
                       .width = (is_alone ? ALONE_WIDTH : PAGE_WIDTH) - GUTTER,
                       .is_alone = is_alone};
    picture.span = range_is_empty(picture.span)
                       ? (Range){0, MILLISECOND}
                       : range_intersection(picture.span, (Range){-TIME_LIMIT / 2, TIME_LIMIT / 2});
    choose_lanes(&picture);
    bool has_steps = catalog_steps(selection->catalog)->list.count;
    int ruler_line = is_alone;
    int first_line = ruler_line + 1 + has_steps;
    int lines = first_line + (int)picture.lanes.list.count;
    svg_begin(out, GUTTER + picture.width, lines + 2, "Timeline");
    if (is_alone)
        add_caption(&picture);
    add_ruler(&picture, ruler_line, lines - ruler_line);
    if (has_steps)
        add_steps(&picture, ruler_line + 1);
    for (size_t i = 0; i < picture.lanes.list.count && !progress_cancelled(selection->progress);
         i++)
        add_lane(&picture, picture.lanes.list.items[i], first_line + (int)i);
    add_account(&picture, lines + 1);
    svg_end(out);
    lanes_free(&picture.lanes);
}

void picture_write_flame(Buffer *out, const Flame *flame)
{
    AUTO_FREE FlameBoxes boxes = {0};
    flame_lay_out(&boxes, flame, NO_ROW_INDEX, 1.0 / PAGE_WIDTH);
    svg_begin(out, PAGE_WIDTH, boxes.count ? ARRAY_LAST(boxes).level + 1 : 1, "Flame graph");
    FOR_EACH (const FlameBox, each, boxes) {
        SvgBox box = {each->start * PAGE_WIDTH, each->width * PAGE_WIDTH, each->level};
        AUTO(buffer_free) Buffer label = {0};
        AUTO(buffer_free) Buffer tip = {0};
        flame_add_label(&label, flame, each->row, svg_room(box));
        buffer_printf(&tip, "%s: ", flame_name(flame, each->row));
        flame_add_figures(&tip, flame, each->row);
        svg_add_box(out, box, flame_style(flame, each->row), buffer_text(&label), tip.bytes);
    }
    svg_end(out);
}
