/* Tells which pass makes each allocation, and when the passes begin and end. */
#include "passes.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/frameworks.h"

/* A new bitset of the host events around copies to a GPU. */
static uint64_t *find_uploaders(const Trace *trace)
{
    uint64_t *uploaders = bitset_new(trace_id_count(trace));
    FOR_EACH (const Gpu, gpu, trace->gpus)
        for (const EventId *work = gpu->work; work < gpu->work + gpu->work_count; work++)
            if (event_kind(trace, *work) == KIND_MEMCPY &&
                event_payload(trace, *work)->direction == COPY_TO_DEVICE)
                ancestry_add_to_set(trace, *work, uploaders);
    return uploaders;
}

static bool does_more_than_allocate(const void *trace, EventId event)
{
    return !framework_is_allocation_helper(text_of(event_name(trace, event)));
}

static bool is_uploaded(const Trace *trace, const uint64_t *uploaders, EventId event)
{
    EventId owner = ancestry_climb(trace, event, does_more_than_allocate, trace);
    return owner != NO_EVENT && bitset_has(uploaders, owner) &&
           framework_moves_tensor(text_of(event_name(trace, owner)));
}

uint8_t *passes_find_phases(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    uint8_t *found = memory_zeroed(trace->allocations.count, sizeof *found);
    AUTO_FREE uint64_t *uploaders = find_uploaders(trace);
    AUTO(ancestry_free) Ancestry phases = ancestry_of_phase(catalog);
    AUTO(ancestry_free) Ancestry autograd = ancestry_of_autograd(catalog);
    for (size_t i = 0; i < trace->allocations.count; i++) {
        const Allocation *own = &trace->allocations.items[i];
        if (own->phase || own->event == NO_EVENT)
            found[i] = (uint8_t)own->phase;
        else if (ancestry_is_in_autograd(&autograd, own->event))
            found[i] = PHASE_BACKWARD;
        else
            found[i] = (uint8_t)ancestry_phase(&phases, &autograd, own->event);
        if (found[i] != PHASE_BACKWARD && found[i] != PHASE_OPTIMIZER &&
            is_uploaded(trace, uploaders, own->event))
            found[i] = PHASE_DATA;
    }
    return found;
}

/* An optimizer need not allocate, so its ranges count too. */
static void add_optimizer_ranges(TrainingPasses *passes, NumberArray *signs, const Catalog *catalog,
                                 int rank)
{
    const Trace *trace = catalog->trace;
    FOR_EACH (const Track, track, trace->tracks) {
        if (track->type != TRACK_THREAD || track_rank(trace, track) != rank)
            continue;
        for (EventId event = track->first; event < track->end; event++) {
            if (catalog_phase(catalog, event) != PHASE_OPTIMIZER)
                continue;
            ARRAY_PUSH(*signs, trace->events.start[event]);
            int copies = framework_optimizer_copies(text_of(event_name(trace, event)));
            passes->optimizer_copies = MAX(passes->optimizer_copies, copies);
        }
    }
}

TrainingPasses passes_find(const Catalog *catalog, const Roles *roles, uint32_t pool)
{
    const Trace *trace = catalog->trace;
    const IndexArray *members = &roles->pools.items[pool].members;
    TrainingPasses passes = {0};
    AUTO_FREE NumberArray signs = {0};
    FOR_EACH (const uint32_t, at, *members) {
        const Allocation *own = &trace->allocations.items[*at];
        bool was_backward = passes.backward_starts.count > passes.backward_ends.count;
        if (own->bytes <= 0)
            continue;
        if (roles->phases[*at] == PHASE_BACKWARD && !was_backward)
            ARRAY_PUSH(passes.backward_starts, own->time);
        if (roles->phases[*at] != PHASE_BACKWARD && was_backward)
            ARRAY_PUSH(passes.backward_ends, own->time);
        if (roles->phases[*at] == PHASE_OPTIMIZER && was_backward)
            ARRAY_PUSH(signs, own->time);
    }
    if (passes.backward_starts.count > passes.backward_ends.count)
        ARRAY_PUSH(passes.backward_ends, TIME_LIMIT);
    if (passes.backward_starts.count)
        add_optimizer_ranges(&passes, &signs, catalog, trace->pools.items[pool].rank);
    for (size_t i = 0; i < trace->shortages.count; i++)
        ARRAY_PUSH(passes.shortages, trace->shortages.items[i].time);
    ARRAY_SORT(passes.shortages, compare_numbers);
    ARRAY_SORT(signs, compare_numbers);
    size_t seen = 0;
    FOR_EACH (const int64_t, sign, signs) {
        size_t begun =
            sort_count_below(passes.backward_starts.items, passes.backward_starts.count, *sign);
        if (begun > seen)
            ARRAY_PUSH(passes.updates, *sign);
        seen = begun;
    }
    return passes;
}

void passes_free(TrainingPasses *passes)
{
    ARRAY_FREE(passes->backward_starts);
    ARRAY_FREE(passes->backward_ends);
    ARRAY_FREE(passes->updates);
    ARRAY_FREE(passes->shortages);
}
