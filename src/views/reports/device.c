/* The device view of a report: its predictions for other GPUs. */
#include "entry_rows.h"

static const Column columns[] = {
    NAME_COLUMN, {"total_ns", "Predicted iteration", VALUE_DURATION, COLUMN_ASCENDS, 0}};

static void build(const ViewRequest *request, Table *table)
{
    entry_rows_add_all(table, request->selection.trace, ENTRY_PREDICTION, NULL);
}

const View report_device_view = {
    .name = "device",
    .title = "Predictions",
    .question = "How fast would other GPUs be?",
    .paddle_name = "DeviceView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .advice = ANALYSIS_ADVICE,
    .build = build,
};
