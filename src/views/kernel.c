#include "tally.h"

static const Column columns[] = {DURATION_COLUMNS};

static void build(const ViewRequest *request, Table *table)
{
    Grouper grouper = grouper_start(request->selection.catalog, request->by);
    tally_durations(request, KINDS(KIND_KERNEL), &grouper, table);
    grouper_free(&grouper);
}

const View kernel_view = {
    "kernel",
    "Kernels",
    "Which kernels take the time?",
    "KernelView",
    VIEW_COLUMNS(columns),
    .sort_key = "total",
    .demand = {KINDS(KIND_KERNEL), 0},
    .groupings = GROUPINGS(BY_GRID) | GROUPINGS(BY_SHAPE) | GROUPINGS(BY_GPU) | GROUPINGS(BY_RANK) |
                 GROUPINGS(BY_RANGE) | GROUPINGS(BY_SHORT),
    .advice = "Record CUDA activity to see kernels; for those inside CUDA graphs, use nsys "
              "--cuda-graph-trace=node.",
    .build = build,
};
