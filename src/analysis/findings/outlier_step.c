/* A step takes much longer than the others, and what it has that they do not. */
#include "gains.h"
#include "gpuscope/query/filter.h"
#include "stalls.h"

/* An event of the slow step that is long enough to explain it. */
typedef struct {
    EventId event;
    int64_t elsewhere; /* the time of its name in all other steps */
} LongEvent;

typedef ARRAY(LongEvent) LongEvents;

static void sum_namesakes(const Selection *whole, Range slow, LongEvents *candidates)
{
    const Trace *trace = whole->trace;
    int64_t *times = memory_zeroed(names_count(&trace->names), sizeof *times);
    for (Walk walk = walk_start(whole, trace->loaded.kinds); walk_next(&walk);)
        if (!range_touches(event_range(trace, walk.event), slow))
            times[trace->events.name[walk.event]] = saturating_add(
                times[trace->events.name[walk.event]], trace->events.duration[walk.event]);
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].elsewhere = times[trace->events.name[candidates->items[i].event]];
    free(times);
}

static bool is_on_working_thread(const Catalog *catalog, const Track *track)
{
    return track->type == TRACK_STREAM || catalog_is_autograd_thread(catalog, track) ||
           track - catalog->trace->tracks.items == catalog_main_thread(catalog, track->process);
}

/* A host event that is not the runtime's says most, since work and calls may only be waiting. */
static bool is_better_cause(const Trace *trace, EventId event, EventId best)
{
    if (best == NO_EVENT)
        return true;
    bool is_scope = KINDS(event_kind(trace, event)) & SCOPE_KINDS;
    bool is_best_scope = KINDS(event_kind(trace, best)) & SCOPE_KINDS;
    return is_scope != is_best_scope ? is_scope
                                     : trace->events.duration[event] < trace->events.duration[best];
}

/* The shortest event that takes most of the excess longer than its name does in other steps. */
static EventId find_cause(const Inspection *inspection, const Step *step, int64_t excess)
{
    const Catalog *catalog = inspection->selection->catalog;
    const Trace *trace = catalog->trace;
    const Steps *steps = catalog_steps(catalog);
    Range slow = range_union(step->time, step->period);
    Subset everything = subset_of_everything(catalog);
    Selection within = selection_of(&everything, slow, NULL);
    int64_t least = excess / 4 * 3;
    LongEvents candidates = {0};
    for (Walk walk =
             walk_start(&within, WORK_KINDS | SCOPE_KINDS | KINDS(KIND_API) | KINDS(KIND_OTHER));
         walk_next(&walk);) {
        int64_t duration = trace->events.duration[walk.event];
        if (duration >= least && duration <= range_length(slow) &&
            is_on_working_thread(catalog, walk.track) &&
            steps_of_range(steps, trace, walk.event) == NO_STEP)
            ARRAY_PUSH(candidates, (LongEvent){walk.event, 0});
    }
    Selection whole = selection_of(&everything, inspection->span, NULL);
    if (candidates.count)
        sum_namesakes(&whole, slow, &candidates);
    int64_t others = MAX(inspection->periods.steady_count - 1, 1) * MAX(trace->rank_count, 1);
    EventId cause = NO_EVENT;
    for (const LongEvent *own = candidates.items; own < candidates.items + candidates.count; own++)
        if (trace->events.duration[own->event] - own->elsewhere / others >= excess / 2 &&
            is_better_cause(trace, own->event, cause))
            cause = own->event;
    ARRAY_FREE(candidates);
    return cause;
}

static int64_t time_launched_in(const Inspection *inspection, EventId event)
{
    const Trace *trace = inspection->selection->trace;
    IndexArray work = {0};
    int64_t time = 0;
    ancestry_find_launched(trace, event, SIZE_MAX, &work);
    for (size_t i = 0; i < work.count; i++)
        time = saturating_add(time, trace->events.duration[work.items[i]]);
    ARRAY_FREE(work);
    return time;
}

static ShortText rough_time(int64_t time)
{
    return time >= MILLISECOND ? format_text("%lldms", (long long)(time / MILLISECOND))
                               : format_text("%lldus", (long long)(time / MICROSECOND));
}

static void blame_event(Inspection *inspection, Finding *finding, EventId cause, int64_t excess)
{
    const Trace *trace = inspection->selection->trace;
    buffer_printf(&finding->text, " Its %s spends %s in ",
                  kind_is_work(event_kind(trace, cause)) ? "GPU" : "host",
                  format_duration(trace->events.duration[cause]).text);
    finding_add_name(finding, inspection, cause);
    buffer_add(&finding->text, kind_is_work(event_kind(trace, cause))
                                   ? ". If that is a collective, another rank was late."
                                   : ". Do that less often, or in the background.");
    finding->target.event = cause;
    finding_set_origin(finding, inspection, cause);
    if (kind_is_work(event_kind(trace, cause)) || inspection->selection->subset->hides_work)
        return;
    Buffer filter = {0};
    /* Where the time is in work that it launches, as when saving, all that it holds must go. */
    bool launches_much = time_launched_in(inspection, cause) > excess / 5;
    buffer_add(&filter, launches_much ? "in:" : "");
    filter_add_literal(&filter, event_name(trace, cause));
    if (!launches_much)
        buffer_printf(&filter, " dur>%s", rough_time(excess / 2).text);
    gain_without(inspection, finding, filter.bytes);
    buffer_free(&filter);
}

/* Without one event to blame, a gap may still show the place. */
static void blame_gap(Inspection *inspection, Finding *finding, Range period, int64_t excess)
{
    const Selection *selection = inspection->selection;
    Gap longest = {.time = NO_TIME};
    for (size_t gpu = 0; gpu < selection->trace->gpus.count && !selection->subset->hides_work;
         gpu++) {
        Gap gap;
        for (GapWalk walk = coverage_gaps(selection_all_running(selection, gpu), period);
             gap_next(&walk, &gap);) {
            gap.time = range_intersection(gap.time, period);
            longest = range_length(gap.time) > range_length(longest.time) ? gap : longest;
        }
    }
    if (range_length(longest.time) < excess / 3 || range_is_empty(longest.time)) {
        buffer_add(&finding->text,
                   " No one event or gap explains it; compare its kernels with another step's.");
        return;
    }
    Stall stall = stall_examine(selection->catalog, &longest);
    buffer_printf(&finding->text, " The GPU idles %s while the host is ",
                  format_duration(range_length(longest.time)).text);
    stall_describe(finding, inspection, &stall);
    stall_advise(finding, selection->trace, &stall);
}

bool check_outlier_step(Inspection *inspection, Finding *finding)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    int64_t usual = inspection->periods.usual;
    Toll toll = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (inspection->periods.items[i].is_outlier &&
            selection_has_step(inspection->selection, step))
            toll_add(&toll, range_length(step->period) - usual,
                     (Ranked){step->period, NO_EVENT, (int64_t)i});
    }
    finding->cost = toll.time - inspection->explained_excess;
    if (finding->cost <= toll.time / 2)
        return false;
    const Step *step = &steps->list.items[toll.worst.extra];
    int64_t longest = range_length(step->period);
    finding->target = target_time(step->period, NO_EVENT);
    buffer_printf(&finding->text, "Step %lld takes %s, %.1f times the median of %s",
                  (long long)step->number, format_duration(longest).text, ratio(longest, usual),
                  format_duration(usual).text);
    if (toll.count > 1)
        buffer_printf(&finding->text, "; %s are that much slower than usual",
                      format_counted(toll.count, "step").text);
    buffer_add(&finding->text, ".");
    gain_at_most(inspection, finding);
    EventId cause = find_cause(inspection, step, longest - usual);
    if (cause != NO_EVENT)
        blame_event(inspection, finding, cause, longest - usual);
    else
        blame_gap(inspection, finding, step->period, longest - usual);
    return true;
}
