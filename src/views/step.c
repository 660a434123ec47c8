/* The step view: the length, GPU work and memory of each step. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"step", "Step", VALUE_ID, 0, 0},
    {"start_ns", "Start", VALUE_INSTANT, 0, 2},
    {"dur_ns", "Range", VALUE_DURATION, 0, 5},
    {"busy_ns", "GPU busy", VALUE_DURATION, 0, 0},
    {"kernels", "Kernels", VALUE_COUNT, 0, 1},
    {"source", "Source", VALUE_TEXT, 0, 6},
    {"gpu_span_ns", "GPU span", VALUE_DURATION, 0, 1},
    {"busy_percent", "Busy%", VALUE_PERCENT, COLUMN_WITH_BAR, 1},
    {"peak_bytes", "Peak memory", VALUE_BYTES, 0, 3},
    {"steps_per_s", "Steps/s", VALUE_REAL, 0, 7},
    {"samples_per_s", "Samples/s", VALUE_REAL, 0, 4},
    {"outlier", "Outlier", VALUE_TEXT, 0, 0},
    {"period_ns", "Period", VALUE_DURATION, COLUMN_EARLY, 0},
};

/* The time of each step's periods, summed over the GPUs. */
typedef struct {
    int64_t busy, all, gpus;
} StepBusy;

static StepBusy *measure_busy(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    StepBusy *sums = memory_zeroed(steps->list.count, sizeof *sums);
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        SpanList list = steps_of_gpu(steps, gpu);
        for (const StepSpan *span = list.first;
             span < list.end && selection_has_gpu(selection, gpu); span++) {
            Split split = period_split(selection, (Period){gpu, span->step, span->period});
            StepBusy *sum = &sums[span->step];
            *sum = (StepBusy){saturating_add(sum->busy, split_busy(&split)),
                              saturating_add(sum->all, range_length(span->period)), sum->gpus + 1};
        }
    }
    return sums;
}

static void set_work(RowHandle row, const StepBusy *sum, const StepWork *work)
{
    row_set(row, "busy_ns", value_integer(rounded_mean(sum->busy, sum->gpus)));
    row_set(row, "kernels", value_integer(work->kernels));
    row_set(row, "gpu_span_ns", value_integer(range_length(work->work)));
    row_set(row, "busy_percent", value_if(sum->all, value_percent(sum->busy, sum->all)));
    row_set(row, "peak_bytes", value_if(work->has_peak, value_integer(work->peak_bytes)));
}

static void set_period(RowHandle row, const Step *step, int64_t batch_size)
{
    int64_t length = step->length;
    double rate = ratio(SECOND, length);
    row_set(row, "period_ns", value_integer(length));
    row_set(row, "steps_per_s", value_if(length, value_real(rate)));
    row_set(row, "samples_per_s",
            value_if(length && batch_size, value_real((double)batch_size * rate)));
    if (step->is_outlier)
        row_set(row, "outlier",
                table_keep_text(row.table, format_text("%.1fx", ratio(length, step->usual)).text));
}

static RowHandle add_row(const Selection *selection, const Step *step, Range work, Table *table)
{
    const Steps *steps = catalog_steps(selection->catalog);
    bool has_number = !(trace_is_window(selection->trace) && steps->is_numbered_by_position);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->target = target_time(range_union(step->time, work), NO_EVENT);
    row.about->subject = class_subject(CLASS_COMPUTE);
    row_set(row, "step", value_if(has_number, value_integer(step->number)));
    row_set(row, "start_ns", value_integer(step->time.start));
    row_set(row, "dur_ns", value_integer(range_length(step->time)));
    row_set(row, "source", value_text(steps->is_inferred ? "inferred" : "annotation"));
    return row;
}

static void add_rate_note(const ViewRequest *request, Table *table)
{
    AUTO(periods_free) Periods periods = periods_to_judge(&request->selection);
    double rate = ratio(SECOND, periods_step_time(&periods));
    ShortText samples =
        request->settings.batch_size
            ? format_text(", %.1f samples/s", rate * (double)request->settings.batch_size)
            : (ShortText){""};
    if (periods.step_count)
        messages_add(
            &table->notes, "%s%s of %s: %.2f steps/s%s",
            format_counted(periods.step_count,
                           (size_t)periods.step_count < table->rows.count ? "steady step" : "step")
                .text,
            catalog_steps(request->selection.catalog)->is_inferred ? ", inferred from the kernels,"
                                                                   : "",
            format_duration(periods_step_time(&periods)).text, rate, samples.text);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    AUTO_FREE StepWork *work = step_work_measure(selection, NO_GPU);
    AUTO_FREE StepBusy *busy = measure_busy(selection);
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (!selection_has_step(selection, step))
            continue;
        RowHandle row = add_row(selection, step, work[i].work, table);
        if (step->is_whole && !steps->lack_launches)
            set_work(row, &busy[i], &work[i]);
        if (step->is_known)
            set_period(row, step, request->settings.batch_size);
    }
    add_rate_note(request, table);
    if (table->rows.count && steps->lack_launches)
        messages_add(
            &table->notes,
            "Without launches it is unknown which work is of which step, and so are the periods.");
    if (table->rows.count && steps->may_be_layers)
        messages_add(&table->notes, "They were inferred from the kernels and may be layers, so the "
                                    "run is judged as a whole.");
    else if (table->rows.count && !steps->hold_the_work)
        messages_add(&table->notes,
                     "Most of the GPU's work is outside them, so the run is judged as a whole.");
    if (trace_is_window(selection->trace))
        messages_add(&table->notes, "Only a window is loaded, so what needs more is left empty.");
    if (table->rows.count)
        table_add_clock_note(table, selection, "ranges and spans include that");
}

const View step_view = {
    .name = "step",
    .title = "Steps",
    .question = "How long is each step, and which ones stand out?",
    VIEW_COLUMNS(columns),
    .sort_key = "start",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), NEED_COUNTERS),
    .is_of_whole_run = true,
    .advice = "Call prof.step(), or wrap each step in an NVTX range such as \"step 7\"; "
              "--step-name names other ranges.",
    .build = build,
};
