/* Compares the peak memory of two runs' fullest GPUs, by role. */
#include <math.h>

#include "gpuscope/analysis/memory.h"
#include "sides.h"

static const Column columns[] = {
    {"name", "Name", VALUE_NAME, 0, 0},
    {"before_bytes", "Before", VALUE_BYTES, 0, 0},
    {"after_bytes", "After", VALUE_BYTES, 0, 0},
    {"change_bytes", "Change", VALUE_BYTES, COLUMN_SIGNED, 0},
    {"change_percent", "Change%", VALUE_PERCENT, COLUMN_SIGNED, 1},
};

/* Returns the peak, or 0 without allocations on a GPU. */
static int64_t measure(const Selection *selection, RoleBytes *sums)
{
    const Trace *trace = selection->trace;
    AUTO(memory_use_free) MemoryUse use = allocations_measure(selection);
    const Allocation *peak = NULL;
    FOR_EACH (const PoolUse, pool, use.pools)
        if (trace->pools.items[pool->pool].gpu_number >= 0 &&
            (!peak || pool->peak->allocated > peak->allocated))
            peak = pool->peak;
    if (peak)
        *sums = roles_after(catalog_roles(selection->catalog), trace, peak);
    return peak ? peak->allocated : 0;
}

static RowHandle add_row(Table *table, const char *name, int64_t before, int64_t after)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_set(row, "name", value_text(name));
    row_set(row, "before_bytes", value_integer(before));
    row_set(row, "after_bytes", value_integer(after));
    row_set(row, "change_bytes", value_integer(saturating_add(after, -before)));
    row_set(row, "change_percent", value_percent(saturating_add(after, -before), before));
    return row;
}

bool diff_peak_fill(const CompareRequest *request, Table *table, double *growth, Error *error)
{
    table_init(table, columns, COUNT_OF(columns));
    RoleBytes sums[SIDE_COUNT] = {0};
    int64_t peaks[SIDE_COUNT] = {0};
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        Subset *subset = comparison_subset(request, side, request->criteria[side], error);
        if (!subset)
            return false;
        Selection selection = selection_of(subset, request->range, request->progress);
        peaks[side] = measure(&selection, &sums[side]);
        subset_free(subset);
    }
    if (!peaks[BEFORE] || !peaks[AFTER]) {
        messages_add(&table->notes, "The run %s has no allocations on a GPU; record them.",
                     peaks[BEFORE] ? "after" : "before");
        return true;
    }
    *growth = 100 * ratio(saturating_add(peaks[AFTER], -peaks[BEFORE]), peaks[BEFORE]);
    add_row(table, "peak", peaks[BEFORE], peaks[AFTER]);
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (sums[BEFORE].bytes[role] || sums[AFTER].bytes[role])
            add_row(table, role_name(role), sums[BEFORE].bytes[role], sums[AFTER].bytes[role])
                .about->subject = role_subject(role);
    return true;
}
