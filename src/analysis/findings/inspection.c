/* The measurements that several findings share, and helpers for their sentences. */
#include "inspection.h"

#include "gpuscope/analysis/gaps.h"

/* A longer gap is a stall of its own, not the cost of one launch. */
#define LONGEST_LAUNCH_GAP MILLISECOND
#define SHORTEST_STARVED_GAP (100 * MICROSECOND)
/* From this share of idle time on, the findings account for most of it. */
#define MUCH_IDLE_SHARE 0.2
#define ACCOUNTED_SHARE 0.75
#define SLOW_RANK_SHARE 0.05
/* For each collective. Hosts drift apart by tens of microseconds with nothing wrong. */
#define SLOW_RANK_DELAY (100 * MICROSECOND)

void toll_add(Toll *cost, int64_t time, Ranked occurrence)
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

static void add_idle(Inspection *inspection, IdleType type, size_t gpu, Range time, EventId event)
{
    Range inside = range_intersection(time, inspection->span);
    if (range_length(inside))
        toll_add(&inspection->idle[type][gpu], range_length(inside), (Ranked){inside, event, 0});
}

static void sort_gap(Inspection *inspection, size_t gpu, const Gap *gap, Ancestry *phases)
{
    const Catalog *catalog = inspection->selection->catalog;
    GapParts parts = gap_divide(catalog, gap);
    /* Without any calls there are no launches to go by, but the host's ranges still tell. */
    bool has_only_ranges = !catalog->trace->kind_counts[KIND_API] &&
                           event_link(catalog->trace, gap->next) == NO_EVENT &&
                           !catalog_is_blind(catalog);
    Gap suspect = {.time = has_only_ranges ? gap->time : parts.host, .next = gap->next};
    EventId loading = range_length(suspect.time) > SHORTEST_STARVED_GAP
                          ? find_data_loading(catalog, phases, &suspect)
                          : NO_EVENT;
    if (loading != NO_EVENT)
        add_idle(inspection, IDLE_STARVED, gpu, suspect.time, loading);
    else
        add_idle(inspection, range_length(parts.host) < LONGEST_LAUNCH_GAP ? IDLE_SHORT : IDLE_LONG,
                 gpu, parts.host, gap->next);
    if (loading == NO_EVENT || !has_only_ranges)
        add_idle(inspection, IDLE_UNEXPLAINED, gpu, parts.rest, gap->next);
    if (parts.rest_cause == CAUSE_OVERHEAD)
        inspection->turnarounds[gpu] +=
            range_length(range_intersection(parts.rest, inspection->span));
}

static void consider_edge(Toll *cost, const Gpu *gpu, Range edge)
{
    int64_t time = gpu_recorded_time(gpu, edge);
    if (time)
        toll_add(cost, time, (Ranked){edge, NO_EVENT, 0});
}

/* Returns all its idle time. That before its first work and after its last is in no gap. */
static int64_t sort_idle_time(Inspection *inspection, size_t gpu, Ancestry *phases)
{
    const Selection *selection = inspection->selection;
    const Coverage *coverage = selection_all_running(selection, gpu);
    Gap gap;
    GapWalk walk = coverage_gaps(coverage, inspection->span);
    while (gap_next(&walk, &gap) && !progress_cancelled(selection->progress))
        sort_gap(inspection, gpu, &gap, phases);
    int64_t idle = selection_recorded(selection, gpu) -
                   coverage_within(coverage, inspection->span).time[UNION_BUSY];
    Toll *rest = &inspection->idle[IDLE_UNEXPLAINED][gpu];
    int64_t first_start = selection->trace->events.start[coverage->gpu->work[0]];
    consider_edge(rest, coverage->gpu,
                  range_intersection(inspection->span, (Range){-TIME_LIMIT, first_start}));
    consider_edge(rest, coverage->gpu,
                  range_intersection(inspection->span, (Range){walk.reach, TIME_LIMIT}));
    rest->time = idle;
    for (IdleType type = 0; type < IDLE_UNEXPLAINED; type++)
        rest->time -= inspection->idle[type][gpu].time;
    return idle;
}

/* The largest types, until they account for most of the GPU's idle time. */
static void choose_needed_types(Inspection *inspection, size_t gpu, int64_t idle)
{
    for (int64_t accounted = 0; ratio(accounted, idle) < ACCOUNTED_SHARE;) {
        int largest = -1;
        for (int type = 0; type < IDLE_TYPE_COUNT; type++)
            if (!inspection->is_needed[type] &&
                (largest < 0 ||
                 inspection->idle[type][gpu].time > inspection->idle[largest][gpu].time))
                largest = type;
        if (largest < 0)
            return;
        inspection->is_needed[largest] = true;
        accounted += inspection->idle[largest][gpu].time;
    }
}

static void measure_idle_time(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    Ancestry phases = ancestry_of_phase(selection->catalog);
    size_t idlest = 0;
    int64_t most = 0;
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        int64_t idle =
            selection_has_gpu(selection, gpu) ? sort_idle_time(inspection, gpu, &phases) : 0;
        if (idle > most) {
            most = idle;
            idlest = gpu;
        }
    }
    ancestry_free(&phases);
    if (inspection_share(inspection, most) >= MUCH_IDLE_SHARE)
        choose_needed_types(inspection, idlest, most);
}

static uint32_t find_slow_peer(const Inspection *inspection)
{
    uint32_t peer = inspection->arrivals
                        ? find_straggler(inspection->selection, inspection->arrivals)
                        : NO_PEER;
    if (peer == NO_PEER)
        return NO_PEER;
    const Arrivals *own = &inspection->arrivals[peer];
    bool matters = inspection_share(inspection, own->delayed) >= SLOW_RANK_SHARE &&
                   ratio(own->delayed, own->collectives) >= SLOW_RANK_DELAY;
    return matters ? peer : NO_PEER;
}

Inspection inspection_start(const Selection *selection)
{
    size_t gpu_count = selection->trace->gpus.count;
    Inspection inspection = {.selection = selection,
                             .span = selection_span(selection),
                             .length = selection_mean_recorded(selection),
                             .turnarounds = memory_zeroed(gpu_count, sizeof(int64_t)),
                             .slow_peer = NO_PEER};
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        inspection.idle[type] = memory_zeroed(gpu_count, sizeof(Toll));
    if (selection->subset->hides_work)
        return inspection;
    measure_idle_time(&inspection);
    inspection.arrivals = match_collectives(selection);
    inspection.slow_peer = find_slow_peer(&inspection);
    /* A host that waits for a slow rank has not stalled; that time is the slow rank's finding. */
    for (size_t gpu = 0; gpu < gpu_count && inspection.slow_peer != NO_PEER; gpu++) {
        Toll *stalls = &inspection.idle[IDLE_LONG][gpu];
        stalls->time = MAX(stalls->time - inspection.arrivals[gpu].waited_on_host, 0);
    }
    return inspection;
}

void inspection_free(Inspection *inspection)
{
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        free(inspection->idle[type]);
    free(inspection->turnarounds);
    free(inspection->arrivals);
}

double inspection_share(const Inspection *inspection, int64_t time)
{
    return ratio(time, inspection->length);
}

ShortText inspection_amount(const Inspection *inspection, int64_t time)
{
    return format_text("%s (%.0f%%)", format_duration(time).text,
                       100 * inspection_share(inspection, time));
}

bool inspection_find_worst(const Inspection *inspection, const Toll *costs, double least_share,
                           WorstGpu *worst, Finding *finding)
{
    if (!inspection->selection->trace->gpus.count)
        return false;
    size_t gpu = 0;
    for (size_t i = 0; i < inspection->selection->trace->gpus.count; i++)
        if (costs[i].time > costs[gpu].time)
            gpu = i;
    const Toll *cost = &costs[gpu];
    *worst = (WorstGpu){gpu, *cost, peer_label(inspection->selection->trace, gpu),
                        inspection_amount(inspection, cost->time)};
    finding->cost = cost->time;
    finding->target = target_time(cost->worst.time, cost->worst.event);
    return cost->time > 0 && inspection_share(inspection, cost->time) >= least_share;
}

bool inspection_find_idle(const Inspection *inspection, IdleType type, double least_share,
                          WorstGpu *worst, Finding *finding)
{
    return inspection_find_worst(inspection, inspection->idle[type],
                                 inspection->is_needed[type] ? 0 : least_share, worst, finding);
}
