/* The overview view of a report: its single figures. */
#include "entry_rows.h"

static const Column columns[] = {NAME_COLUMN, {"value", "Value", VALUE_TEXT, COLUMN_TRAILS, 0}};

static void build(const ViewRequest *request, Table *table)
{
    entry_rows_add_all(table, request->selection.trace, ENTRY_FACT, NULL);
}

const View report_overview_view = {
    .name = "overview",
    .title = "Overview",
    .question = "What are the throughput, utilization and energy?",
    .paddle_name = "OverView",
    VIEW_COLUMNS(columns),
    .advice = ANALYSIS_ADVICE,
    .build = build,
};
