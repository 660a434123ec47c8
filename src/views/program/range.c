/* The range view: NVTX and user ranges as a tree. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"count", "Count", VALUE_COUNT, 0, 0},
    {"cpu_ns", "CPU", VALUE_DURATION, 0, 0},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 0},
    {"gpu_span_ns", "GPU span", VALUE_DURATION, 0, 1},
    SPREAD_COLUMNS,
    DEPTH_COLUMN,
};

static void add_row(const Catalog *catalog, const RangeBranch *branch, Table *table)
{
    const char *name = event_name(catalog->trace, branch->first);
    RowHandle row =
        table_add_row(table, branch->parent == NO_BRANCH ? NO_ROW_INDEX : branch->parent);
    row_stand_for(row, catalog, branch->first);
    row_set(row, "name", value_text(name));
    row_set(row, "count", value_integer(branch->cpu.count));
    row_set(row, "cpu_ns", value_integer(branch->cpu.total));
    row_set(row, "gpu_ns", value_integer(branch->gpu.total));
    row_set(row, "gpu_span_ns", value_integer(branch->gpu_span));
    row_set_spreads(row, &branch->cpu, &branch->gpu);
    if (!branch->has_several_names)
        return;
    AUTO(buffer_free) Buffer unnumbered = {0};
    add_unnumbered_name(&unnumbered, name);
    row_set(row, "name", table_keep_text(table, unnumbered.bytes));
    row.about->target.by.variant = VARIANT_SHORT;
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO_FREE RangeTree tree = ranges_measure(selection, request->by.variant == VARIANT_NAME);
    for (size_t i = 0; i < tree.count; i++)
        add_row(selection->catalog, &tree.items[i], table);
    if (tree.count && catalog_has_autograd_threads(selection->catalog))
        messages_add(&table->notes,
                     "GPU time is of each range's own thread; the model view adds autograd's.");
}

const View range_view = {
    .name = "range",
    .title = "Ranges",
    .question = "How much CPU and GPU time lies inside each NVTX or user range?",
    .paddle_name = "UDFView",
    VIEW_COLUMNS(columns),
    .sort_key = "cpu",
    .demand = LINKED_DEMAND(0, 0),
    .variant = VARIANT_NAME,
    .advice = "Mark parts of the program with NVTX ranges or torch.profiler.record_function().",
    .build = build,
};
