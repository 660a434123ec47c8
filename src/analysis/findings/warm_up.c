/* Finds where start-up ends: after slow first steps, or after the gaps before first uses. */
#include "gpuscope/analysis/gaps.h"
#include "gpuscope/meaning/frameworks.h"
#include "idle_time.h"

/* Loading a library or choosing an algorithm takes this long, and nothing else that precedes just a
 * kernel's first use does. A shorter gap counts only if the host spends it in the runtime. */
#define SHORTEST_COLD_GAP (100 * MILLISECOND)
/* Less would not distort the other findings, and may be chance. */
#define LEAST_COLD_SHARE 0.1

/* Later gaps are in steps of their own, and judged against the other steps. */
static int64_t latest_start_up(const Inspection *inspection)
{
    const Steps *steps = catalog_steps(inspection->selection->catalog);
    if (!inspection->periods.step_time)
        return TIME_LIMIT;
    return steps->list.items[0].time.start;
}

static bool is_cold(const Catalog *catalog, const Gap *gap, bool is_first_use)
{
    const Track *thread = NULL;
    if (range_length(gap->time) < LONGEST_LAUNCH_GAP)
        return false;
    GapParts parts = gap_divide(catalog, gap);
    if (range_length(parts.host) < LONGEST_LAUNCH_GAP)
        return false;
    EventId activity = gap_find_host_activity(catalog, gap, &thread);
    bool is_in_call = activity != NO_EVENT && event_kind(catalog->trace, activity) == KIND_API;
    if (is_in_call && framework_sets_up(text_of(event_name(catalog->trace, activity))))
        return true;
    return is_first_use && (is_in_call || range_length(parts.host) >= SHORTEST_COLD_GAP);
}

/* The end of the last gap before a first use, as long as such gaps are most of the idle time. */
static int64_t find_last_first_use(const Inspection *inspection, size_t index, int64_t limit)
{
    const Selection *selection = inspection->selection;
    const Trace *trace = selection->trace;
    const Coverage *coverage = selection_all_running(selection, index);
    const Gpu *gpu = coverage->gpu;
    uint64_t *used = bitset_new(names_count(&trace->names));
    size_t next = 0;
    int64_t idle = 0;
    int64_t cold = 0;
    int64_t end = -TIME_LIMIT;
    Gap gap;
    for (GapWalk walk = coverage_gaps(coverage, (Range){-TIME_LIMIT, limit});
         gap_next(&walk, &gap) && gap.time.end <= limit;) {
        for (; trace->events.start[gpu->work[next]] < gap.time.end; next++)
            bitset_add(used, trace->events.name[gpu->work[next]]);
        idle = saturating_add(idle, range_length(gap.time));
        if (!is_cold(selection->catalog, &gap, !bitset_has(used, trace->events.name[gap.next])))
            continue;
        cold = saturating_add(cold, range_length(gap.time));
        if (cold >= idle / 2 && ratio(cold, range_length(trace->work_extent)) >= LEAST_COLD_SHARE)
            end = gap.time.end;
    }
    free(used);
    return end;
}

Range find_start_up(const Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    int64_t end = -TIME_LIMIT;
    for (size_t i = 0; i < steps->list.count && inspection->periods.items[i].is_start_up; i++)
        end = steps->list.items[i].period.end;
    bool has_all_work = !selection->subset->hides_work && !selection->trace->digested;
    for (size_t gpu = 0; gpu < selection->trace->gpus.count && has_all_work; gpu++) {
        int64_t own = selection_has_gpu(selection, gpu)
                          ? find_last_first_use(inspection, gpu, latest_start_up(inspection))
                          : end;
        end = MAX(end, own);
    }
    return range_intersection(selection_span(selection), (Range){-TIME_LIMIT, end});
}
