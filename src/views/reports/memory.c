/* The memory view of a report: the peak, weights and activations. */
#include "entry_rows.h"

static const Column columns[] = {NAME_COLUMN, SIZE_COLUMNS, STACK_COLUMN, DEPTH_COLUMN};

static void build(const ViewRequest *request, Table *table)
{
    entry_rows_add_all(table, request->selection.trace, ENTRY_PEAK_MEMORY, NULL);
    entry_rows_add_all(table, request->selection.trace, ENTRY_WEIGHT, "weights");
    entry_rows_add_all(table, request->selection.trace, ENTRY_ACTIVATION, "activations");
}

const View report_memory_view = {
    .name = "memory",
    .title = "Memory",
    .question = "How much do weights, gradients and activations take?",
    .paddle_name = "MemoryView",
    VIEW_COLUMNS(columns),
    .sort_key = "bytes",
    .advice = "Open the report of `deepview memory` to see this.",
    .build = build,
};
