/* The memory view: each device, and under it the operators that allocate there. */
#include "gpuscope/analysis/memory.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"name", "Device and operator", VALUE_NAME, 0, 0},
    {"peak_allocated_bytes", "Peak", VALUE_BYTES, 0, 0},
    {"peak_reserved_bytes", "Reserved", VALUE_BYTES, 0, 1},
    {"allocations", "Allocations", VALUE_COUNT, 0, 2},
    {"allocated_bytes", "Allocated", VALUE_BYTES, 0, 0},
    {"freed_bytes", "Freed", VALUE_BYTES, 0, 3},
    {"net_bytes", "Net", VALUE_BYTES, 0, 1},
    {"device", "Device", VALUE_TEXT, COLUMN_RARE, 0},
    DEPTH_COLUMN,
};

static void set_turnover(RowHandle row, const Turnover *turnover)
{
    row_set(row, "allocations", value_integer(turnover->allocations));
    row_set(row, "allocated_bytes", value_integer(turnover->allocated));
    row_set(row, "freed_bytes", value_integer(turnover->freed));
    row_set(row, "net_bytes", value_integer(turnover->net));
}

static void add_pool_row(const Trace *trace, const PoolUse *use, Table *table)
{
    const Allocation *peak = use->peak;
    Value label = table_keep_text(table, pool_label(trace, &trace->pools.items[use->pool]).text);
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->subject = class_subject(CLASS_MEMORY);
    row.about->target =
        peak->event != NO_EVENT
            ? target_event(peak->event)
            : target_time((Range){peak->time - MILLISECOND, peak->time + MILLISECOND}, NO_EVENT);
    row_set(row, "name", label);
    row_set(row, "peak_allocated_bytes", value_integer(peak->allocated));
    row_set(row, "peak_reserved_bytes",
            value_if(use->peak_reserved, value_integer(use->peak_reserved)));
    set_turnover(row, &use->turnover);
    row_set(row, "device", label);
}

static void add_owner_row(const Catalog *catalog, const OwnerUse *use, Table *table)
{
    RowHandle row = table_add_row(table, use->pool_use);
    if (use->first != NO_EVENT)
        row_stand_for(row, catalog, use->first);
    const char *nobody = use->is_from_before ? "(allocated earlier)" : "(outside operators)";
    if (use->line)
        nobody = trace_text(catalog->trace, use->line);
    row_set(row, "name",
            value_text(use->first == NO_EVENT ? nobody : event_name(catalog->trace, use->first)));
    set_turnover(row, &use->turnover);
    row_set(row, "device", table_get(table, use->pool_use, "device"));
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    AUTO(memory_use_free) MemoryUse use = allocations_measure(selection);
    for (size_t i = 0; i < use.pools.count; i++)
        add_pool_row(selection->trace, &use.pools.items[i], table);
    for (size_t i = 0; i < use.owners.count; i++)
        add_owner_row(selection->catalog, &use.owners.items[i], table);
}

const View memory_view = {
    .name = "memory",
    .title = "Memory",
    .question = "How high does memory use peak, and which operators allocate it?",
    .paddle_name = "MemoryView",
    VIEW_COLUMNS(columns),
    .sort_key = "allocated",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), NEED_COUNTERS),
    .is_of_whole_run = true,
    .advice = "Record allocations with profile_memory=True, or nsys --cuda-memory-usage=true.",
    .build = build,
};
