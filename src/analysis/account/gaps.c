/* Finds the gaps in a GPU's work, and the cause of each. */
#include "gpuscope/analysis/gaps.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/labels.h"

const char *gap_cause_name(GapCause cause)
{
    static const char *const names[CAUSE_COUNT] = {"host launched late",
                                                   "waiting on another stream", "launch overhead",
                                                   "unselected work ran", "unknown"};
    return names[cause];
}

static bool is_running_on(const Trace *trace, const Gpu *gpu, uint32_t process, int64_t time)
{
    for (const Track *track = &trace->tracks.items[gpu->first_track];
         track < trace->tracks.items + gpu->end_track; track++)
        if (track->type == TRACK_STREAM && track->process == process &&
            track_innermost(trace, track, time) != NO_EVENT)
            return true;
    return false;
}

/* The GPU itself runs nothing in a gap, so a stream that it waits for is on another of its
 * process's, and is still running shortly before the wait ends. */
static bool is_another_stream_running(const Trace *trace, EventId next, Range wait)
{
    const Track *own = event_track(trace, next);
    int rank = trace->gpus.items[own->gpu].rank;
    size_t gpu = own->gpu;
    while (gpu > 0 && trace->gpus.items[gpu - 1].rank == rank)
        gpu--;
    for (; gpu < trace->gpus.count && trace->gpus.items[gpu].rank == rank; gpu++)
        if (gpu != own->gpu && is_running_on(trace, &trace->gpus.items[gpu], own->process,
                                             wait.end - LONGEST_TURNAROUND))
            return true;
    return false;
}

GapParts gap_divide(const Catalog *catalog, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    Range time = gap->time;
    EventId launch = event_link(trace, gap->next);
    if (gap->hides_work)
        return (GapParts){NO_TIME, time, CAUSE_UNSELECTED};
    if (launch == NO_EVENT || catalog_is_blind(catalog))
        return (GapParts){NO_TIME, time, CAUSE_UNKNOWN};
    if (trace->events.start[launch] <= time.start && range_length(time) < LONGEST_TURNAROUND)
        return (GapParts){NO_TIME, time, CAUSE_OVERHEAD};
    int64_t launched = CLAMP(event_end(trace, launch), time.start, time.end);
    /* Work takes a moment to start after any launch, which a launch in time would have hidden. */
    if (time.end - launched < LONGEST_TURNAROUND)
        return (GapParts){time, NO_TIME, CAUSE_OVERHEAD};
    Range rest = {launched, time.end};
    return (GapParts){{time.start, launched},
                      rest,
                      is_another_stream_running(trace, gap->next, rest) ? CAUSE_OTHER_STREAM
                                                                        : CAUSE_UNKNOWN};
}

static GapCause main_cause(const GapParts *parts)
{
    return range_length(parts->host) > range_length(parts->rest) ? CAUSE_LATE_LAUNCH
                                                                 : parts->rest_cause;
}

GapCause gap_cause(const Catalog *catalog, const Gap *gap)
{
    GapParts parts = gap_divide(catalog, gap);
    return main_cause(&parts);
}

typedef struct {
    const Trace *trace;
    Range time;
} HostStretch;

static bool covers_half(const void *context, EventId event)
{
    const HostStretch *stretch = context;
    Range inside = range_intersection(event_range(stretch->trace, event), stretch->time);
    return range_length(inside) >= range_length(stretch->time) / 2;
}

/* Whatever covers half of the gap is running at its middle. */
static EventId find_activity(const Trace *trace, const Track *thread, Range time)
{
    EventId innermost = track_innermost(trace, thread, range_middle(time));
    return ancestry_climb(trace, innermost, covers_half, &(HostStretch){trace, time});
}

static bool is_range(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_RANGE;
}

EventId gap_find_host_activity(const Catalog *catalog, const Gap *gap, const Track **thread)
{
    const Trace *trace = catalog->trace;
    EventId launch = event_link(trace, gap->next);
    const Track *track = event_track(trace, launch == NO_EVENT ? gap->next : launch);
    uint32_t main_thread = catalog_main_thread(catalog, track->process);
    *thread = launch == NO_EVENT ? NULL : track;
    EventId event = *thread ? find_activity(trace, track, gap->time) : NO_EVENT;
    if (event != NO_EVENT || main_thread == NO_TRACK)
        return event;
    event = find_activity(trace, &trace->tracks.items[main_thread], gap->time);
    if (event != NO_EVENT || !*thread || catalog_is_autograd_thread(catalog, track))
        *thread = &trace->tracks.items[main_thread];
    return event;
}

EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    const Track *thread = NULL;
    EventId event = gap_find_host_activity(catalog, gap, &thread);
    if (event == NO_EVENT)
        return event;
    EventId range = ancestry_climb(trace, event, is_range, trace);
    if (range != NO_EVENT && range != event)
        buffer_printf(out, "%s › ", event_name(trace, range));
    short_name(out, event_name(trace, event), event_kind(trace, event));
    return event;
}

static void add_time(int64_t *sum, Range time, Range span)
{
    *sum = saturating_add(*sum, range_length(range_intersection(time, span)));
}

GapSurvey gaps_survey(const Selection *selection, size_t limit)
{
    Range span = selection_span(selection);
    GapSurvey survey = {.longest.limit = limit};
    NumberArray lengths = {0};
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Gap gap;
        for (GapWalk walk = coverage_gaps(selection_coverage(selection, i), span);
             gap_next(&walk, &gap) && !progress_cancelled(selection->progress);) {
            Range inside = range_intersection(gap.time, span);
            GapParts parts = gap_divide(selection->catalog, &gap);
            add_time(&survey.times[CAUSE_LATE_LAUNCH], parts.host, span);
            add_time(&survey.times[parts.rest_cause], parts.rest, span);
            ARRAY_PUSH(lengths, range_length(inside));
            ranking_offer(&survey.longest, (Ranked){inside, gap.next, main_cause(&parts)});
        }
    }
    ranking_settle(&survey.longest);
    survey.median = sort_median(lengths.items, lengths.count);
    survey.p90 = sort_percentile(lengths.items, lengths.count, 90);
    survey.p99 = sort_percentile(lengths.items, lengths.count, 99);
    ARRAY_FREE(lengths);
    return survey;
}
