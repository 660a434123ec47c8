/* Finds where start-up ends: after slow first steps, or after the gaps before first uses. */
#include "accountant.h"

/* Loading a library or choosing an algorithm takes this long, and nothing else that precedes just a
 * kernel's first use does. A shorter gap counts only if the host spends it in the runtime, or in
 * the operator that launches that kernel. */
#define SHORTEST_COLD_GAP (100 * MILLISECOND)
/* Less would not distort the other causes, and may be chance. */
#define LEAST_COLD_SHARE 0.1

static bool is_operator_of(const Trace *trace, EventId event, EventId work)
{
    EventId around = event_link(trace, work);
    while (around != NO_EVENT && around != event)
        around = event_link(trace, around);
    return around != NO_EVENT && is_tensor_operator(trace, event);
}

static bool is_cold(const Catalog *catalog, const Gap *gap, bool is_first_use)
{
    const Trace *trace = catalog->trace;
    int64_t late = host_late_until(trace, gap->time, gap->next) - gap->time.start;
    if (late < SHORTEST_STALL)
        return false;
    EventId activity = host_deepest_event(catalog, launching_thread(catalog, gap->next), gap->time);
    bool is_in_call = activity != NO_EVENT && event_kind(trace, activity) == KIND_API;
    if (is_in_call && framework_sets_up(text_of(event_name(trace, activity))))
        return true;
    return is_first_use &&
           (is_in_call || late >= SHORTEST_COLD_GAP || is_operator_of(trace, activity, gap->next));
}

/* The end of the last gap before a first use, as long as such gaps are most of the idle time. */
static int64_t find_last_first_use(const Coverage *coverage, int64_t limit)
{
    const Trace *trace = coverage->catalog->trace;
    const EventId *work = coverage->gpu->work;
    AUTO_FREE uint64_t *used = bitset_new(names_count(&trace->names));
    int64_t idle = 0;
    int64_t cold = 0;
    int64_t end = -TIME_LIMIT;
    Gap gap;
    for (GapWalk walk = coverage_gaps(coverage, (Range){-TIME_LIMIT, limit});
         gap_next(&walk, &gap) && gap.time.end <= limit;) {
        idle = saturating_add(idle, range_length(gap.time));
        if (range_length(gap.time) < SHORTEST_STALL)
            continue;
        for (; trace->events.start[*work] < gap.time.end; work++)
            bitset_add(used, trace->events.name[*work]);
        if (!is_cold(coverage->catalog, &gap, !bitset_has(used, trace->events.name[gap.next])))
            continue;
        cold = saturating_add(cold, range_length(gap.time));
        if (cold >= idle / 2 && ratio(cold, range_length(trace->work_extent)) >= LEAST_COLD_SHARE)
            end = gap.time.end;
    }
    return end;
}

Range start_up_find(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    int64_t end = -TIME_LIMIT;
    for (size_t i = 0; i < steps->list.count && steps->list.items[i].is_start_up; i++)
        end = steps->list.items[i].period.end;
    /* Later gaps are in steps of their own, and judged against the other steps. */
    int64_t limit = steps->are_timed ? steps->list.items[0].time.start : TIME_LIMIT;
    bool can_tell = !selection->subset->hides_work && !selection->trace->digested &&
                    !catalog_is_blind(selection->catalog);
    for (size_t gpu = 0; gpu < selection->trace->gpus.count && can_tell; gpu++) {
        int64_t own = selection_has_gpu(selection, gpu)
                          ? find_last_first_use(selection_all_running(selection, gpu), limit)
                          : end;
        end = MAX(end, own);
    }
    Range start_up = range_intersection(selection_span(selection), (Range){-TIME_LIMIT, end});
    return range_length(start_up) ? start_up : NO_TIME;
}
