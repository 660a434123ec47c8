#include "analysis.h"
#include "gpuscope/base/sort.h"

enum { FEWEST_FOR_OUTLIERS = 4 };

static const Column columns[] = {
    {"step", "Step", COLUMN_ID, 0, 0},
    {"start_ns", "Start", COLUMN_INSTANT, 0, 2},
    {"dur_ns", "Duration", COLUMN_DURATION, 0, 0},
    {"busy_ns", "GPU busy", COLUMN_DURATION, 0, 0},
    {"kernels", "Kernels", COLUMN_COUNT, 0, 1},
    {"source", "Source", COLUMN_TEXT, 0, 6},
    {"gpu_span_ns", "GPU span", COLUMN_DURATION, 0, 1},
    {"busy_percent", "Busy%", COLUMN_PERCENT, COLUMN_WITH_BAR, 1},
    {"peak_bytes", "Peak memory", COLUMN_BYTES, 0, 3},
    {"steps_per_s", "Steps/s", COLUMN_REAL, 0, 7},
    {"samples_per_s", "Samples/s", COLUMN_REAL, 0, 4},
    {"outlier", "Outlier", COLUMN_TEXT, 0, 0},
};

typedef struct {
    int64_t busy, kernels, peak_bytes;
    int64_t reach; /* of the union so far, on GPU `gpu` - 1 */
    size_t gpu;
    Range work;
    bool has_peak;
} StepFigures;

bool selection_has_step(const Selection *selection, const Step *step)
{
    Range numbers = selection->subset->steps;
    return range_touches(step->time, selection->range) &&
           (range_is_empty(numbers) || range_touches(numbers, (Range){step->number, step->number}));
}

int64_t usual_step_length(const Selection *selection)
{
    const Steps *steps = &selection->catalog->steps;
    NumberArray lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (selection_has_step(selection, &steps->list.items[i]))
            ARRAY_PUSH(lengths, range_length(steps->list.items[i].time));
    int64_t median =
        lengths.count >= FEWEST_FOR_OUTLIERS ? sort_median(lengths.items, lengths.count) : 0;
    ARRAY_FREE(lengths);
    return median;
}

bool is_outlier_step(const Steps *steps, size_t index, int64_t usual_length)
{
    return index > 0 && usual_length &&
           range_length(steps->list.items[index].time) > usual_length + usual_length / 2;
}

/* A step is counted whole, also where its work lies outside the range. */
static void measure_gpu(const Selection *selection, size_t index, StepFigures *figures)
{
    const Trace *trace = selection->trace;
    const Gpu *gpu = &trace->gpus.items[index];
    const Track *track = &trace->tracks.items[gpu->first_track];
    for (size_t i = 0; i < gpu->work_count && !progress_cancelled(selection->progress); i++) {
        EventId event = gpu->work[i];
        if (event < track->first || event >= track->end)
            track = event_track(trace, event);
        uint32_t step = subset_has(selection->subset, event)
                            ? steps_of_event(&selection->catalog->steps, trace, track, event)
                            : NO_STEP;
        if (step == NO_STEP)
            continue;
        StepFigures *own = &figures[step];
        Range time = event_range(trace, event);
        int64_t from = own->gpu == index + 1 ? MAX(own->reach, time.start) : time.start;
        own->work = own->gpu ? range_union(own->work, time) : time;
        own->gpu = index + 1;
        own->reach = MAX(from, time.end);
        own->busy = saturating_add(own->busy, own->reach - from);
        own->kernels += event_kind(trace, event) == KIND_KERNEL;
    }
}

static void measure_memory(const Selection *selection, StepFigures *figures)
{
    const Trace *trace = selection->trace;
    bool has_gpu_pool = false;
    for (size_t i = 0; i < trace->pools.count; i++)
        has_gpu_pool |= trace->pools.items[i].gpu_number >= 0;
    for (size_t i = 0; i < trace->allocations.count; i++) {
        const Allocation *allocation = &trace->allocations.items[i];
        uint32_t step = steps_at(&selection->catalog->steps, allocation->time);
        if (step == NO_STEP ||
            (has_gpu_pool && trace->pools.items[allocation->pool].gpu_number < 0))
            continue;
        figures[step].peak_bytes = MAX(figures[step].peak_bytes, allocation->allocated);
        figures[step].has_peak = true;
    }
}

static void add_row(const ViewRequest *request, size_t index, const StepFigures *figures,
                    int64_t usual_length, Table *table)
{
    const Steps *steps = &request->selection.catalog->steps;
    const Step *step = &steps->list.items[index];
    int64_t length = range_length(step->time);
    int64_t span = figures->gpu ? range_length(figures->work) : 0;
    Cell *cells = NULL;
    TableRow *row = table_add_row(table, NO_ROW_INDEX, &cells);
    row->target =
        (Target){.type = TARGET_TIME,
                 .event = NO_EVENT,
                 .time = figures->gpu ? range_union(step->time, figures->work) : step->time};
    row->style = class_style(CLASS_COMPUTE);
    Cell outlier =
        is_outlier_step(steps, index, usual_length)
            ? table_keep_text(table, format_text("%.1fx", ratio(length, usual_length)).text)
            : MISSING;
    const Cell values[] = {cell_integer(step->number),
                           cell_integer(step->time.start),
                           cell_integer(length),
                           cell_integer(figures->busy),
                           cell_integer(figures->kernels),
                           cell_text(steps->is_inferred ? "inferred" : "annotation"),
                           cell_integer(span),
                           cell_percent(figures->busy, MAX(length, span)),
                           cell_if(figures->has_peak, cell_integer(figures->peak_bytes)),
                           cell_real(ratio(SECOND, length)),
                           cell_if(request->batch_size,
                                   cell_real((double)request->batch_size * ratio(SECOND, length))),
                           outlier};
    memcpy(cells, values, sizeof values);
}

static void add_notes(const ViewRequest *request, Range covered, Table *table)
{
    const Selection *selection = &request->selection;
    const Steps *steps = &selection->catalog->steps;
    if (!table->rows.count)
        return;
    double rate = (double)table->rows.count * ratio(SECOND, range_length(covered));
    ShortText samples = request->batch_size
                            ? format_text(", %.1f samples/s", rate * (double)request->batch_size)
                            : (ShortText){""};
    messages_add(&table->notes, "%s%s in %s: %.2f steps/s%s",
                 format_counted((int64_t)table->rows.count, "step").text,
                 steps->is_inferred ? ", inferred from the kernels," : "",
                 format_duration(range_length(covered)).text, rate, samples.text);
    if (!range_is_all(selection->trace->window))
        messages_add(
            &table->notes, "Only a window is loaded: the steps at its edges lack some work%s.",
            steps->is_numbered_by_position ? ", and steps are numbered from its start" : "");
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Steps *steps = &selection->catalog->steps;
    StepFigures *figures = memory_zeroed(steps->list.count, sizeof *figures);
    int64_t gpu_count = 0;
    for (size_t i = 0; i < selection->trace->gpus.count && steps->list.count; i++) {
        gpu_count += selection_has_gpu(selection, i);
        measure_gpu(selection, i, figures);
    }
    measure_memory(selection, figures);
    int64_t usual_length = usual_step_length(selection);
    Range covered = NO_TIME;
    for (size_t i = 0; i < steps->list.count; i++) {
        if (!selection_has_step(selection, &steps->list.items[i]))
            continue;
        figures[i].busy = rounded_mean(figures[i].busy, gpu_count);
        add_row(request, i, &figures[i], usual_length, table);
        covered = range_union(covered, steps->list.items[i].time);
    }
    add_notes(request, covered, table);
    free(figures);
}

const View step_view = {
    "step",
    "Steps",
    "How long is each step, and which ones stand out?",
    NULL,
    VIEW_COLUMNS(columns),
    .sort_key = "start",
    .demand = LINKED_DEMAND(0, NEED_COUNTERS),
    .advice = "Call prof.step(), or wrap each step in an NVTX range such as \"step 7\"; "
              "--step-name names other ranges.",
    .build = build,
};
