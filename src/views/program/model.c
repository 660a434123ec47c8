/* The model view: the time of each phase. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"phase", "Phase", VALUE_TEXT, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 1},
    {"cpu_ns", "CPU", VALUE_DURATION, 0, 0},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 0},
    {"gpu_percent", "GPU share", VALUE_PERCENT, COLUMN_WITH_BAR, 1},
    {"source", "Source", VALUE_TEXT, 0, 0},
};

static const char *source_of(const PhaseTimes *times)
{
    if (!times->is_inferred)
        return "annotation";
    return times->is_named ? "partly inferred" : "inferred";
}

static void add_row(Phase phase, const PhaseTimes *times, int64_t all_gpu, Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->subject = class_subject(CLASS_COMPUTE);
    if (phase_was_seen(times))
        row.about->target = target_event(times->longest);
    row_set(row, "phase", value_text(phase_name(phase)));
    row_set(row, "count", value_integer(times->count));
    row_set(row, "cpu_ns", value_integer(times->cpu));
    row_set(row, "gpu_ns", value_integer(times->gpu));
    row_set(row, "gpu_percent", value_percent(times->gpu, all_gpu));
    row_set(row, "source", value_if(phase != PHASE_NONE, value_text(source_of(times))));
}

static void build(const ViewRequest *request, Table *table)
{
    PhaseTimes times[PHASE_COUNT];
    phases_measure(&request->selection, times);
    int64_t all_gpu = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        all_gpu = saturating_add(all_gpu, times[phase].gpu);
    for (Phase phase = PHASE_DATA; phase < PHASE_COUNT; phase++)
        if (phase_was_seen(&times[phase]))
            add_row(phase, &times[phase], all_gpu, table);
    if (table->rows.count)
        add_row(PHASE_NONE, &times[PHASE_NONE], all_gpu, table);
}

const View model_view = {
    .name = "model",
    .title = "Model",
    .question = "How is the time split between data loading, forward, backward and optimizer?",
    .paddle_name = "ModelView",
    VIEW_COLUMNS(columns),
    .demand = LINKED_DEMAND(0, 0),
    .advice =
        "Name the phases with ranges: \"data loading\", \"forward\", \"backward\", \"optimizer\".",
    .build = build,
};
