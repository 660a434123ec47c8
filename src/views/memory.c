#include "tally.h"

static const Column columns[] = {
    {"name", "Device and operator", COLUMN_NAME, 0, 0},
    {"peak_allocated_bytes", "Peak", COLUMN_BYTES, 0, 0},
    {"peak_reserved_bytes", "Reserved", COLUMN_BYTES, 0, 1},
    {"allocations", "Allocations", COLUMN_COUNT, 0, 2},
    {"allocated_bytes", "Allocated", COLUMN_BYTES, 0, 0},
    {"freed_bytes", "Freed", COLUMN_BYTES, 0, 3},
    {"net_bytes", "Net", COLUMN_BYTES, 0, 1},
    {"device", "Device", COLUMN_TEXT, COLUMN_RARE, 0},
    {"depth", "Depth", COLUMN_ID, COLUMN_RARE, 0},
};

enum { PEAK = 1, RESERVED, ALLOCATIONS, ALLOCATED, FREED, NET, DEVICE, DEPTH };

static Cell pool_label(const Trace *trace, const Pool *pool, Table *table)
{
    Buffer label = {0};
    if (pool->gpu_number >= 0)
        trace_add_gpu_label(&label, trace, &(Gpu){.rank = pool->rank, .number = pool->gpu_number});
    else if (trace->rank_count > 1)
        buffer_printf(&label, "r%d host", pool->rank);
    else
        buffer_add(&label, "host");
    buffer_printf(&label, " %s", trace_text(trace, pool->name));
    Cell cell = table_keep_text(table, label.bytes);
    buffer_free(&label);
    return cell;
}

static void add_to(Cell *cell, int64_t amount)
{
    *cell = cell_integer(saturating_add(cell->integer, amount));
}

static void count_bytes(Cell *cells, int64_t bytes)
{
    add_to(&cells[ALLOCATIONS], bytes > 0);
    add_to(&cells[ALLOCATED], MAX(bytes, 0));
    add_to(&cells[FREED], MAX(-bytes, 0));
    add_to(&cells[NET], bytes);
}

static uint32_t add_to_pool(const Trace *trace, const Allocation *allocation, Interner *rows,
                            Table *table)
{
    uint32_t key[] = {allocation->pool, UINT32_MAX};
    uint32_t row = interner_add(rows, key, sizeof key);
    Cell *cells = NULL;
    if (row == table->rows.count) {
        table_add_row(table, NO_ROW_INDEX, &cells)->style = class_style(CLASS_MEMORY);
        cells[0] = cells[DEVICE] = pool_label(trace, &trace->pools.items[allocation->pool], table);
        cells[DEPTH] = cell_integer(0);
    }
    cells = table_cells(table, row);
    count_bytes(cells, allocation->bytes);
    if (allocation->reserved > 0)
        cells[RESERVED] = cell_integer(MAX(cells[RESERVED].integer, allocation->reserved));
    if (cells[PEAK].is_present && allocation->allocated <= cells[PEAK].integer)
        return row;
    cells[PEAK] = cell_integer(allocation->allocated);
    table->rows.items[row].target =
        (Target){.type = allocation->event == NO_EVENT ? TARGET_TIME : TARGET_EVENT,
                 .event = allocation->event,
                 .time = {allocation->time - MILLISECOND, allocation->time + MILLISECOND}};
    return row;
}

static void add_to_owner(const Catalog *catalog, const Allocation *allocation, EventId owner,
                         uint32_t pool_row, Interner *rows, Table *table)
{
    uint32_t key[] = {allocation->pool, owner == NO_EVENT ? 0 : catalog->trace->events.name[owner]};
    uint32_t row = interner_add(rows, key, sizeof key);
    if (row == table->rows.count) {
        Cell *cells = NULL;
        TableRow *added = table_add_row(table, pool_row, &cells);
        if (owner != NO_EVENT)
            row_stand_for(added, catalog, owner, BY_DEFAULT);
        cells[0] = cell_text(owner == NO_EVENT ? "(outside operators)"
                                               : event_name(catalog->trace, owner));
        cells[DEVICE] = table_cells(table, pool_row)[DEVICE];
        cells[DEPTH] = cell_integer(1);
    }
    count_bytes(table_cells(table, row), allocation->bytes);
}

static bool is_selected(const Selection *selection, const Allocation *allocation)
{
    const Trace *trace = selection->trace;
    const Pool *pool = &trace->pools.items[allocation->pool];
    if (!range_touches(selection->range, (Range){allocation->time, allocation->time}))
        return false;
    for (size_t i = 0; i < trace->gpus.count && selection->subset->members; i++)
        if (trace->gpus.items[i].rank == pool->rank &&
            trace->gpus.items[i].number == pool->gpu_number &&
            !bitset_has(selection->subset->gpus, i))
            return false;
    if (allocation->event != NO_EVENT)
        return subset_has(selection->subset, allocation->event);
    return range_touches(selection->subset->step_extent,
                         (Range){allocation->time, allocation->time});
}

/* PyTorch's operators get their memory from these helpers, whose names would say nothing. */
static bool is_owner(const void *trace, EventId event)
{
    Text name = text_of(event_name(trace, event));
    return event_kind(trace, event) == KIND_OP && !text_starts(name, "aten::empty") &&
           !text_is(name, "aten::resize_");
}

static void build(const ViewRequest *request, Table *table)
{
    const Selection *selection = &request->selection;
    const Trace *trace = selection->trace;
    Ancestry owners = {.catalog = selection->catalog, .is_wanted = is_owner, .context = trace};
    Interner rows = {0};
    for (size_t i = 0; i < trace->allocations.count && !progress_cancelled(selection->progress);
         i++) {
        const Allocation *allocation = &trace->allocations.items[i];
        if (!is_selected(selection, allocation))
            continue;
        uint32_t pool_row = add_to_pool(trace, allocation, &rows, table);
        EventId owner = allocation->event == NO_EVENT || is_owner(trace, allocation->event)
                            ? allocation->event
                            : ancestry_find(&owners, allocation->event);
        if (owner == NO_EVENT && allocation->event != NO_EVENT &&
            event_kind(trace, allocation->event) != KIND_PYTHON)
            owner = allocation->event;
        if (allocation->bytes)
            add_to_owner(selection->catalog, allocation, owner, pool_row, &rows, table);
    }
    interner_free(&rows);
    ancestry_free(&owners);
}

const View memory_view = {
    "memory",
    "Memory",
    "How high does memory use peak, and which operators allocate it?",
    "MemoryView",
    VIEW_COLUMNS(columns),
    .sort_key = "allocated",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), NEED_COUNTERS),
    .advice = "Record allocations with profile_memory=True, or nsys --cuda-memory-usage=true.",
    .build = build,
};
