/* Draws the timeline's lanes. */
#include "gpuscope/render/timeline.h"

#include "../parts.h"
#include "gpuscope/analysis/account.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/render/name_labels.h"
#include "gpuscope/trace/counter.h"

enum { NARROWEST_BAR = 3, TRACK_INDENT = 3, WIDE_SCREEN = 110 };

int timeline_gutter(const Trace *trace, int width)
{
    int gutter = (width >= WIDE_SCREEN ? 21 : 18) + (trace->rank_count > 1 ? 2 : 0) +
                 (trace->rank_count > 10 ? 2 : 0);
    return MIN(gutter, width / 3);
}

static bool is_unlit(const Timeline *timeline, EventId event)
{
    return timeline->lit && !bitset_has(timeline->lit, event);
}

static void draw_bar(const Timeline *timeline, EventId event, Box box)
{
    Canvas *canvas = timeline->canvas;
    const Trace *trace = timeline->subset->catalog->trace;
    Style style = event_style(timeline->subset->catalog, event);
    uint32_t filling = canvas->has_colour ? ' ' : canvas_block(canvas, 1, style);
    style.flags = canvas->has_colour ? STYLE_FILLED : 0;
    if (is_unlit(timeline, event)) {
        style = FAINT;
        filling = L'·';
    }
    if (event == timeline->highlighted) {
        style = HIGHLIGHTED;
        filling = ' ';
    }
    canvas_fill(canvas, box, filling, style);
    canvas_put(canvas, box.x, box.y,
               trace->events.start[event] < timeline->viewport.start ? L'‹' : L'▏', style);
    AUTO(buffer_free) Buffer name = {0};
    bar_add_label(&name, timeline->lanes->reader, event, box.width - 1);
    canvas_text(canvas, box.x + 1, box.y, box.width - 1, buffer_text(&name), style);
}

/* The event that takes at least half of the cell, or NO_EVENT. */
static EventId owner_of(const Timeline *timeline, const Occupancy *cells, int column)
{
    EventId event = cells[column].dominant;
    if (event == NO_EVENT)
        return event;
    int64_t start = viewport_time(timeline->viewport, column);
    Range inside = range_intersection(event_range(timeline->subset->catalog->trace, event),
                                      (Range){start, start + timeline->viewport.cell});
    return range_length(inside) >= timeline->viewport.cell - range_length(inside) ? event
                                                                                  : NO_EVENT;
}

static void draw_small_cell(const Timeline *timeline, const Occupancy *cell, int x, int y)
{
    if (cell->dominant == NO_EVENT)
        return;
    Style style = is_unlit(timeline, cell->dominant)
                      ? FAINT
                      : event_style(timeline->subset->catalog, cell->dominant);
    canvas_put(timeline->canvas, x, y,
               canvas_block(timeline->canvas, ratio(cell->busy, timeline->viewport.cell), style),
               cell->dominant == timeline->highlighted ? BOLD : style);
}

/* NULL unless the cell is nearly full of small kernels that are lit. */
static const char *family_in_cell(const Timeline *timeline, const Occupancy *cell)
{
    const Catalog *catalog = timeline->subset->catalog;
    EventId event = cell->dominant;
    bool is_full = cell->busy >= timeline->viewport.cell - timeline->viewport.cell / 8;
    if (event == NO_EVENT || !is_full || event_kind(catalog->trace, event) != KIND_KERNEL ||
        is_unlit(timeline, event) || event == timeline->highlighted)
        return NULL;
    KernelSort sort = catalog_kernel_sort(catalog, catalog->trace->events.name[event]);
    return sort.id == FAMILY_OTHER ? NULL : sort.family;
}

/* Kernels too small for their own names get their family's, where it has several cells in a row. */
static void label_families(const Timeline *timeline, const Occupancy *cells, int y)
{
    int width = timeline->viewport.width;
    for (int first = 0, end = 1; first < width; first = end++) {
        const char *family = family_in_cell(timeline, &cells[first]);
        while (family && end < width && family_in_cell(timeline, &cells[end]) == family)
            end++;
        if (family && text_width(family) >= end - first)
            family = family_short_name(family);
        if (!family || text_width(family) >= end - first)
            continue;
        Style style = event_style(timeline->subset->catalog, cells[first].dominant);
        style.flags = STYLE_FILLED;
        canvas_text(timeline->canvas, timeline->gutter + first + 1, y, end - first, family, style);
    }
}

static void draw_events(const Timeline *timeline, const Row *row, int y)
{
    int width = timeline->viewport.width;
    AUTO_FREE int64_t *edges = viewport_edges(timeline->viewport);
    AUTO_FREE Occupancy *cells = memory_allocate((size_t)width, sizeof *cells);
    tree_sample_row(&timeline->subset->tree, row, edges, (size_t)width, cells);
    for (int first = 0, end = 1; first < width; first = end++) {
        EventId owner = owner_of(timeline, cells, first);
        while (owner != NO_EVENT && end < width && owner_of(timeline, cells, end) == owner)
            end++;
        if (end - first >= NARROWEST_BAR)
            draw_bar(timeline, owner, (Box){timeline->gutter + first, y, end - first, 1});
        for (int column = first; column < end; column++)
            if (end - first < NARROWEST_BAR)
                draw_small_cell(timeline, &cells[column], timeline->gutter + column, y);
            else
                cells[column].dominant = NO_EVENT;
    }
    label_families(timeline, cells, y);
}

static void draw_activity(const Timeline *timeline, uint32_t gpu, int y)
{
    const Coverage *coverage = &timeline->subset->coverages[gpu];
    Viewport viewport = timeline->viewport;
    /* A gap above a full strip keeps neighbouring GPUs from merging into one slab. */
    double height = timeline->canvas->has_colour ? 7.0 / 8 : 1;
    Covered earlier = coverage_until(coverage, viewport.start);
    AUTO_FREE Occupancy *work = gpu_sample_work(timeline->lanes, timeline->subset, gpu, viewport);
    for (int column = 0; column < viewport.width; column++) {
        Covered later = coverage_until(coverage, viewport_time(viewport, column + 1));
        Covered cell = covered_between(&earlier, &later);
        Style style = strip_style(timeline->subset->catalog, &cell, work[column].dominant);
        double share = height * ratio(cell.time[UNION_BUSY], viewport.cell);
        if (cell.starts || cell.time[UNION_BUSY])
            canvas_put(timeline->canvas, timeline->gutter + column, y,
                       canvas_block(timeline->canvas, share, style), style);
        earlier = later;
    }
}

static void draw_bands(const Timeline *timeline, Lane lane, int y)
{
    Canvas *canvas = timeline->canvas;
    AUTO_FREE Bands bands = bands_find(timeline->lanes, timeline->subset, lane, timeline->viewport);
    for (size_t i = 0; i < bands.count; i++) {
        const Band *band = &bands.items[i];
        Box box = {timeline->gutter + band->first, y, band->end - band->first, 1};
        Style style = {HUE_BAND, (uint8_t)(i % 2), canvas->has_colour ? STYLE_FILLED : 0};
        canvas_fill(canvas, box, canvas->has_colour ? ' ' : L'─', style);
        if (box.width > 1)
            canvas_put(canvas, box.x, y, L'▏', style);
        canvas_text(canvas, box.x + 1, y, box.width - 1, band_label(band, box.width - 1).text,
                    style);
    }
}

/* The host's events do not lie under the work that they launch, so its line says how far apart. */
static void draw_lead(const Timeline *timeline, uint32_t process, int y)
{
    enum { LEAST_CELLS = 5 };
    const Trace *trace = timeline->lanes->trace;
    Viewport viewport = timeline->viewport;
    const Steps *steps = catalog_steps(timeline->subset->catalog);
    for (uint32_t i = 0; i < trace->gpus.count; i++) {
        const Gpu *gpu = &trace->gpus.items[i];
        size_t begun = trace_count_starting_before(trace, gpu->work, gpu->work_count,
                                                   viewport_time(viewport, viewport.width / 2));
        if (!begun || steps->gpu_processes[i] != process)
            continue;
        EventId work = gpu->work[begun - 1];
        EventId launch = event_link(trace, work);
        int64_t lead =
            launch == NO_EVENT ? 0 : trace->events.start[work] - event_end(trace, launch);
        if (lead / LEAST_CELLS >= viewport.cell && lead > LONGEST_TURNAROUND &&
            event_end(trace, work) >= viewport.start)
            canvas_printf(timeline->canvas, timeline->gutter, y, viewport.width, FAINT,
                          "runs ahead: it launched the work above %s earlier",
                          format_duration(lead).text);
        return;
    }
}

/* The share of the view that is busy; with steps chosen, of their part of it. */
static void draw_gpu_share(const Timeline *timeline, uint32_t gpu, const char *label, int y)
{
    const Coverage *coverage = &timeline->subset->coverages[gpu];
    Range measured = viewport_range(timeline->viewport);
    Selection whole = selection_of(timeline->subset, ALL_TIME, NULL);
    if (!range_is_empty(timeline->subset->steps))
        measured = range_intersection(measured, selection_drawn_span(&whole));
    Covered all = coverage_within(coverage, measured);
    ShortText busy =
        format_text("%.0f%% busy",
                    100 * ratio(all.time[UNION_BUSY], gpu_recorded_time(coverage->gpu, measured)));
    if (coverage->gpu->work_count && !timeline->may_lack_work &&
        timeline->gutter - 4 - text_width(label) >= text_width(busy.text))
        canvas_text_right(timeline->canvas, timeline->gutter - 1, y, busy.text, PLAIN);
}

static void draw_counter(const Timeline *timeline, Lane lane, int y)
{
    const Counter *counter = &timeline->lanes->trace->counters.items[lane.index];
    Viewport viewport = timeline->viewport;
    Style style = {
        counter->unit == UNIT_BYTES && timeline->canvas->has_colour ? HUE_MEMORY : HUE_OTHER, 0, 0};
    for (int column = 0; column < viewport.width; column++) {
        Range cell = {viewport_time(viewport, column), viewport_time(viewport, column + 1) - 1};
        double value = 0;
        bool is_over =
            cell.start > MAX(ARRAY_LAST(counter->samples).time, timeline->lanes->trace->extent.end);
        if (is_over || !counter_peak(counter, cell, &value))
            continue;
        double share = 0.9 * lane.lines * value / counter->peak - (lane.lines - 1 - lane.line);
        if (share > 0)
            canvas_put(timeline->canvas, timeline->gutter + column, y,
                       canvas_block(timeline->canvas, share, style), style);
    }
}

/* The counters' heading has the mean in view and the scale of as many as fit. */
static void draw_counter_figures(const Timeline *timeline, int y)
{
    const Trace *trace = timeline->lanes->trace;
    Range shown = range_intersection(viewport_range(timeline->viewport), trace->extent);
    AUTO(buffer_free) Buffer line = {0};
    if (trace_has_unloaded_counters(trace))
        buffer_add(&line, timeline->is_loading_counters ? "loading…"
                                                        : "not loaded until they are unfolded");
    for (uint32_t i = 0; i < trace->counters.count && line.length < (size_t)timeline->canvas->width;
         i++) {
        const Counter *counter = &trace->counters.items[i];
        double mean = 0;
        if (counter->peak <= 0 || !counter_mean(counter, shown, &mean))
            continue;
        AUTO(buffer_free) Buffer label = {0};
        lane_add_label(&label, timeline->lanes, lane_of(LANE_COUNTER, i));
        buffer_separate(&line, " · ");
        buffer_printf(&line, "%s: mean %s, top %s", label.bytes,
                      counter_format(trace, counter, mean).text,
                      counter_format(trace, counter, counter->peak).text);
    }
    canvas_text(timeline->canvas, timeline->gutter, y, timeline->viewport.width, buffer_text(&line),
                FAINT);
}

static void draw_minor_tracks(const Timeline *timeline, Lane lane, int y)
{
    const Trace *trace = timeline->lanes->trace;
    const Track *first = &trace->tracks.items[lane.index];
    uint32_t end = track_is_on_gpu(first) ? trace->gpus.items[first->gpu].end_track
                                          : trace->processes.items[first->process].end_track;
    AUTO(buffer_free) Buffer names = {0};
    for (uint32_t i = lane.index; i < end && names.length < (size_t)timeline->canvas->width; i++) {
        const Track *track = &trace->tracks.items[i];
        if (!bitset_has(timeline->lanes->minor, i) ||
            subset_next(timeline->subset, track->first, track->end) == track->end)
            continue;
        buffer_separate(&names, ", ");
        trace_add_track_label(&names, trace, track);
    }
    canvas_text(timeline->canvas, timeline->gutter, y, timeline->viewport.width,
                buffer_text(&names), FAINT);
}

static void draw_label(const Timeline *timeline, Lane lane, const char *label, int y)
{
    bool is_group = lane.type < LANE_ROW;
    int x = is_group ? 2 : TRACK_INDENT;
    if ((is_group || lane.hidden) && timeline->gutter > x)
        canvas_put(timeline->canvas, x - 2, y, lane_is_folded(timeline->lanes, lane) ? L'▸' : L'▾',
                   is_group ? PLAIN : FAINT);
    AUTO(buffer_free) Buffer fitted = {0};
    text_add_squeezed(&fitted, label, MAX(timeline->gutter - x - 1, 0));
    Style style = lane.type == LANE_MORE ? FAINT : PLAIN;
    canvas_text(timeline->canvas, x, y, timeline->gutter - x, buffer_text(&fitted),
                is_group ? BOLD : style);
}

static void draw_lane(const Timeline *timeline, Lane lane, bool is_strip, int y)
{
    const Trace *trace = timeline->lanes->trace;
    AUTO(buffer_free) Buffer label = {0};
    lane_add_label(&label, timeline->lanes, lane);
    if (lane.type == LANE_GPU)
        draw_gpu_share(timeline, lane.index, buffer_text(&label), y);
    if (lane.type == LANE_GPU && is_strip)
        draw_activity(timeline, lane.index, y);
    else if (lane.type == LANE_GPU)
        timeline_draw_step_bars(timeline, y);
    else if (lane.type == LANE_PHASE || lane.type == LANE_MODULE)
        draw_bands(timeline, lane, y);
    else if (lane.type == LANE_PROCESS)
        draw_lead(timeline, lane.index, y);
    else if (lane.type == LANE_COUNTER && !timeline_draw_stack(timeline, lane, y))
        draw_counter(timeline, lane, y);
    else if (lane.type == LANE_ROW)
        draw_events(timeline, &trace->rows.items[lane.index], y);
    else if (lane.type == LANE_MORE && lane_is_folded(timeline->lanes, lane))
        draw_minor_tracks(timeline, lane, y);
    else if (lane.type == LANE_COUNTERS && !timeline_draw_stack_legend(timeline, y))
        draw_counter_figures(timeline, y);
    if (lane.has_label)
        draw_label(timeline, lane, buffer_text(&label), y);
}

void timeline_draw_lane(const Timeline *timeline, Lane lane, int y)
{
    bool has_steps = catalog_steps(timeline->subset->catalog)->list.count;
    draw_lane(timeline, lane, !has_steps || lane_is_folded(timeline->lanes, lane), y);
}

void timeline_draw_strip(const Timeline *timeline, uint32_t gpu, int y)
{
    draw_lane(timeline, lane_of(LANE_GPU, gpu), true, y);
}

static void measure_first_row(const Subset *subset, Viewport whole, double *shares)
{
    const Trace *trace = subset->catalog->trace;
    AUTO_FREE int64_t *edges = viewport_edges(whole);
    AUTO_FREE Occupancy *cells = memory_allocate((size_t)whole.width, sizeof *cells);
    const Row *fullest = trace->rows.items;
    for (const Row *row = fullest; row < trace->rows.items + trace->rows.count; row++)
        if (row->end - row->first > fullest->end - fullest->first)
            fullest = row;
    tree_sample_row(&subset->tree, fullest, edges, (size_t)whole.width, cells);
    for (int column = 0; column < whole.width; column++)
        shares[column] =
            cells[column].dominant == NO_EVENT ? -1 : ratio(cells[column].busy, whole.cell);
}

/* Without GPU work, the host's fullest row stands in. */
void timeline_measure_whole(const Subset *subset, Viewport whole, double *shares)
{
    const Trace *trace = subset->catalog->trace;
    for (int column = 0; column < whole.width; column++)
        shares[column] = -1;
    if (range_is_empty(trace->work_extent) && trace->rows.count)
        measure_first_row(subset, whole, shares);
    for (size_t gpu = 0; gpu < trace->gpus.count; gpu++) {
        Covered earlier = coverage_until(&subset->coverages[gpu], whole.start);
        for (int column = 0; column < whole.width; column++) {
            Covered later =
                coverage_until(&subset->coverages[gpu], viewport_time(whole, column + 1));
            Covered cell = covered_between(&earlier, &later);
            if (cell.starts || cell.time[UNION_BUSY])
                shares[column] = MAX(shares[column], 0) + ratio(cell.time[UNION_BUSY], whole.cell) /
                                                              (double)trace->gpus.count;
            earlier = later;
        }
    }
}

EventId timeline_event_at(const Subset *subset, Lane lane, Range cell)
{
    const Trace *trace = subset->catalog->trace;
    uint32_t first_row = 0;
    uint32_t row_count = 0;
    if (lane.type != LANE_PROCESS)
        lane_rows(trace, lane, &first_row, &row_count);
    Occupancy best = {-1, NO_EVENT};
    for (const Row *row = trace->rows.items + first_row; row_count--; row++) {
        if (lane.type != LANE_ROW && trace->tracks.items[row->track].type != TRACK_STREAM)
            break;
        Occupancy occupancy;
        tree_sample_row(&subset->tree, row, (const int64_t[]){cell.start, cell.end + 1}, 1,
                        &occupancy);
        if (occupancy.dominant != NO_EVENT && occupancy.busy > best.busy)
            best = occupancy;
    }
    return best.dominant;
}
