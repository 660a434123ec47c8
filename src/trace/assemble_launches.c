/* Links GPU work to the call that launched it. */
#include "assembly.h"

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

typedef struct {
    const uint32_t *correlations;
    const uint8_t *kinds;
    EventId first;
    EventId *calls;
    size_t *places; /* for each span, its count, and then where its calls go */
} Collecting;

/* The correlation of a wait is that of another call. */
static bool is_call(const Collecting *collecting, size_t event)
{
    return collecting->correlations[event] && collecting->kinds[event] != KIND_SYNC;
}

static void count_span(void *context, size_t first, size_t end)
{
    Collecting *collecting = context;
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += is_call(collecting, collecting->first + i);
    collecting->places[first / PARALLEL_SPAN] = count;
}

static void collect_span(void *context, size_t first, size_t end)
{
    Collecting *collecting = context;
    EventId *out = collecting->calls + collecting->places[first / PARALLEL_SPAN];
    for (EventId event = collecting->first + (EventId)first; event < collecting->first + end;
         event++)
        if (is_call(collecting, event))
            *out++ = event;
}

/* The host events of a scope's processes, which follow each other. */
static Row events_of_scope(const Linking *linking, size_t scope)
{
    const Trace *trace = linking->assembly->trace;
    Row events = {0};
    for (size_t i = scope; i < trace->processes.count && linking->scope_of_process[i] == scope;
         i++) {
        const Process *process = &trace->processes.items[i];
        if (!process->end_track)
            continue;
        events.first = events.end ? events.first : trace->tracks.items[process->first_track].first;
        events.end = trace->tracks.items[process->end_track - 1].end;
    }
    return events;
}

static void collect_calls(void *context, size_t scope)
{
    Linking *linking = context;
    const Assembly *assembly = linking->assembly;
    IndexArray *calls = &linking->calls[scope];
    Row events = events_of_scope(linking, scope);
    size_t count = events.end - events.first;
    size_t span_count = count / PARALLEL_SPAN + 1;
    int jobs =
        parallel_share(assembly->jobs, count,
                       assembly->trace->events.count - trace_count(assembly->trace, WORK_KINDS));
    Collecting collecting = {assembly->correlations, assembly->trace->events.kind, events.first,
                             NULL, memory_zeroed(span_count, sizeof(size_t))};
    parallel_spans(jobs, count, count_span, &collecting);
    for (size_t i = 0; i < span_count; i++) {
        calls->count += collecting.places[i];
        collecting.places[i] = calls->count - collecting.places[i];
    }
    calls->items = collecting.calls = memory_allocate_dense(calls->count, sizeof(EventId));
    parallel_spans(jobs, count, collect_span, &collecting);
    memory_free(collecting.places);
    sort_indexes_on(jobs, calls->items, calls->count, compare_calls, assembly);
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
static void link_work(const Linking *linking, const Track *stream, EventId first, EventId end)
{
    const Assembly *assembly = linking->assembly;
    const IndexArray *calls = &linking->calls[linking->scope_of_process[stream->process]];
    EventId *links = assembly->trace->events.link;
    size_t before = 0;
    for (EventId work = first; work < end; work++) {
        if (!assembly->correlations[work])
            continue;
        before = count_calls_until(assembly, calls, work, before);
        if (before > 0 && may_have_launched(assembly, calls->items[before - 1], work))
            links[work] = calls->items[before - 1];
        else if (before < calls->count && may_have_launched(assembly, calls->items[before], work))
            links[work] = calls->items[before];
        /* Some work has no launch by its nature, such as a migration of unified memory. Its id is
         * 0. */
        else if (assembly->correlations[work] > correlation_of(0))
            bitset_add(assembly->trace->lost_launches, work);
    }
}

static void link_span(void *context, size_t first, size_t end)
{
    const Linking *linking = context;
    const Trace *trace = linking->assembly->trace;
    for (const Track *track = event_track(trace, (EventId)first);
         track < trace->tracks.items + trace->tracks.count && track->first < end; track++)
        if (track->type == TRACK_STREAM)
            link_work(linking, track, MAX(track->first, (EventId)first),
                      MIN(track->end, (EventId)end));
}

static void link_waits(const Linking *linking, const Track *track)
{
    const Assembly *assembly = linking->assembly;
    const IndexArray *calls = &linking->calls[linking->scope_of_process[track->process]];
    size_t before = 0;
    for (EventId wait = track->first; wait < track->end; wait++) {
        if (!assembly->correlations[wait] || event_kind(assembly->trace, wait) != KIND_SYNC)
            continue;
        before = count_calls_until(assembly, calls, wait, before);
        if (before > 0 && may_have_launched(assembly, calls->items[before - 1], wait))
            ARRAY_PUSH(assembly->trace->event_waits, (EventWait){wait, calls->items[before - 1]});
    }
}

static void list_lost_launches(const Assembly *assembly)
{
    Trace *trace = assembly->trace;
    size_t count = trace->loaded.kinds & KINDS(KIND_API) ? trace->events.count : 0;
    for (size_t work = bitset_next(trace->lost_launches, 0, count); work < count;
         work = bitset_next(trace->lost_launches, work + 1, count))
        ARRAY_PUSH(trace->lost_launch_ids, assembly->correlations[work]);
}

static bool share_launch_ids(const Trace *trace, const Process *first, const Process *second)
{
    const Source *sources = trace->sources.items;
    return first->rank == second->rank && !sources[second->source].ids_per_process &&
           sources[first->source].replica == sources[second->source].replica;
}

void assemble_launches(Assembly *assembly)
{
    Trace *trace = assembly->trace;
    size_t count = trace->processes.count;
    Linking linking = {assembly, memory_allocate(count, sizeof(uint32_t)),
                       memory_zeroed(count, sizeof(IndexArray))};
    for (uint32_t i = 0; i < count; i++) {
        const Process *process = &trace->processes.items[i];
        bool joins_previous = i > 0 && share_launch_ids(trace, process - 1, process);
        linking.scope_of_process[i] = joins_previous ? linking.scope_of_process[i - 1] : i;
    }
    parallel_for(assembly->jobs, count, collect_calls, &linking);
    trace->lost_launches = bitset_new(trace->events.count);
    parallel_spans(assembly->jobs, trace->events.count, link_span, &linking);
    list_lost_launches(assembly);
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (trace->tracks.items[i].kinds & KINDS(KIND_SYNC))
            link_waits(&linking, &trace->tracks.items[i]);
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(linking.calls[i]);
    memory_free(linking.calls);
    memory_free(linking.scope_of_process);
}
