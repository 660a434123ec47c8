/* The step view: the length, GPU work and memory of each step. */
#include "gpuscope/analysis/periods.h"
#include "gpuscope/analysis/step_times.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"step", "Step", VALUE_ID, 0, 0},
    {"start_ns", "Start", VALUE_INSTANT, 0, 2},
    {"period_ns", "Period", VALUE_DURATION, COLUMN_NOT_IN_CSV, 0},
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
};

static void set_work(RowHandle row, const Step *step, const StepTimes *times)
{
    int64_t span = range_length(times->work);
    row_set(row, "busy_ns", value_integer(times->busy));
    row_set(row, "kernels", value_integer(times->kernels));
    row_set(row, "gpu_span_ns", value_integer(span));
    row_set(row, "busy_percent", value_percent(times->busy, MAX(range_length(step->time), span)));
    row_set(row, "peak_bytes", value_if(times->has_peak, value_integer(times->peak_bytes)));
}

static void set_period(RowHandle row, int64_t length, const Period *period, int64_t usual,
                       int64_t batch_size)
{
    double rate = ratio(SECOND, length);
    row_set(row, "period_ns", value_integer(length));
    row_set(row, "steps_per_s", value_if(length, value_real(rate)));
    row_set(row, "samples_per_s",
            value_if(length && batch_size, value_real((double)batch_size * rate)));
    if (period->is_outlier)
        row_set(row, "outlier",
                table_keep_text(row.table, format_text("%.1fx", ratio(length, usual)).text));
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

static void add_rate_note(const ViewRequest *request, const Totals *periods, Table *table)
{
    double rate = (double)periods->count * ratio(SECOND, periods->total);
    ShortText samples =
        request->settings.batch_size
            ? format_text(", %.1f samples/s", rate * (double)request->settings.batch_size)
            : (ShortText){""};
    messages_add(
        &table->notes, "%s%s in %s: %.2f steps/s%s", format_counted(periods->count, "step").text,
        catalog_steps(request->selection.catalog)->is_inferred ? ", inferred from the kernels,"
                                                               : "",
        format_duration(periods->total).text, rate, samples.text);
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    StepTimes *times = step_times_measure(selection);
    Periods periods = periods_measure(selection);
    Totals known = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        const Period *period = &periods.items[i];
        if (!selection_has_step(selection, step))
            continue;
        RowHandle row = add_row(selection, step, times[i].work, table);
        if (period->is_whole)
            set_work(row, step, &times[i]);
        if (period->is_known) {
            set_period(row, range_length(step->period), period, periods.usual,
                       request->settings.batch_size);
            totals_add(&known, range_length(step->period));
        }
    }
    if (known.count)
        add_rate_note(request, &known, table);
    if (table->rows.count && periods.lack_launches)
        messages_add(&table->notes, "Without launches the periods are unknown, and work counts in "
                                    "the step that it ran in.");
    if (table->rows.count && periods.may_be_layers)
        messages_add(&table->notes, "They may be layers, so none is called an outlier.");
    if (trace_is_window(selection->trace))
        messages_add(&table->notes, "Only a window is loaded, so what needs more is left empty.");
    if (table->rows.count)
        table_add_clock_note(table, selection, "ranges, spans and the first period include that");
    free(periods.items);
    free(times);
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
