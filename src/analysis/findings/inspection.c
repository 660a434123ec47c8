/* The measurements that several findings share, and helpers for their sentences. */
#include "inspection.h"

#include "gpuscope/analysis/gaps.h"
#include "gpuscope/query/labels.h"

/* A longer gap is a stall of its own, not the cost of one launch. */
#define LONGEST_LAUNCH_GAP MILLISECOND
#define SHORTEST_STARVED_GAP (100 * MICROSECOND)
#define SLOW_RANK_SHARE 0.05
/* For each collective. Hosts drift apart by tens of microseconds with nothing wrong. */
#define SLOW_RANK_DELAY (100 * MICROSECOND)

void cost_add(Cost *cost, int64_t time, Ranked occurrence)
{
    if (!cost->count++ || range_length(occurrence.time) > range_length(cost->worst.time))
        cost->worst = occurrence;
    cost->time = saturating_add(cost->time, time);
}

/* The data loading that the main thread was in at the middle of a gap, or NO_EVENT. */
static EventId find_data_loading(const Catalog *catalog, Ancestry *phases, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    uint32_t thread = catalog_main_thread(catalog, event_track(trace, gap->next)->process);
    EventId event = thread == NO_TRACK ? NO_EVENT
                                       : track_innermost(trace, &trace->tracks.items[thread],
                                                         range_middle(gap->time));
    EventId phase = event == NO_EVENT ? NO_EVENT : ancestry_find(phases, event);
    if (phase == NO_EVENT)
        phase = event;
    return phase != NO_EVENT && catalog_phase(catalog, phase) == PHASE_DATA ? phase : NO_EVENT;
}

static void sort_gaps(Inspection *inspection, size_t gpu, Ancestry *phases)
{
    const Selection *selection = inspection->selection;
    Gap gap;
    for (GapWalk walk = coverage_gaps(selection_coverage(selection, gpu), inspection->span);
         gap_next(&walk, &gap) && !progress_cancelled(selection->progress);) {
        GapCause cause = gap_cause(selection->trace, &gap);
        Range inside = range_intersection(gap.time, inspection->span);
        bool may_be_host = cause == CAUSE_LATE_LAUNCH || cause == CAUSE_UNKNOWN;
        EventId loading = may_be_host && range_length(gap.time) > SHORTEST_STARVED_GAP
                              ? find_data_loading(selection->catalog, phases, &gap)
                              : NO_EVENT;
        IdleType by_length = range_length(gap.time) < LONGEST_LAUNCH_GAP ? IDLE_SHORT : IDLE_LONG;
        if (loading != NO_EVENT)
            cost_add(&inspection->idle[IDLE_STARVED][gpu], range_length(inside),
                     (Ranked){inside, loading, 0});
        else if (cause == CAUSE_LATE_LAUNCH)
            cost_add(&inspection->idle[by_length][gpu], range_length(inside),
                     (Ranked){inside, gap.next, 0});
    }
}

static uint32_t find_slow_gpu(const Inspection *inspection)
{
    uint32_t gpu =
        inspection->arrivals ? find_straggler(inspection->selection, inspection->arrivals) : NO_GPU;
    if (gpu == NO_GPU)
        return NO_GPU;
    const Arrivals *own = &inspection->arrivals[gpu];
    bool matters = inspection_share(inspection, own->delayed) >= SLOW_RANK_SHARE &&
                   ratio(own->delayed, own->collectives) >= SLOW_RANK_DELAY;
    return matters ? gpu : NO_GPU;
}

void inspection_measure_gpus(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    size_t gpu_count = selection->trace->gpus.count;
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        inspection->idle[type] = memory_zeroed(gpu_count, sizeof(Cost));
    Ancestry phases = ancestry_of_phase(selection->catalog);
    for (size_t gpu = 0; gpu < gpu_count; gpu++)
        sort_gaps(inspection, gpu, &phases);
    ancestry_free(&phases);
    inspection->arrivals = match_collectives(selection);
    inspection->slow_gpu = find_slow_gpu(inspection);
}

void inspection_free(Inspection *inspection)
{
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        free(inspection->idle[type]);
    free(inspection->arrivals);
}

double inspection_share(const Inspection *inspection, int64_t time)
{
    return ratio(time, range_length(inspection->span));
}

ShortText inspection_amount(const Inspection *inspection, int64_t time)
{
    return format_text("%s (%.0f%%)", format_duration(time).text,
                       100 * inspection_share(inspection, time));
}

ShortText inspection_gpu_label(const Inspection *inspection, size_t gpu)
{
    const Trace *trace = inspection->selection->trace;
    Buffer label = {0};
    trace_add_gpu_label(&label, trace, &trace->gpus.items[gpu]);
    ShortText text = format_text("%s", label.bytes);
    buffer_free(&label);
    return text;
}

bool inspection_find_worst(const Inspection *inspection, const Cost *costs, double least_share,
                           WorstGpu *worst, Finding *finding)
{
    size_t gpu = 0;
    for (size_t i = 0; i < inspection->selection->trace->gpus.count; i++)
        if (costs[i].time > costs[gpu].time)
            gpu = i;
    const Cost *cost = &costs[gpu];
    *worst = (WorstGpu){*cost, inspection_gpu_label(inspection, gpu),
                        inspection_amount(inspection, cost->time)};
    finding->cost = cost->time;
    finding->target = target_time(cost->worst.time, cost->worst.event);
    return inspection_share(inspection, cost->time) >= least_share;
}
