/* Sums the selected allocations by pool, and by the operator that made them. */
#include "gpuscope/analysis/memory.h"

#include "gpuscope/meaning/frameworks.h"

typedef struct {
    const Trace *trace;
    MemoryUse use;
    Interner pool_keys, owner_keys;
    Ancestry owners;
} Accounting;

static void add_bytes(Turnover *turnover, int64_t bytes)
{
    turnover->allocations += bytes > 0;
    turnover->allocated = saturating_add(turnover->allocated, MAX(bytes, 0));
    turnover->freed = saturating_add(turnover->freed, MAX(-bytes, 0));
    turnover->net = saturating_add(turnover->net, bytes);
}

static uint32_t add_to_pool(Accounting *accounting, const Allocation *allocation)
{
    uint32_t index =
        interner_add(&accounting->pool_keys, &allocation->pool, sizeof allocation->pool);
    if (index == accounting->use.pools.count)
        ARRAY_PUSH(accounting->use.pools, (PoolUse){.pool = allocation->pool, .peak = allocation});
    PoolUse *pool = &accounting->use.pools.items[index];
    add_bytes(&pool->turnover, allocation->bytes);
    pool->peak_reserved = MAX(pool->peak_reserved, allocation->reserved);
    if (allocation->allocated > pool->peak->allocated)
        pool->peak = allocation;
    return index;
}

static bool is_owner(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_OP &&
           !framework_is_allocation_helper(text_of(event_name(trace, event)));
}

Ancestry allocation_owners(const Catalog *catalog)
{
    return ancestry_start(catalog, ON_ITS_THREAD, is_owner, catalog->trace);
}

EventId allocation_owner(Ancestry *owners, const Allocation *allocation)
{
    const Trace *trace = owners->catalog->trace;
    EventId innermost = allocation->event;
    if (innermost == NO_EVENT || is_owner(trace, innermost))
        return innermost;
    EventId owner = ancestry_find(owners, innermost);
    return owner == NO_EVENT && event_kind(trace, innermost) != KIND_PYTHON ? innermost : owner;
}

static bool is_selected(const Selection *selection, const Allocation *allocation)
{
    const Trace *trace = selection->trace;
    const Pool *pool = &trace->pools.items[allocation->pool];
    if (!range_holds(selection->range, allocation->time))
        return false;
    if (!selection_has_pool(selection, pool))
        return false;
    if (allocation->event != NO_EVENT)
        return subset_has(selection->subset, allocation->event);
    return range_holds(selection->subset->step_extent, allocation->time);
}

static void add_to_owner(Accounting *accounting, const Selection *selection,
                         const Allocation *allocation, uint32_t pool_use)
{
    const Allocation *origin = allocation;
    if (allocation->bytes < 0 && allocation->address)
        origin = allocation->partner == NO_PARTNER
                     ? NULL
                     : &accounting->trace->allocations.items[allocation->partner];
    bool is_from_before = !origin || !is_selected(selection, origin);
    EventId owner = is_from_before ? NO_EVENT : allocation_owner(&accounting->owners, origin);
    NameId line = is_from_before ? 0 : origin->origin;
    owner = line ? NO_EVENT : owner;
    uint32_t key[] = {pool_use, is_from_before,
                      owner == NO_EVENT ? line : accounting->trace->events.name[owner]};
    uint32_t index = interner_add(&accounting->owner_keys, key, sizeof key);
    if (index == accounting->use.owners.count)
        ARRAY_PUSH(accounting->use.owners, (OwnerUse){.pool_use = pool_use,
                                                      .first = owner,
                                                      .line = line,
                                                      .is_from_before = is_from_before});
    add_bytes(&accounting->use.owners.items[index].turnover, allocation->bytes);
}

MemoryUse allocations_measure(const Selection *selection)
{
    const Trace *trace = selection->trace;
    trace_require_needs(trace, NEED_COUNTERS);
    Accounting accounting = {.trace = trace, .owners = allocation_owners(selection->catalog)};
    for (size_t i = 0; i < trace->allocations.count && !progress_cancelled(selection->progress);
         i++) {
        const Allocation *allocation = &trace->allocations.items[i];
        if (!is_selected(selection, allocation))
            continue;
        uint32_t pool_use = add_to_pool(&accounting, allocation);
        if (allocation->bytes)
            add_to_owner(&accounting, selection, allocation, pool_use);
    }
    interner_free(&accounting.pool_keys);
    interner_free(&accounting.owner_keys);
    ancestry_free(&accounting.owners);
    return accounting.use;
}

void memory_use_free(MemoryUse *use)
{
    ARRAY_FREE(use->pools);
    ARRAY_FREE(use->owners);
}
