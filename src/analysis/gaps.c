/* Finds the gaps in a GPU's work, and the cause of each. */
#include "gpuscope/analysis/gaps.h"

#include "gpuscope/query/ancestry.h"
#include "gpuscope/query/labels.h"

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
    EventId launch = event_link(trace, gap->next);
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

typedef struct {
    const Trace *trace;
    Range time;
} Stretch;

static bool covers_half(const void *context, EventId event)
{
    const Stretch *stretch = context;
    Range inside = range_intersection(event_range(stretch->trace, event), stretch->time);
    return range_length(inside) >= range_length(stretch->time) / 2;
}

/* Whatever covers half of the gap is running at its middle. */
static EventId find_activity(const Trace *trace, const Track *thread, Range time)
{
    EventId innermost = track_innermost(trace, thread, range_middle(time));
    return ancestry_climb(trace, innermost, covers_half, &(Stretch){trace, time});
}

static bool is_range(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_RANGE;
}

EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    EventId launch = event_link(trace, gap->next);
    const Track *track = event_track(trace, launch == NO_EVENT ? gap->next : launch);
    EventId event = launch == NO_EVENT ? NO_EVENT : find_activity(trace, track, gap->time);
    uint32_t main_thread = catalog_main_thread(catalog, track->process);
    if (event == NO_EVENT && main_thread != NO_TRACK)
        event = find_activity(trace, &trace->tracks.items[main_thread], gap->time);
    if (event == NO_EVENT)
        return event;
    EventId range = ancestry_climb(trace, event, is_range, trace);
    if (range != NO_EVENT && range != event)
        buffer_printf(out, "%s › ", event_name(trace, range));
    short_name(out, event_name(trace, event), event_kind(trace, event));
    return event;
}

GapSurvey gaps_survey(const Selection *selection, size_t limit)
{
    Range span = selection_span(selection);
    GapSurvey survey = {.longest.limit = limit};
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Gap gap;
        for (GapWalk walk = coverage_gaps(selection_coverage(selection, i), span);
             gap_next(&walk, &gap) && !progress_cancelled(selection->progress);) {
            Range inside = range_intersection(gap.time, span);
            GapCause cause = gap_cause(selection->trace, &gap);
            survey.times[cause] = saturating_add(survey.times[cause], range_length(inside));
            ranking_offer(&survey.longest, (Ranked){inside, gap.next, cause});
        }
    }
    ranking_settle(&survey.longest);
    return survey;
}
