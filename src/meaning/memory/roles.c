/* Gives each allocation its role, and sums the roles at any moment. */
#include "passes.h"

#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/trace/counter.h"

enum { MEMBERS_A_CHECKPOINT = 64 };

const char *role_name(Role role)
{
    static const char *const names[ROLE_COUNT] = {"weights", "optimizer",   "unknown",  "gradients",
                                                  "input",   "activations", "temporary"};
    return names[role];
}

static size_t count_within(const NumberArray *times, Range life)
{
    return sort_count_below(times->items, times->count, life.end + 1) -
           sort_count_below(times->items, times->count, life.start + 1);
}

static bool has_later(const NumberArray *times, int64_t time)
{
    return times->count && ARRAY_LAST(*times) > time;
}

static Role role_in_backward(const TrainingPasses *passes, Range life)
{
    const NumberArray *bounds =
        has_later(&passes->updates, life.start) ? &passes->updates : &passes->backward_ends;
    return count_within(bounds, life) ? ROLE_GRADIENTS : ROLE_TEMPORARY;
}

/* Of a block that is never freed, or outlives the step after its own. */
static Role role_of_lasting(const Catalog *catalog, const TrainingPasses *passes, Phase phase,
                            Range life)
{
    const Steps *steps = catalog_steps(catalog);
    const NumberArray *backward = &passes->backward_starts;
    if (phase == PHASE_OPTIMIZER)
        return ROLE_OPTIMIZER;
    bool is_early = !backward->count || life.start < backward->items[0];
    bool is_set_up = phase == PHASE_DATA || backward->count || trace_is_memory_only(catalog->trace);
    if (phase != PHASE_FORWARD && is_early && is_set_up && steps_at(steps, life.start) == NO_STEP)
        return ROLE_WEIGHTS;
    if (phase == PHASE_DATA)
        return ROLE_INPUT;
    /* The recording may end before the last pass has freed what it saved. */
    return backward->count && !has_later(&passes->updates, life.start) ? ROLE_ACTIVATIONS
                                                                       : ROLE_UNKNOWN;
}

static Range life_of(const Trace *trace, const Allocation *block)
{
    return (Range){block->time, block->partner == NO_PARTNER
                                    ? TIME_LIMIT
                                    : trace->allocations.items[block->partner].time};
}

static Role role_of_block(const Catalog *catalog, const TrainingPasses *passes, Phase phase,
                          const Allocation *block)
{
    Range life = life_of(catalog->trace, block);
    if (phase == PHASE_BACKWARD)
        return role_in_backward(passes, life);
    if (life.end == TIME_LIMIT || count_within(&passes->updates, life) > 1)
        return role_of_lasting(catalog, passes, phase, life);
    if (phase == PHASE_DATA)
        return ROLE_INPUT;
    bool is_saved = count_within(&passes->backward_starts, life) ||
                    (phase == PHASE_FORWARD && count_within(&passes->shortages, life));
    /* A slice has the allocations of the next step, but not their operators. */
    bool is_cut_off =
        passes->backward_starts.count && !has_later(&passes->backward_starts, life.start) &&
        block->event != NO_EVENT && event_kind(catalog->trace, block->event) != KIND_OP;
    if (is_cut_off && phase == PHASE_NONE)
        return ROLE_UNKNOWN;
    return is_saved ? ROLE_ACTIVATIONS : ROLE_TEMPORARY;
}

/* Where gradients are freed in each step, what stays is something else, such as a workspace. */
static void withdraw_lasting_gradients(const Trace *trace, Roles *roles, const IndexArray *members,
                                       const TrainingPasses *passes)
{
    bool are_freed = false;
    FOR_EACH (const uint32_t, at, *members)
        are_freed |= roles->roles[*at] == ROLE_GRADIENTS &&
                     trace->allocations.items[*at].partner != NO_PARTNER;
    for (const uint32_t *at = members->items; are_freed && at < members->items + members->count;
         at++)
        if (roles->roles[*at] == ROLE_GRADIENTS &&
            count_within(&passes->updates, life_of(trace, &trace->allocations.items[*at])) > 1)
            roles->roles[*at] = ROLE_UNKNOWN;
}

static void add_member(RoleBytes *sums, const Roles *roles, const Trace *trace, uint32_t member)
{
    int64_t *sum = &sums->bytes[roles->roles[member]];
    *sum = saturating_add(*sum, trace->allocations.items[member].bytes);
}

static void find_pool_roles(const Catalog *catalog, Roles *roles, uint32_t pool)
{
    const Trace *trace = catalog->trace;
    PoolRoles *own = &roles->pools.items[pool];
    const uint32_t *end = own->members.items + own->members.count;
    AUTO(passes_free) TrainingPasses passes = passes_find(catalog, roles, pool);
    for (const uint32_t *at = own->members.items; at < end; at++) {
        const Allocation *block = &trace->allocations.items[*at];
        roles->roles[*at] =
            (uint8_t)(block->bytes > 0 && block->address
                          ? role_of_block(catalog, &passes, roles->phases[*at], block)
                          : ROLE_UNKNOWN);
    }
    withdraw_lasting_gradients(trace, roles, &own->members, &passes);
    for (const uint32_t *at = own->members.items; at < end; at++) {
        const Allocation *freeing = &trace->allocations.items[*at];
        if (freeing->bytes < 0 && freeing->partner != NO_PARTNER)
            roles->roles[*at] = roles->roles[freeing->partner];
        else if (freeing->bytes < 0 && freeing->address && roles->phases[*at] == PHASE_OPTIMIZER)
            roles->roles[*at] = ROLE_GRADIENTS; /* zero_grad() frees those of the step before */
    }
    opening_divide(catalog, roles, pool, &passes);
    RoleBytes sums = own->opening;
    for (size_t i = 0; i < own->members.count; i++) {
        if (i % MEMBERS_A_CHECKPOINT == 0)
            ARRAY_PUSH(own->checkpoints, sums);
        add_member(&sums, roles, trace, own->members.items[i]);
    }
}

const Roles *catalog_roles(const Catalog *catalog)
{
    Roles *known = atomic_load(catalog->roles);
    if (known)
        return known;
    const Trace *trace = catalog->trace;
    trace_require_needs(trace, NEED_COUNTERS);
    Roles *found = memory_zeroed(1, sizeof *found);
    found->roles = memory_zeroed(trace->allocations.count, sizeof *found->roles);
    found->phases = trace->allocations.count ? passes_find_phases(catalog) : NULL;
    ARRAY_EXTEND(found->pools, trace->pools.count);
    for (uint32_t i = 0; i < trace->allocations.count; i++)
        ARRAY_PUSH(found->pools.items[trace->allocations.items[i].pool].members, i);
    for (uint32_t pool = 0; pool < trace->pools.count; pool++)
        find_pool_roles(catalog, found, pool);
    if (atomic_compare_exchange_strong(catalog->roles, &known, found))
        return found;
    roles_free(found);
    return known;
}

RoleBytes roles_after(const Roles *roles, const Trace *trace, const Allocation *last)
{
    const PoolRoles *pool = &roles->pools.items[last->pool];
    size_t place = 0;
    BINARY_SEARCH(place, pool->members.count,
                  &trace->allocations.items[pool->members.items[probe]] < last);
    RoleBytes sums = pool->checkpoints.items[place / MEMBERS_A_CHECKPOINT];
    for (size_t i = place - place % MEMBERS_A_CHECKPOINT; i <= place; i++)
        add_member(&sums, roles, trace, pool->members.items[i]);
    sums.bytes[ROLE_UNKNOWN] = last->allocated;
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (role != ROLE_UNKNOWN)
            sums.bytes[ROLE_UNKNOWN] = saturating_add(sums.bytes[ROLE_UNKNOWN], -sums.bytes[role]);
    return sums;
}

/* The counter has a sample for each member, and finds a peak without looking at them all. */
const Allocation *roles_peak(const Roles *roles, const Trace *trace, const Counter *counter,
                             Range range)
{
    const IndexArray *members = &roles->pools.items[counter->pool - 1].members;
    size_t place = counter_peak_place(counter, range);
    return place != SIZE_MAX && members->count == counter->samples.count
               ? &trace->allocations.items[members->items[place]]
               : NULL;
}
