/* Divides each gap between the things that its host was doing. */
#include "idle_time.h"
#include "gpuscope/base/search.h"
#include "stalls.h"
#include "suspects.h"

/* From this share of idle time on, the findings account for most of it. */
#define MUCH_IDLE_SHARE 0.2
#define ACCOUNTED_SHARE 0.75

typedef struct {
    Inspection *inspection;
    const Suspects *suspects; /* of all processes */
    uint32_t gpu;
    int64_t clock_spread;
    Interner culprit_keys;
    Range longest_left; /* of the gap that is being divided */
} GapSorting;

static void blame(GapSorting *sorting, IdleType type, Ranked occurrence, int64_t time)
{
    Inspection *inspection = sorting->inspection;
    uint32_t key[] = {type, sorting->gpu,
                      inspection->selection->trace->events.name[occurrence.event]};
    uint32_t index = interner_add(&sorting->culprit_keys, key, sizeof key);
    if (index == inspection->culprits.count)
        ARRAY_PUSH(inspection->culprits, (Culprit){.type = type, .gpu = sorting->gpu});
    toll_add(&inspection->culprits.items[index].toll, time, occurrence);
}

static void claim(GapSorting *sorting, IdleType type, Ranked occurrence)
{
    Inspection *inspection = sorting->inspection;
    int64_t time = range_length(occurrence.time);
    toll_add(&inspection->idle[type][sorting->gpu], time, occurrence);
    if (occurrence.event != NO_EVENT)
        blame(sorting, type, occurrence, time);
    if (type < IDLE_OUTLIER && is_in_outlier_step(inspection, range_middle(occurrence.time)))
        inspection->explained_excess =
            saturating_add(inspection->explained_excess, time / inspection->gpu_count);
}

/* Gives the time to the suspects from this type on, and returns how much is left. */
static int64_t carve(GapSorting *sorting, const Suspects *suspects, int type, Range time)
{
    if (type == SUSPECT_TYPE_COUNT && range_length(time) > range_length(sorting->longest_left))
        sorting->longest_left = time;
    if (type == SUSPECT_TYPE_COUNT || time.end <= time.start)
        return range_length(time);
    const Stretches *list = &suspects->types[type];
    size_t next = 0;
    BINARY_SEARCH(next, list->count, list->items[probe].time.end <= time.start);
    int64_t left = 0;
    for (; next < list->count && list->items[next].time.start < time.end; next++) {
        Range inside = range_intersection(time, list->items[next].time);
        left += carve(sorting, suspects, type + 1, (Range){time.start, inside.start});
        claim(sorting, (IdleType)type, (Ranked){inside, list->items[next].event, 0});
        time.start = inside.end;
    }
    return left + carve(sorting, suspects, type + 1, time);
}

static void add_lateness(GapSorting *sorting, const Gap *late, bool is_long, int64_t time)
{
    Inspection *inspection = sorting->inspection;
    toll_add(&inspection->idle[is_long ? IDLE_LONG : IDLE_SHORT][sorting->gpu], time,
             (Ranked){late->time, late->next, 0});
    EventId culprit =
        is_long ? stall_examine(inspection->selection->catalog, late).culprit : NO_EVENT;
    if (culprit != NO_EVENT)
        blame(sorting, IDLE_LONG, (Ranked){late->time, culprit, 0}, time);
}

static void sort_gap(GapSorting *sorting, const Gap *gap)
{
    Inspection *inspection = sorting->inspection;
    const Catalog *catalog = inspection->selection->catalog;
    const Trace *trace = catalog->trace;
    GapParts parts = gap_divide(catalog, gap);
    Range rest = range_intersection(parts.rest, inspection->span);
    if (range_length(rest))
        toll_add(&inspection->idle[IDLE_UNEXPLAINED][sorting->gpu], 0,
                 (Ranked){rest, gap->next, 0});
    if (parts.rest_cause == CAUSE_OVERHEAD)
        inspection->turnarounds[sorting->gpu] += range_length(rest);
    /* Without any calls there are no launches to go by, but the host's ranges still tell. */
    bool has_only_ranges = !trace->kind_counts[KIND_API] &&
                           event_link(trace, gap->next) == NO_EVENT && !catalog_is_blind(catalog);
    Gap late = {.time =
                    range_intersection(has_only_ranges ? gap->time : parts.host, inspection->span),
                .next = gap->next};
    if (!range_length(late.time))
        return;
    sorting->longest_left = NO_TIME;
    int64_t left =
        carve(sorting, &sorting->suspects[event_track(trace, gap->next)->process], 0, late.time);
    int64_t claimed = range_length(late.time) - left;
    late.time = sorting->longest_left;
    if (left && !has_only_ranges)
        add_lateness(sorting, &late, range_length(parts.host) - claimed >= LONGEST_LAUNCH_GAP,
                     left);
}

/* Returns how much of it was recorded. */
static int64_t consider_edge(Toll *toll, const Gpu *gpu, Range edge)
{
    int64_t recorded = gpu_recorded_time(gpu, edge);
    if (recorded)
        toll_add(toll, 0, (Ranked){edge, NO_EVENT, 0});
    return recorded;
}

/* Returns all its idle time. That before its first work and after its last is in no gap. */
static int64_t sort_gpu(GapSorting *sorting)
{
    Inspection *inspection = sorting->inspection;
    const Selection *selection = inspection->selection;
    const Coverage *coverage = selection_all_running(selection, sorting->gpu);
    Gap gap;
    GapWalk walk = coverage_gaps(coverage, inspection->span);
    while (gap_next(&walk, &gap) && !progress_cancelled(selection->progress))
        sort_gap(sorting, &gap);
    int64_t idle = gpu_recorded_time(coverage->gpu, inspection->span) -
                   coverage_within(coverage, inspection->span).time[UNION_BUSY];
    Toll *rest = &inspection->idle[IDLE_UNEXPLAINED][sorting->gpu];
    int64_t first_start = selection->trace->events.start[coverage->gpu->work[0]];
    int64_t edges =
        consider_edge(rest, coverage->gpu,
                      range_intersection(inspection->span, (Range){-TIME_LIMIT, first_start}));
    edges += consider_edge(rest, coverage->gpu,
                           range_intersection(inspection->span, (Range){walk.reach, TIME_LIMIT}));
    /* Clocks that differ make the run seem longer by as much. */
    idle -= MIN(edges, sorting->clock_spread);
    rest->time = idle;
    for (IdleType type = 0; type < IDLE_UNEXPLAINED; type++)
        rest->time -= inspection->idle[type][sorting->gpu].time;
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

void sort_idle_time(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    Suspects *suspects = suspects_find(inspection);
    GapSorting sorting = {.inspection = inspection,
                          .suspects = suspects,
                          .clock_spread = collectives_clock_spread(selection)};
    size_t idlest = 0;
    int64_t most = 0;
    for (; sorting.gpu < selection->trace->gpus.count; sorting.gpu++) {
        int64_t idle = selection_has_gpu(selection, sorting.gpu) ? sort_gpu(&sorting) : 0;
        if (idle > most) {
            most = idle;
            idlest = sorting.gpu;
        }
    }
    interner_free(&sorting.culprit_keys);
    suspects_free(suspects, selection->trace->processes.count);
    if (inspection_share(inspection, most) >= MUCH_IDLE_SHARE)
        choose_needed_types(inspection, idlest, most);
}
