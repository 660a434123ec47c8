/* The step view: the length, GPU work and memory of each step. */
#include "gpuscope/analysis/step_times.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"step", "Step", VALUE_ID, 0, 0},
    {"start_ns", "Start", VALUE_INSTANT, 0, 2},
    {"dur_ns", "Duration", VALUE_DURATION, 0, 0},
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

static void add_row(const ViewRequest *request, size_t index, const StepTimes *times,
                    int64_t usual_length, Table *table)
{
    const Steps *steps = catalog_steps(request->selection.catalog);
    const Step *step = &steps->list.items[index];
    int64_t length = range_length(step->time);
    int64_t span = range_length(times->work);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->target = target_time(range_union(step->time, times->work), NO_EVENT);
    row.about->subject = class_subject(CLASS_COMPUTE);
    row_set(row, "step", value_integer(step->number));
    row_set(row, "start_ns", value_integer(step->time.start));
    row_set(row, "dur_ns", value_integer(length));
    row_set(row, "busy_ns", value_integer(times->busy));
    row_set(row, "kernels", value_integer(times->kernels));
    row_set(row, "source", value_text(steps->is_inferred ? "inferred" : "annotation"));
    row_set(row, "gpu_span_ns", value_integer(span));
    row_set(row, "busy_percent", value_percent(times->busy, MAX(length, span)));
    row_set(row, "peak_bytes", value_if(times->has_peak, value_integer(times->peak_bytes)));
    row_set(row, "steps_per_s", value_real(ratio(SECOND, length)));
    if (request->batch_size)
        row_set(row, "samples_per_s",
                value_real((double)request->batch_size * ratio(SECOND, length)));
    if (is_outlier_step(steps, index, usual_length))
        row_set(row, "outlier",
                table_keep_text(table, format_text("%.1fx", ratio(length, usual_length)).text));
}

static void add_notes(const ViewRequest *request, Range covered, Table *table)
{
    const Selection *selection = &request->selection;
    const Steps *steps = catalog_steps(selection->catalog);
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
    const Steps *steps = catalog_steps(selection->catalog);
    StepTimes *times = step_times_measure(selection);
    int64_t usual_length = usual_step_length(selection);
    Range covered = NO_TIME;
    for (size_t i = 0; i < steps->list.count; i++) {
        if (!selection_has_step(selection, &steps->list.items[i]))
            continue;
        add_row(request, i, &times[i], usual_length, table);
        covered = range_union(covered, steps->list.items[i].time);
    }
    add_notes(request, covered, table);
    free(times);
}

const View step_view = {
    .name = "step",
    .title = "Steps",
    .question = "How long is each step, and which ones stand out?",
    VIEW_COLUMNS(columns),
    .sort_key = "start",
    .demand = LINKED_DEMAND(0, NEED_COUNTERS),
    .advice = "Call prof.step(), or wrap each step in an NVTX range such as \"step 7\"; "
              "--step-name names other ranges.",
    .build = build,
};
