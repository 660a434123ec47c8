/* The kernel view: the statistics of kernels by name. */
#include "gpuscope/views/view.h"

static const Column columns[] = {DURATION_COLUMNS, PERCENTILE_COLUMNS};

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    Grouper grouper = grouper_start(selection->catalog, request->by);
    Tally tally = tally_durations(selection, KINDS(KIND_KERNEL), &grouper, request->jobs);
    table_add_tally(table, &grouper, &tally);
    if (selection->trace->digested && tally.count)
        messages_add(&table->notes, "Medians cannot be merged from digests, and are left empty.");
    ARRAY_FREE(tally);
    grouper_free(&grouper);
}

const View kernel_view = {
    .name = "kernel",
    .title = "Kernels",
    .question = "Which kernels take the time?",
    .paddle_name = "KernelView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {KINDS(KIND_KERNEL), 0},
    .grouped_kinds = KINDS(KIND_KERNEL),
    .is_local = true,
    .variant = VARIANT_SHORT,
    .advice = "Record CUDA activity to see kernels; for those inside CUDA graphs, use nsys "
              "--cuda-graph-trace=node.",
    .build = build,
};
