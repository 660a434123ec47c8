/* The model view of a report: its trees of modules. */
#include "entry_rows.h"

static const Column columns[] = {
    NAME_COLUMN,
    TIME_COLUMNS,
    {"gpu_forward_ns", "GPU forward", VALUE_DURATION, 0, 3},
    {"gpu_backward_ns", "GPU backward", VALUE_DURATION, 0, 3},
    {"bytes", "Size", VALUE_BYTES, 0, 2},
    DEPTH_COLUMN,
};

static void build(const ViewRequest *request, Table *table)
{
    entry_rows_add_all(table, request->selection.trace, ENTRY_BREAKDOWN, "breakdown");
    entry_rows_add_all(table, request->selection.trace, ENTRY_UTILIZATION, "utilization");
}

const View report_model_view = {
    .name = "model",
    .title = "Model",
    .question = "How do time and utilization break down by module?",
    .paddle_name = "ModelView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .advice = ANALYSIS_ADVICE,
    .build = build,
};
