/* Draws the timeline's lanes. */
#include "gpuscope/render/timeline.h"

#include "gpuscope/query/labels.h"
#include "gpuscope/trace/counter.h"

enum { NARROWEST_BAR = 3, TRACK_INDENT = 3, WIDE_SCREEN = 110 };

int timeline_gutter(const Trace *trace, int width)
{
    int gutter = (width >= WIDE_SCREEN ? 21 : 17) + (trace->rank_count > 1 ? 2 : 0) +
                 (trace->rank_count > 10 ? 2 : 0);
    return MIN(gutter, width / 3);
}

static int64_t *make_edges(Viewport viewport)
{
    int64_t *edges = memory_allocate((size_t)viewport.width + 1, sizeof *edges);
    for (int column = 0; column <= viewport.width; column++)
        edges[column] = viewport_time(viewport, column);
    return edges;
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
    Buffer name = {0};
    short_name(&name, event_name(trace, event), event_kind(trace, event));
    canvas_text(canvas, box.x + 1, box.y, box.width - 1, buffer_text(&name), style);
    buffer_free(&name);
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

static void draw_events(const Timeline *timeline, const Row *row, int y)
{
    int width = timeline->viewport.width;
    int64_t *edges = make_edges(timeline->viewport);
    Occupancy *cells = memory_allocate((size_t)width, sizeof *cells);
    tree_sample_row(&timeline->subset->tree, row, edges, (size_t)width, cells);
    for (int first = 0, end = 1; first < width; first = end++) {
        EventId owner = owner_of(timeline, cells, first);
        while (owner != NO_EVENT && end < width && owner_of(timeline, cells, end) == owner)
            end++;
        if (end - first >= NARROWEST_BAR)
            draw_bar(timeline, owner, (Box){timeline->gutter + first, y, end - first, 1});
        else
            for (int column = first; column < end; column++)
                draw_small_cell(timeline, &cells[column], timeline->gutter + column, y);
    }
    free(cells);
    free(edges);
}

static WorkClass dominant_class(const Covered *covered)
{
    WorkClass dominant = CLASS_COMPUTE;
    for (WorkClass other = CLASS_COMM; other < CLASS_COUNT; other++)
        if (covered_exposed(covered, other) > covered_exposed(covered, dominant))
            dominant = other;
    return dominant;
}

static void draw_gpu(const Timeline *timeline, uint32_t gpu, int y)
{
    const Coverage *coverage = &timeline->subset->coverages[gpu];
    Viewport viewport = timeline->viewport;
    /* A gap above a full strip keeps neighbouring GPUs from merging into one slab. */
    double height = timeline->canvas->has_colour ? 7.0 / 8 : 1;
    Covered earlier = coverage_until(coverage, viewport.start);
    for (int column = 0; column < viewport.width; column++) {
        Covered later = coverage_until(coverage, viewport_time(viewport, column + 1));
        Covered cell = covered_between(&earlier, &later);
        Style style = class_style(dominant_class(&cell));
        double share = height * ratio(cell.time[UNION_BUSY], viewport.cell);
        if (cell.starts || cell.time[UNION_BUSY])
            canvas_put(timeline->canvas, timeline->gutter + column, y,
                       canvas_block(timeline->canvas, share, style), style);
        earlier = later;
    }
}

/* The shares of the view that are busy and that are computing; with steps chosen, of their part of
 * it. */
static void draw_gpu_shares(const Timeline *timeline, uint32_t gpu, Buffer *label, int y)
{
    const Coverage *coverage = &timeline->subset->coverages[gpu];
    Range measured =
        range_intersection(viewport_range(timeline->viewport), timeline->subset->step_extent);
    Covered all = coverage_within(coverage, measured);
    int64_t shown = gpu_recorded_time(coverage->gpu, measured);
    ShortText busy = format_text("%.0f%%", 100 * ratio(all.time[UNION_BUSY], shown));
    ShortText compute = format_text("%.0f%%", 100 * ratio(all.time[UNION_COMPUTE], shown));
    trace_add_gpu_label(label, coverage->catalog->trace, coverage->gpu);
    int room = coverage->gpu->work_count ? timeline->gutter - 4 - text_width(label->bytes) : 0;
    int end = timeline->gutter - 1;
    if (room >= (int)(strlen(busy.text) + MAX(strlen(compute.text), 3) + 1)) {
        canvas_text_right(timeline->canvas, end, y, compute.text, class_style(CLASS_COMPUTE));
        end -= (int)MAX(strlen(compute.text), 3) + 1;
    }
    if (room >= (int)strlen(busy.text))
        canvas_text_right(timeline->canvas, end, y, busy.text, PLAIN);
}

static void draw_counter(const Timeline *timeline, const Counter *counter, int y)
{
    Viewport viewport = timeline->viewport;
    Style style = {
        counter->unit == UNIT_BYTES && timeline->canvas->has_colour ? HUE_MEMORY : HUE_OTHER, 0, 0};
    for (int column = 0; column < viewport.width; column++) {
        Range cell = {viewport_time(viewport, column), viewport_time(viewport, column + 1) - 1};
        double value = 0;
        bool is_over =
            cell.start > MAX(ARRAY_LAST(counter->samples).time, timeline->lanes->trace->extent.end);
        if (!is_over && counter_peak(counter, cell, &value) && value > 0)
            canvas_put(timeline->canvas, timeline->gutter + column, y,
                       canvas_block(timeline->canvas, 0.9 * value / counter->peak, style), style);
    }
}

void timeline_add_counter_label(Buffer *out, const Trace *trace, const Counter *counter)
{
    if (counter->gpu != NO_GPU && (trace->gpus.count > 1 || counter->unit == UNIT_BYTES))
        trace_add_gpu_label(out, trace, &trace->gpus.items[counter->gpu]);
    else if (counter->gpu == NO_GPU && trace->rank_count > 1)
        buffer_printf(out, "r%d", counter->rank);
    if (counter->gpu == NO_GPU && strcmp(trace_text(trace, counter->name), "memory") == 0)
        buffer_add(out, out->length ? " host" : "host");
    buffer_separate(out, " ");
    buffer_add(out, trace_text(trace, counter->name));
}

void timeline_draw_lane(const Timeline *timeline, Lane lane, int y)
{
    const Trace *trace = timeline->lanes->trace;
    Buffer label = {0};
    bool can_fold = lane.type < LANE_ROW;
    if (lane.type == LANE_GPU) {
        draw_gpu(timeline, lane.index, y);
        draw_gpu_shares(timeline, lane.index, &label, y);
    }
    if (lane.type == LANE_PROCESS)
        trace_add_process_label(&label, trace, &trace->processes.items[lane.index]);
    if (lane.type == LANE_COUNTERS)
        buffer_add(&label, "counters");
    if (lane.type == LANE_COUNTER) {
        timeline_add_counter_label(&label, trace, &trace->counters.items[lane.index]);
        draw_counter(timeline, &trace->counters.items[lane.index], y);
    }
    if (lane.type == LANE_ROW) {
        const Track *track = &trace->tracks.items[trace->rows.items[lane.index].track];
        if (lane.has_label)
            trace_add_track_label(&label, trace, track);
        can_fold = lane.has_label && track->row_count > 1 && lane_is_folded(timeline->lanes, lane);
        draw_events(timeline, &trace->rows.items[lane.index], y);
    }
    int x = lane.type < LANE_ROW ? 2 : TRACK_INDENT;
    if (can_fold && timeline->gutter > x)
        canvas_put(timeline->canvas, x - 2, y, lane_is_folded(timeline->lanes, lane) ? L'▸' : L'▾',
                   lane.type < LANE_ROW ? PLAIN : FAINT);
    Buffer fitted = {0};
    text_add_squeezed(&fitted, buffer_text(&label), MAX(timeline->gutter - x - 1, 0));
    canvas_text(timeline->canvas, x, y, timeline->gutter - x, buffer_text(&fitted),
                lane.type < LANE_ROW ? BOLD : PLAIN);
    buffer_free(&fitted);
    buffer_free(&label);
}

static void measure_first_row(const Subset *subset, Viewport whole, double *shares)
{
    const Trace *trace = subset->catalog->trace;
    int64_t *edges = make_edges(whole);
    Occupancy *cells = memory_allocate((size_t)whole.width, sizeof *cells);
    const Row *fullest = trace->rows.items;
    for (const Row *row = fullest; row < trace->rows.items + trace->rows.count; row++)
        if (row->end - row->first > fullest->end - fullest->first)
            fullest = row;
    tree_sample_row(&subset->tree, fullest, edges, (size_t)whole.width, cells);
    for (int column = 0; column < whole.width; column++)
        shares[column] =
            cells[column].dominant == NO_EVENT ? -1 : ratio(cells[column].busy, whole.cell);
    free(cells);
    free(edges);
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
        if (lane.type == LANE_GPU && trace->tracks.items[row->track].type != TRACK_STREAM)
            break;
        Occupancy occupancy;
        tree_sample_row(&subset->tree, row, (const int64_t[]){cell.start, cell.end + 1}, 1,
                        &occupancy);
        if (occupancy.dominant != NO_EVENT && occupancy.busy > best.busy)
            best = occupancy;
    }
    return best.dominant;
}
