/* The peak view: what is live when each device's use of memory is highest. */
#include "gpuscope/analysis/memory.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"device", "Device", VALUE_TEXT, COLUMN_IF_VARIED, 2},
    {"origin", "Origin", VALUE_TEXT, COLUMN_TRAILS, 0},
    {"operator", "Operator", VALUE_TEXT, 0, 1},
    {"bytes", "Bytes", VALUE_BYTES, 0, 0},
    {"count", "Count", VALUE_COUNT, 0, 4},
    {"percent", "Share", VALUE_PERCENT, COLUMN_WITH_BAR, 3},
    {"role", "Role", VALUE_TEXT, COLUMN_COLOURED, 0},
};

static RowHandle add_row(const Trace *trace, const Allocation *peak, Role role, int64_t bytes,
                         Table *table)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->subject = role_subject(role);
    row_set(row, "device",
            table_keep_text(table, pool_label(trace, &trace->pools.items[peak->pool]).text));
    row_set(row, "bytes", value_integer(bytes));
    row_set(row, "percent", value_percent(bytes, peak->allocated));
    row_set(row, "role", value_text(role_name(role)));
    return row;
}

/* Takes what it lists off the sums. */
static void add_holdings(FieldReader *reader, const Allocation *peak, RoleBytes *sums, Table *table)
{
    const Trace *trace = reader->trace;
    AUTO_FREE Holdings holdings = holdings_at(reader, peak, -TIME_LIMIT, true);
    FOR_EACH (const Holding, own, holdings) {
        RowHandle row = add_row(trace, peak, own->role, own->bytes, table);
        if (own->largest->event != NO_EVENT)
            row.about->target = target_event(own->largest->event);
        row_set(row, "origin", own->origin ? table_keep_text(table, own->origin) : NO_VALUE);
        row_set(row, "operator",
                own->owner == NO_EVENT ? NO_VALUE : value_text(event_name(trace, own->owner)));
        row_set(row, "count", value_integer(own->count));
        sums->bytes[own->role] = saturating_add(sums->bytes[own->role], -own->bytes);
    }
}

static void add_pool(FieldReader *reader, const Allocation *peak, bool is_by_role, Table *table)
{
    RoleBytes sums = roles_after(catalog_roles(reader->catalog), reader->trace, peak);
    const char *unrecorded = peak->address || !peak->bytes
                                 ? "(before the recording)"
                                 : "(unknown: no addresses were recorded)";
    if (!is_by_role)
        add_holdings(reader, peak, &sums, table);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (!sums.bytes[role])
            continue;
        RowHandle row = add_row(reader->trace, peak, role, sums.bytes[role], table);
        if (sums.bytes[role] < 0 || !is_by_role)
            row_set(
                row, "origin",
                value_text(sums.bytes[role] < 0 ? "(freed, with no record of it)" : unrecorded));
    }
}

static void build(const ViewRequest *request, Table *table)
{
    enum { MOST_NOTES = 2 };
    const Trace *trace = request->selection.trace;
    AUTO(memory_use_free) MemoryUse use = allocations_measure(&request->selection);
    AUTO(field_reader_free) FieldReader reader = field_reader_start(request->selection.catalog);
    const Allocation *fullest = NULL;
    FOR_EACH (const PoolUse, pool, use.pools) {
        add_pool(&reader, pool->peak, request->by.variant == VARIANT_ROLE, table);
        if (use.pools.count <= MOST_NOTES)
            messages_add(&table->notes, "%s peaks at %s, at %s.",
                         pool_label(trace, &trace->pools.items[pool->pool]).text,
                         format_bytes(pool->peak->allocated).text,
                         format_instant(pool->peak->time, MICROSECOND).text);
        if (trace->pools.items[pool->pool].gpu_number >= 0 &&
            (!fullest || pool->peak->allocated > fullest->allocated))
            fullest = pool->peak;
    }
    shortages_describe(&table->notes, &request->selection);
    if (fullest)
        pressure_describe(&table->notes, request->selection.catalog, fullest);
}

const View peak_view = {
    .name = "peak",
    .title = "Peak",
    .question = "What holds the memory when its use is highest, and which line allocated it?",
    VIEW_COLUMNS(columns),
    .sort_key = "bytes",
    .demand = LINKED_DEMAND(KINDS(KIND_OTHER), NEED_COUNTERS),
    .variant = VARIANT_ROLE,
    .is_of_whole_run = true,
    .advice = "Record allocations with profile_memory=True and with_stack=True, or nsys "
              "--cuda-memory-usage=true.",
    .build = build,
};
