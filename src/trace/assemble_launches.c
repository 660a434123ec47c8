/* Links GPU work to the call that launched it. */
#include "assembly.h"

#include "gpuscope/base/bitset.h"
#include "gpuscope/base/memory.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"

/* A scope is the processes within which launch ids are unique: one, or all of a rank. */
typedef struct {
    Assembly *assembly;
    uint32_t *scope_of_process; /* the scope's first process */
    IndexArray *calls;          /* for each scope, sorted by correlation and then by start */
} Linking;

static int compare_calls(const void *context, uint32_t first, uint32_t second)
{
    const Assembly *assembly = context;
    if (assembly->correlations[first] != assembly->correlations[second])
        return COMPARE(assembly->correlations[first], assembly->correlations[second]);
    return COMPARE(assembly->trace->events.start[first], assembly->trace->events.start[second]);
}

static void collect_calls(void *context, size_t scope)
{
    Linking *linking = context;
    const Assembly *assembly = linking->assembly;
    const Trace *trace = assembly->trace;
    IndexArray *calls = &linking->calls[scope];
    for (size_t i = scope; i < trace->processes.count && linking->scope_of_process[i] == scope;
         i++) {
        const Process *process = &trace->processes.items[i];
        if (!process->end_track)
            continue;
        EventId end = trace->tracks.items[process->end_track - 1].end;
        for (EventId event = trace->tracks.items[process->first_track].first; event < end; event++)
            if (assembly->correlations[event])
                ARRAY_PUSH(*calls, event);
    }
    sort_indexes(calls->items, calls->count, compare_calls, assembly);
}

/* How many calls sort at or before the work. Neighbours on a stream were launched close together,
 * so the search gallops on from the last answer. */
static size_t count_calls_until(const Assembly *assembly, const IndexArray *calls, EventId work,
                                size_t hint)
{
    size_t low = 0;
    size_t high = hint;
    if (hint == 0 || compare_calls(assembly, calls->items[hint - 1], work) <= 0) {
        low = hint;
        for (size_t stride = 1;
             high < calls->count && compare_calls(assembly, calls->items[high], work) <= 0;
             stride *= 2) {
            low = high + 1;
            high = MIN(high + stride, calls->count);
        }
    }
    BINARY_SEARCH(low, high, compare_calls(assembly, calls->items[probe], work) <= 0);
    return low;
}

/* Ids can start again in each capture. */
static bool may_have_launched(const Assembly *assembly, EventId call, EventId work)
{
    const Trace *trace = assembly->trace;
    if (assembly->correlations[call] != assembly->correlations[work])
        return false;
    if (!trace->has_captures)
        return true;
    const Source *calls = &trace->sources.items[event_source(trace, call)];
    const Source *works = &trace->sources.items[event_source(trace, work)];
    return calls == works || sources_are_sibling_slices(calls, works);
}

/* The launch is the latest call with the same correlation that started before the work, or, where
 * the two clocks are a little apart, the first one after. */
static void link_stream(void *context, size_t index)
{
    Linking *linking = context;
    const Assembly *assembly = linking->assembly;
    const Track *track = &assembly->trace->tracks.items[index];
    if (track->type != TRACK_STREAM)
        return;
    const IndexArray *calls = &linking->calls[linking->scope_of_process[track->process]];
    const uint32_t *correlations = assembly->correlations;
    EventId *links = assembly->trace->events.link;
    size_t before = 0;
    for (EventId work = track->first; work < track->end; work++) {
        if (!correlations[work])
            continue;
        before = count_calls_until(assembly, calls, work, before);
        if (before > 0 && may_have_launched(assembly, calls->items[before - 1], work))
            links[work] = calls->items[before - 1];
        else if (before < calls->count && may_have_launched(assembly, calls->items[before], work))
            links[work] = calls->items[before];
    }
}

/* Some work has no launch by its nature, such as a migration of unified memory. Its id is 0. */
static void note_lost_launches(const Assembly *assembly)
{
    Trace *trace = assembly->trace;
    trace->lost_launches = bitset_new(trace->events.count);
    for (const Track *track = trace->tracks.items;
         track < trace->tracks.items + trace->tracks.count; track++) {
        for (EventId work = track->first; work < track->end && track->type == TRACK_STREAM;
             work++) {
            if (trace->events.link[work] != NO_EVENT ||
                assembly->correlations[work] <= correlation_of(0))
                continue;
            bitset_add(trace->lost_launches, work);
            trace->unlaunched_count++;
        }
    }
}

static bool share_launch_ids(const Trace *trace, const Process *first, const Process *second)
{
    const Source *sources = trace->sources.items;
    return first->rank == second->rank && !sources[second->source].ids_per_process &&
           sources[first->source].twin == sources[second->source].twin;
}

void assemble_launches(Assembly *assembly)
{
    const Trace *trace = assembly->trace;
    size_t count = trace->processes.count;
    Linking linking = {assembly, memory_allocate(count, sizeof(uint32_t)),
                       memory_zeroed(count, sizeof(IndexArray))};
    for (uint32_t i = 0; i < count; i++) {
        const Process *process = &trace->processes.items[i];
        bool joins_previous = i > 0 && share_launch_ids(trace, process - 1, process);
        linking.scope_of_process[i] = joins_previous ? linking.scope_of_process[i - 1] : i;
    }
    parallel_for(assembly->jobs, count, collect_calls, &linking);
    parallel_for(assembly->jobs, trace->tracks.count, link_stream, &linking);
    note_lost_launches(assembly);
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(linking.calls[i]);
    free(linking.calls);
    free(linking.scope_of_process);
}
