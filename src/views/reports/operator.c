/* The operator view of a report: each call of an operation. */
#include "entry_rows.h"

static const Column columns[] = {NAME_COLUMN, TIME_COLUMNS, STACK_COLUMN};

static void build(const ViewRequest *request, Table *table)
{
    entry_rows_add_all(table, request->selection.trace, ENTRY_OPERATION, NULL);
}

const View report_operator_view = {
    .name = "operator",
    .title = "Operations",
    .question = "How long does each operation take, forward and backward?",
    .paddle_name = "OperatorView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .advice = "Open the report of `deepview time` to see this.",
    .build = build,
};
