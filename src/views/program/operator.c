/* The operator view: operators by name, and under each the kernels that it launched itself. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"count", "Count", VALUE_COUNT, 0, 0},
    {"cpu_ns", "CPU", VALUE_DURATION, 0, 0},
    {"self_cpu_ns", "Self CPU", VALUE_DURATION, 0, 2},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 0},
    {"self_gpu_ns", "Self GPU", VALUE_DURATION, 0, 1},
    SPREAD_COLUMNS,
    DEPTH_COLUMN,
};

static void fill_operator_row(RowHandle row, const OperatorTimes *times)
{
    row.about->is_closed = true;
    row_set(row, "count", value_integer(times->cpu.count));
    row_set(row, "cpu_ns", value_integer(times->cpu.total));
    row_set(row, "self_cpu_ns", value_integer(times->self_cpu));
    row_set(row, "gpu_ns", value_integer(times->gpu.total));
    row_set(row, "self_gpu_ns", value_integer(times->self_gpu));
    row_set_spreads(row, &times->cpu, &times->gpu);
}

static void add_stated_row(const Trace *trace, const StatedOperator *stated, Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->is_closed = true;
    row_set(row, "name", value_text(trace_text(trace, stated->name)));
    row_set(row, "count", value_integer(stated->gpu.count));
    row_set(row, "gpu_ns", value_integer(stated->gpu.total));
    row_set(row, "self_gpu_ns", value_integer(stated->gpu.total));
}

static void add_work_row(const Catalog *catalog, const OperatorWork *work, Table *table)
{
    RowHandle row = table_add_row(table, work->group);
    row_stand_for(row, catalog, work->first);
    row_set(row, "name", value_text(event_name(catalog->trace, work->first)));
    row_set(row, "count", value_integer(work->count));
    row_set(row, "gpu_ns", value_integer(work->time));
    row_set(row, "self_gpu_ns", value_integer(work->time));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, request->by);
    AUTO(operators_free) Operators operators = operators_measure(selection, &grouper);
    table_add_key_column(table, &grouper);
    for (size_t i = 0; i < operators.groups.count; i++)
        fill_operator_row(table_add_group_row(table, &grouper, i), &operators.groups.items[i]);
    for (size_t i = 0; i < operators.stated.count; i++)
        add_stated_row(selection->trace, &operators.stated.items[i], table);
    for (size_t i = 0; i < operators.work.count; i++)
        add_work_row(selection->catalog, &operators.work.items[i], table);
    if (!operators.work.count)
        table->sort_column = table_find_column(table, TEXT("cpu_ns"));
}

const View operator_view = {
    .name = "operator",
    .title = "Operators",
    .question = "Which operators cost CPU and GPU time?",
    .paddle_name = "OperatorView",
    VIEW_COLUMNS(columns),
    .sort_key = "self_gpu",
    .demand = LINKED_DEMAND(0, 0),
    .grouped_kinds = KINDS(KIND_OP),
    .advice = "Record operators with torch.profiler (record_shapes=True), or with emit_nvtx() "
              "under nsys.",
    .build = build,
};
