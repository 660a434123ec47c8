/* The usual reasons why a job is slow. Each is reported only above a share of the selected time
 * that a healthy run stays under. */
#include "analysis.h"

enum { MOST_FINDINGS = 5 };

#define STARVED_SHARE 0.10
#define LAUNCH_BOUND_SHARE 0.20
#define HOST_BOUND_SHARE 0.25
#define EXPOSED_SHARE 0.15
#define SLOW_RANK_SHARE 0.05
/* Hosts drift apart by tens of microseconds with nothing wrong; this is per collective, in ns. */
#define SLOW_RANK_DELAY 100000
#define COPY_SHARE 0.05
/* A longer gap is a stall of its own, not the cost of one launch. */
#define LONGEST_LAUNCH_GAP MILLISECOND

/* The time one problem takes on one GPU, and its longest occurrence. */
typedef struct {
    int64_t time, count;
    Ranked worst;
} Cost;

typedef struct {
    const Selection *selection;
    Range span;
    Findings findings;
    Cost *costs; /* one for each GPU, for the check that is running */

} Inspection;

static void add_cost(Cost *cost, int64_t time, Ranked occurrence)
{
    if (!cost->count++ || range_length(occurrence.time) > range_length(cost->worst.time))
        cost->worst = occurrence;
    cost->time = saturating_add(cost->time, time);
}

static double share_of(const Inspection *inspection, int64_t time)
{
    return ratio(time, range_length(inspection->span));
}

PRINTF_LIKE(5)
static void report(Inspection *inspection, const char *name, int64_t cost, Ranked place,
                   const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(inspection->findings,
               (Finding){name,
                         buffer_take(&text),
                         cost,
                         {.type = TARGET_TIME, .event = place.event, .time = place.time}});
}

static ShortText gpu_label(const Inspection *inspection, size_t gpu)
{
    Buffer label = {0};
    trace_add_gpu_label(&label, inspection->selection->trace,
                        &inspection->selection->trace->gpus.items[gpu]);
    ShortText figure = format_text("%s", label.bytes);
    buffer_free(&label);
    return figure;
}

/* Takes the highest of the costs, if it reaches the share, and clears them for the next check. */
static bool take_worst(Inspection *inspection, double least_share, Cost *cost, ShortText *label)
{
    size_t count = inspection->selection->trace->gpus.count;
    size_t worst = 0;
    for (size_t i = 0; i < count; i++)
        if (inspection->costs[i].time > inspection->costs[worst].time)
            worst = i;
    *cost = inspection->costs[worst];
    *label = gpu_label(inspection, worst);
    memset(inspection->costs, 0, count * sizeof *inspection->costs);
    return share_of(inspection, cost->time) >= least_share;
}

/* Whether the thread that launched the work after a gap was loading data in the middle of it. */
static EventId find_data_loading(const Catalog *catalog, Ancestry *phases, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    uint32_t thread = catalog->main_threads[event_track(trace, gap->next)->process];
    EventId event = thread == NO_TRACK
                        ? NO_EVENT
                        : track_innermost(trace, &trace->tracks.items[thread],
                                          gap->time.start + range_length(gap->time) / 2);
    EventId phase = event == NO_EVENT ? NO_EVENT : ancestry_find(phases, event);
    if (phase == NO_EVENT)
        phase = event;
    return phase != NO_EVENT && catalog_phase(catalog, phase) == PHASE_DATA ? phase : NO_EVENT;
}

typedef enum { GAP_STARVED, GAP_SHORT, GAP_LONG, GAP_TYPE_COUNT } GapType;

static void sort_gaps(const Inspection *inspection, size_t gpu, Ancestry *phases, Cost *costs)
{
    const Selection *selection = inspection->selection;
    Gap gap;
    for (GapWalk walk = coverage_gaps(&selection->subset->coverages[gpu], inspection->span);
         gap_next(&walk, &gap) && !progress_cancelled(selection->progress);) {
        GapCause cause = gap_cause(selection->trace, &gap);
        Range inside = range_intersection(gap.time, inspection->span);
        bool may_be_host = cause == CAUSE_LATE_LAUNCH || cause == CAUSE_UNKNOWN;
        EventId loading = may_be_host && range_length(gap.time) > LONGEST_LAUNCH_GAP / 10
                              ? find_data_loading(selection->catalog, phases, &gap)
                              : NO_EVENT;
        if (loading != NO_EVENT)
            add_cost(&costs[GAP_STARVED], range_length(inside), (Ranked){inside, loading, 0});
        else if (cause == CAUSE_LATE_LAUNCH)
            add_cost(&costs[range_length(gap.time) < LONGEST_LAUNCH_GAP ? GAP_SHORT : GAP_LONG],
                     range_length(inside), (Ranked){inside, gap.next, 0});
    }
}

static void report_gaps(Inspection *inspection, GapType type)
{
    const Trace *trace = inspection->selection->trace;
    static const double shares[GAP_TYPE_COUNT] = {STARVED_SHARE, LAUNCH_BOUND_SHARE,
                                                  HOST_BOUND_SHARE};
    Cost cost;
    ShortText gpu;
    if (!take_worst(inspection, shares[type], &cost, &gpu))
        return;
    ShortText idle = format_text("%s (%.0f%%)", format_duration(cost.time).text,
                                 100 * share_of(inspection, cost.time));
    Buffer host = {0};
    if (type == GAP_STARVED) {
        report(inspection, "starved by input", cost.time, cost.worst,
               "%s idles %s while the host is in data loading (\"%.60s\"). Add loader workers or "
               "prefetch.",
               gpu.text, idle.text, event_name(trace, cost.worst.event));
    } else if (type == GAP_SHORT) {
        report(inspection, "launch-bound", cost.time, cost.worst,
               "%s idles %s in %s, waiting for the next launch. Use larger batches, fusion or CUDA "
               "graphs.",
               gpu.text, idle.text, format_counted(cost.count, "short gap").text);
    } else {
        gap_add_host_activity(&host, inspection->selection->catalog,
                              &(Gap){.time = cost.worst.time, .next = cost.worst.event});
        report(inspection, "host stalls", cost.time, cost.worst,
               "%s idles %s in %s. In the longest, %s, the host is in %.80s.", gpu.text, idle.text,
               format_counted(cost.count, "long gap").text,
               format_duration(range_length(cost.worst.time)).text,
               host.length ? host.bytes : "nothing that was traced");
    }
    buffer_free(&host);
}

static void check_gaps(Inspection *inspection)
{
    size_t count = inspection->selection->trace->gpus.count;
    Cost(*costs)[GAP_TYPE_COUNT] = memory_zeroed(count, sizeof *costs);
    Ancestry phases = ancestry_of_phase(inspection->selection->catalog);
    for (size_t i = 0; i < count; i++)
        sort_gaps(inspection, i, &phases, costs[i]);
    for (GapType type = 0; type < GAP_TYPE_COUNT; type++) {
        for (size_t i = 0; i < count; i++)
            inspection->costs[i] = costs[i][type];
        report_gaps(inspection, type);
    }
    ancestry_free(&phases);
    free(costs);
}

/* Adds the part of an event that nothing in the union hides. */
static void add_exposed(Inspection *inspection, const Walk *walk, Union cover)
{
    Range time = range_intersection(event_range(inspection->selection->trace, walk->event),
                                    inspection->span);
    Covered covered =
        coverage_within(&inspection->selection->subset->coverages[walk->track->gpu], time);
    add_cost(&inspection->costs[walk->track->gpu], range_length(time) - covered.time[cover],
             (Ranked){time, walk->event, 0});
}

/* Time spent waiting for a slow rank is that rank's finding, not the network's. */
static void check_communication(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    Arrivals *arrivals = match_collectives(selection);
    uint32_t slow = arrivals ? find_straggler(selection, arrivals) : NO_GPU;
    if (slow != NO_GPU &&
        (share_of(inspection, arrivals[slow].delayed) < SLOW_RANK_SHARE ||
         ratio(arrivals[slow].delayed, (int64_t)arrivals[slow].collectives) < SLOW_RANK_DELAY))
        slow = NO_GPU;
    if (slow != NO_GPU)
        report(inspection, "slow rank", arrivals[slow].delayed,
               (Ranked){{selection->trace->events.start[arrivals[slow].worst] -
                             arrivals[slow].worst_delay,
                         event_end(selection->trace, arrivals[slow].worst)},
                        arrivals[slow].worst,
                        0},
               "%s is last at %s of %s collectives, and the others wait %s (%.0f%%) for it.",
               gpu_label(inspection, slow).text, format_count(arrivals[slow].times_last).text,
               format_count(arrivals[slow].collectives).text,
               format_duration(arrivals[slow].delayed).text,
               100 * share_of(inspection, arrivals[slow].delayed));
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);)
        if (catalog_class(selection->catalog, walk.event) == CLASS_COMM)
            add_cost(&inspection->costs[walk.track->gpu], 0,
                     (Ranked){event_range(selection->trace, walk.event), walk.event, 0});
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        Covered covered = selection_covered(selection, i);
        inspection->costs[i].time = MAX(covered.time[UNION_COMM] - covered_overlap(&covered) -
                                            (slow == NO_GPU ? 0 : arrivals[i].waited),
                                        0);
    }
    Cost cost;
    ShortText gpu;
    if (take_worst(inspection, EXPOSED_SHARE, &cost, &gpu))
        report(inspection, "exposed communication", cost.time, cost.worst,
               "%s communicates for %s (%.0f%%) with no computation to hide it.", gpu.text,
               format_duration(cost.time).text, 100 * share_of(inspection, cost.time));
    free(arrivals);
}

static bool is_blocking_copy(const Trace *trace, EventId copy)
{
    const Payload *payload = event_payload(trace, copy);
    EventId call = trace->events.link[copy];
    bool is_pageable =
        payload->from_memory == MEMORY_PAGEABLE || payload->to_memory == MEMORY_PAGEABLE;
    bool crosses = payload->direction == COPY_TO_DEVICE || payload->direction == COPY_TO_HOST;
    return is_pageable ||
           (crosses && call != NO_EVENT && strstr(event_name(trace, call), "Memcpy") &&
            !strstr(event_name(trace, call), "Async"));
}

static void check_copies(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY)); walk_next(&walk);)
        if (is_blocking_copy(selection->trace, walk.event))
            add_exposed(inspection, &walk, UNION_KERNELS);
    Cost cost;
    ShortText gpu;
    if (take_worst(inspection, COPY_SHARE, &cost, &gpu))
        report(inspection, "blocking copies", cost.time, cost.worst,
               "%s spends %s (%.0f%%) in %s pageable or blocking copies with no kernel running. "
               "Pin the memory and copy asynchronously.",
               gpu.text, format_duration(cost.time).text, 100 * share_of(inspection, cost.time),
               format_count(cost.count).text);
}

static void check_steps(Inspection *inspection)
{
    const Steps *steps = &inspection->selection->catalog->steps;
    int64_t usual = usual_step_length(inspection->selection);
    Cost cost = {0};
    for (size_t i = 0; i < steps->list.count; i++) {
        const Step *step = &steps->list.items[i];
        if (selection_has_step(inspection->selection, step) && is_outlier_step(steps, i, usual))
            add_cost(&cost, range_length(step->time) - usual,
                     (Ranked){step->time, NO_EVENT, step->number});
    }
    if (!cost.count)
        return;
    ShortText others = cost.count > 1 ? format_text("; %s are that much slower than usual",
                                                    format_counted(cost.count, "step").text)
                                      : (ShortText){""};
    report(inspection, "outlier step", cost.time, cost.worst,
           "Step %lld takes %s, %.1f times the median of %s%s.", (long long)cost.worst.extra,
           format_duration(range_length(cost.worst.time)).text,
           ratio(range_length(cost.worst.time), usual), format_duration(usual).text, others.text);
}

static int compare_findings(const void *first, const void *second)
{
    int order = COMPARE(((const Finding *)second)->cost, ((const Finding *)first)->cost);
    return order ? order : strcmp(((const Finding *)first)->name, ((const Finding *)second)->name);
}

Findings find_problems(const Selection *selection)
{
    Inspection inspection = {.selection = selection,
                             .span = selection_span(selection),
                             .costs = memory_zeroed(selection->trace->gpus.count, sizeof(Cost))};
    if (selection->trace->gpus.count && !selection->subset->hides_work) {
        check_gaps(&inspection);
        check_communication(&inspection);
        check_copies(&inspection);
    }
    check_steps(&inspection);
    ARRAY_SORT(inspection.findings, compare_findings);
    while (inspection.findings.count > MOST_FINDINGS)
        free(inspection.findings.items[--inspection.findings.count].text);
    free(inspection.costs);
    return inspection.findings;
}
