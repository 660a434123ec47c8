/* What the host was doing: in the events that causes name, in waits for the GPU, and otherwise. */
#include "accountant.h"

enum { NOT_NAMED = UINT8_MAX, WAITS = NOT_NAMED - 1 };
/* An event that is a delay for this much of its time is taken to be the delay. */
#define LEAST_DELAY_SHARE 0.8

HostActivity host_activity_start(const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    HostActivity activity = {catalog, bitset_new(trace->events.count)};
    FOR_EACH (const Track, track, trace->tracks)
        for (EventId work = track->first; work < track->end && track->type == TRACK_STREAM; work++)
            ancestry_add_to_set(trace, event_link(trace, work), activity.launching);
    return activity;
}

void host_activity_free(HostActivity *activity)
{
    memory_free(activity->launching);
}

static const Track *main_thread_of(const Catalog *catalog, const Track *track)
{
    uint32_t main_thread = catalog_main_thread(catalog, track->process);
    return main_thread == NO_TRACK ? NULL : &catalog->trace->tracks.items[main_thread];
}

const Track *host_active_thread(const Catalog *catalog, const Track *late, EventId event)
{
    if (event != NO_EVENT)
        return event_track(catalog->trace, event);
    const Track *main_thread = late ? main_thread_of(catalog, late) : NULL;
    return main_thread && catalog_is_autograd_thread(catalog, late) ? main_thread : late;
}

const Track *launching_thread(const Catalog *catalog, EventId work)
{
    EventId launch = event_link(catalog->trace, work);
    return launch == NO_EVENT ? main_thread_of(catalog, event_track(catalog->trace, work))
                              : event_track(catalog->trace, launch);
}

int64_t host_late_until(const Trace *trace, Range gap, EventId next)
{
    EventId launch = event_link(trace, next);
    if (launch == NO_EVENT ||
        (trace->events.start[launch] <= gap.start && range_length(gap) < LONGEST_TURNAROUND))
        return gap.start;
    int64_t launched = CLAMP(event_end(trace, launch), gap.start, gap.end);
    /* Work takes a moment to start after any launch, which a launch in time would have hidden. */
    return gap.end - launched < LONGEST_TURNAROUND ? gap.end : launched;
}

/* The host runs ahead, so an event that launches nothing may have begun long before the GPU ran
 * dry, and is the delay all the same. */
static bool is_part_of_delay(const HostActivity *activity, EventId event, Range delay, bool is_own)
{
    const Trace *trace = activity->catalog->trace;
    Range time = event_range(trace, event);
    int64_t inside = range_length(range_intersection(time, delay));
    if (!(is_own && !bitset_has(activity->launching, event)) &&
        ratio(inside, range_length(time)) < LEAST_DELAY_SHARE)
        return false;
    return !(KINDS(event_kind(trace, event)) & NAMED_KINDS) ||
           steps_of_range(catalog_steps(activity->catalog), trace, event) == NO_STEP;
}

HostStretch host_activity_at(const HostActivity *activity, const Track *thread, Range delay,
                             int64_t time)
{
    const Trace *trace = activity->catalog->trace;
    const Track *main_thread = main_thread_of(activity->catalog, thread);
    int64_t until = 0;
    int64_t main_until = TIME_LIMIT;
    EventId event = track_innermost_until(trace, thread, time, &until);
    bool is_own = event != NO_EVENT;
    if (!is_own && main_thread && main_thread != thread)
        event = track_innermost_until(trace, main_thread, time, &main_until);
    HostStretch stretch = {{time, MIN(MIN(until, main_until), delay.end)}, event, true};
    int64_t limit = is_own ? delay.end : MIN(until, delay.end);
    for (; event != NO_EVENT && is_part_of_delay(activity, event, delay, is_own);
         event = event_link(trace, event))
        stretch =
            (HostStretch){{time, CLAMP(event_end(trace, event), time + 1, limit)}, event, false};
    return stretch;
}

/* Whatever covers half of the time is running at its middle. */
static EventId deepest_on(const Trace *trace, const Track *thread, Range time)
{
    EventId event = track_innermost(trace, thread, range_middle(time));
    while (event != NO_EVENT && range_length(range_intersection(event_range(trace, event), time)) <
                                    range_length(time) / 2)
        event = event_link(trace, event);
    return event;
}

EventId host_deepest_event(const Catalog *catalog, const Track *thread, Range time)
{
    EventId event = thread ? deepest_on(catalog->trace, thread, time) : NO_EVENT;
    const Track *main_thread = thread ? main_thread_of(catalog, thread) : NULL;
    return event == NO_EVENT && main_thread ? deepest_on(catalog->trace, main_thread, time) : event;
}

/* For each name the index of the cause that names it, NOT_NAMED or WAITS. The caller frees it. */
static uint8_t *sort_names(const Trace *trace)
{
    uint8_t *causes = memory_allocate(names_count(&trace->names), 1);
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        Text text = text_of(trace_text(trace, name));
        KindSet kinds = trace->names.kinds.items[name] & ~WORK_KINDS;
        causes[name] = (kinds & KINDS(KIND_API)) && framework_awaits(text) ? WAITS : NOT_NAMED;
        for (uint8_t i = 0; kinds && cause_at(i) && causes[name] >= WAITS; i++)
            if (cause_at(i)->is_named && cause_at(i)->is_named(text))
                causes[name] = i;
    }
    return causes;
}

static void add_time(NamedTimes *list, const Trace *trace, EventId event, uint32_t cause)
{
    ARRAY_PUSH(*list, (NamedTime){event_range(trace, event), event, cause});
}

bool is_tensor_operator(const Trace *trace, EventId event)
{
    return event_kind(trace, event) == KIND_OP &&
           framework_is_tensor_operator(text_of(event_name(trace, event)));
}

static EventId outermost_operator(const Trace *trace, EventId call)
{
    EventId outermost = call;
    for (EventId event = call; event != NO_EVENT; event = event_link(trace, event))
        if (is_tensor_operator(trace, event))
            outermost = event;
    return outermost;
}

/* The operator says more than the call. A GPU that idles during it does so because of the wait. */
static void add_wait(ProcessTimes *times, const Trace *trace, EventId call)
{
    NamedTime wait = {event_range(trace, call), outermost_operator(trace, call), times->wait_cause};
    ARRAY_PUSH(times->waits, wait);
    add_time(&times->named, trace, wait.event, wait.cause);
}

/* Only a thread that the GPU depends on can delay it. Gloo works on threads of its own. */
static void add_thread(ProcessTimes *times, const HostActivity *activity, const Track *thread,
                       const uint8_t *name_causes)
{
    const Catalog *catalog = activity->catalog;
    const Trace *trace = catalog->trace;
    uint8_t phase_causes[PHASE_COUNT];
    memset(phase_causes, NOT_NAMED, sizeof phase_causes);
    bool is_main = main_thread_of(catalog, thread) == thread;
    for (uint8_t i = 0; cause_at(i) && is_main; i++)
        if (cause_at(i)->phase)
            phase_causes[cause_at(i)->phase] = i;
    bool matters = is_main || catalog_is_autograd_thread(catalog, thread) ||
                   bitset_next(activity->launching, thread->first, thread->end) < thread->end;
    for (EventId event = thread->first; event < thread->end; event++) {
        uint8_t cause = name_causes[trace->events.name[event]];
        if (cause == NOT_NAMED && event_kind(trace, event) != KIND_API)
            cause = phase_causes[catalog_phase(catalog, event)];
        if (cause == WAITS && matters)
            add_wait(times, trace, event);
        else if (cause < WAITS && (matters || (cause_at(cause)->situations & IN_COMM)))
            add_time(&times->named, trace, event, cause);
    }
}

/* The call of a large copy stages its data, and that of a small one waits for a result. */
static void add_copy_calls(ProcessTimes *times, const Trace *trace, const Track *stream)
{
    uint32_t cause = cause_index(cause_named("blocking copies"));
    for (EventId copy = stream->first; copy < stream->end; copy++) {
        EventId call = event_link(trace, copy);
        if (event_kind(trace, copy) != KIND_MEMCPY || call == NO_EVENT ||
            !copy_blocks_host(trace, copy))
            continue;
        if (is_blocking_transfer(trace, copy))
            add_time(&times->named, trace, call, cause);
        else
            add_wait(times, trace, call);
    }
}

static int compare_times(const void *first_item, const void *second_item)
{
    const NamedTime *first = first_item;
    const NamedTime *second = second_item;
    if (first->cause != second->cause)
        return COMPARE(first->cause, second->cause);
    return first->time.start != second->time.start ? COMPARE(first->time.start, second->time.start)
                                                   : COMPARE(first->event, second->event);
}

/* Merges in what `taken` leaves of a run of times, which is in order of start. */
static NamedTimes fill_between(const NamedTimes *taken, const NamedTime *next, const NamedTime *end)
{
    NamedTimes merged = {0};
    int64_t reach = -TIME_LIMIT;
    for (size_t i = 0; i <= taken->count; i++) {
        int64_t limit = i < taken->count ? taken->items[i].time.start : TIME_LIMIT;
        for (; next < end && next->time.start < limit; next++) {
            Range left = {MAX(next->time.start, reach), MIN(next->time.end, limit)};
            if (left.start < left.end)
                ARRAY_PUSH(merged, (NamedTime){left, next->event, next->cause});
            reach = MAX(reach, left.end);
            if (next->time.end > limit)
                break;
        }
        if (i < taken->count) {
            ARRAY_PUSH(merged, taken->items[i]);
            reach = taken->items[i].time.end;
        }
    }
    return merged;
}

/* Where times overlap, the earlier cause keeps its own, and within a cause the outer event. */
static void set_apart(NamedTimes *list)
{
    ARRAY_SORT(*list, compare_times);
    NamedTimes apart = {0};
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end].cause == list->items[first].cause)
            end++;
        NamedTimes merged = fill_between(&apart, list->items + first, list->items + end);
        ARRAY_FREE(apart);
        apart = merged;
    }
    ARRAY_FREE(*list);
    *list = apart;
}

ProcessTimes *process_times_find(const HostActivity *activity)
{
    const Trace *trace = activity->catalog->trace;
    ProcessTimes *times = memory_zeroed(trace->processes.count, sizeof *times);
    AUTO_FREE uint8_t *name_causes = sort_names(trace);
    for (size_t i = 0; i < trace->processes.count; i++)
        times[i].wait_cause = cause_index(cause_named("synchronization"));
    FOR_EACH (const Track, track, trace->tracks) {
        if (track->type == TRACK_THREAD)
            add_thread(&times[track->process], activity, track, name_causes);
        else if (track->kinds & KINDS(KIND_MEMCPY))
            add_copy_calls(&times[track->process], trace, track);
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        set_apart(&times[i].named);
        set_apart(&times[i].waits);
    }
    return times;
}

void process_times_free(ProcessTimes *times, size_t count)
{
    for (size_t i = 0; i < count && times; i++) {
        ARRAY_FREE(times[i].named);
        ARRAY_FREE(times[i].waits);
    }
    memory_free(times);
}
