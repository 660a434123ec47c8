#include "gpuscope/views/gaps.h"

/* A shorter gap after work that was launched in time is the GPU's own turnaround. */
#define LONGEST_TURNAROUND (30 * MICROSECOND)

const char *gap_cause_name(GapCause cause)
{
    static const char *const names[CAUSE_COUNT] = {"host launched late",
                                                   "waiting on another stream", "launch overhead",
                                                   "unselected work ran", "unknown"};
    return names[cause];
}

GapCause gap_cause(const Trace *trace, const Gap *gap)
{
    EventId launch = trace->events.link[gap->next];
    if (gap->hides_work)
        return CAUSE_UNSELECTED;
    if (launch == NO_EVENT)
        return CAUSE_UNKNOWN;
    if (trace->events.start[launch] > gap->time.start)
        return CAUSE_LATE_LAUNCH;
    if (range_length(gap->time) < LONGEST_TURNAROUND)
        return CAUSE_OVERHEAD;
    return event_end(trace, launch) > gap->time.start + range_length(gap->time) / 2
               ? CAUSE_LATE_LAUNCH
               : CAUSE_OTHER_STREAM;
}

/* Whatever covers half of the gap is running at its middle. */
static EventId find_activity(const Trace *trace, const Track *thread, Range time)
{
    EventId event = track_innermost(trace, thread, time.start + range_length(time) / 2);
    while (event != NO_EVENT && range_length(range_intersection(event_range(trace, event), time)) <
                                    range_length(time) / 2)
        event = trace->events.link[event];
    return event;
}

EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    EventId launch = trace->events.link[gap->next];
    EventId event =
        launch == NO_EVENT ? NO_EVENT : find_activity(trace, event_track(trace, launch), gap->time);
    uint32_t main_thread =
        catalog->main_threads[event_track(trace, launch == NO_EVENT ? gap->next : launch)->process];
    if (event == NO_EVENT && main_thread != NO_TRACK)
        event = find_activity(trace, &trace->tracks.items[main_thread], gap->time);
    if (event == NO_EVENT)
        return event;
    EventId range = event_kind(trace, event) == KIND_RANGE ? NO_EVENT : trace->events.link[event];
    while (range != NO_EVENT && event_kind(trace, range) != KIND_RANGE)
        range = trace->events.link[range];
    if (range != NO_EVENT)
        buffer_printf(out, "%s › ", event_name(trace, range));
    short_name(out, event_name(trace, event), event_kind(trace, event));
    return event;
}
