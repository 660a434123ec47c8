/* Makes the measurements that several findings share. */
#include "idle_time.h"

/* A rank that costs less is within what placement alone does. */
#define SLOW_RANK_SHARE 0.05
/* For each collective. Hosts drift apart by tens of microseconds with nothing wrong. */
#define SLOW_RANK_DELAY (100 * MICROSECOND)

static uint32_t find_slow_peer(const Inspection *inspection)
{
    uint32_t peer =
        inspection->arrivals ? find_straggler(&inspection->steady, inspection->arrivals) : NO_PEER;
    if (peer == NO_PEER)
        return NO_PEER;
    const Arrivals *own = &inspection->arrivals[peer];
    bool matters = inspection_share(inspection, own->delayed) >= SLOW_RANK_SHARE &&
                   ratio(own->delayed, own->collectives) >= SLOW_RANK_DELAY;
    return matters ? peer : NO_PEER;
}

static void sum_kernels(Inspection *inspection)
{
    const Trace *trace = inspection->selection->trace;
    for (Walk walk = walk_start(&inspection->steady, KINDS(KIND_KERNEL)); walk_next(&walk);) {
        KernelSum *sum = &inspection->kernels[trace->events.name[walk.event]];
        if (!sum->toll.count) {
            Value uses = field_get(&inspection->reader, "tensor_core", walk.event);
            sum->family = field_get(&inspection->reader, "family", walk.event).text;
            sum->avoids_tensor_cores = uses.is_present && strcmp(uses.text, "no") == 0;
        }
        Range time = event_range(trace, walk.event);
        toll_add(&sum->toll, range_length(range_intersection(time, inspection->span)),
                 (Ranked){time, walk.event, 0});
    }
}

static void leave_out_start_up(Inspection *inspection)
{
    const Selection *selection = inspection->selection;
    inspection->start_up = find_start_up(inspection);
    inspection->steady = *selection;
    inspection->span = selection_span(selection);
    if (range_length(inspection->start_up)) {
        inspection->span.start = inspection->start_up.end;
        inspection->steady.range = inspection->span;
    }
    inspection->length = selection_mean_recorded(&inspection->steady);
}

/* The few events after a program's last first use say nothing of a steady state. */
static bool is_all_start_up(const Inspection *inspection)
{
    enum { FEWEST_STEADY_EVENTS = 30 };
    if (!range_length(inspection->start_up) || inspection->periods.step_time)
        return false;
    int64_t count = 0;
    for (Walk walk = walk_start(&inspection->steady, WORK_KINDS);
         count < FEWEST_STEADY_EVENTS && walk_next(&walk);)
        count++;
    return count < FEWEST_STEADY_EVENTS;
}

void inspection_start(Inspection *inspection, const Selection *selection)
{
    const Trace *trace = selection->trace;
    *inspection =
        (Inspection){.selection = selection,
                     .reader = field_reader_start(selection->catalog),
                     .periods = periods_measure(selection),
                     .turnarounds = memory_zeroed(trace->gpus.count, sizeof(int64_t)),
                     .slow_peer = NO_PEER,
                     .kernels = memory_zeroed(names_count(&trace->names), sizeof(KernelSum))};
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        inspection->idle[type] = memory_zeroed(trace->gpus.count, sizeof(Toll));
    inspection->gpu_count = (int64_t)selection_gpu_count(selection);
    leave_out_start_up(inspection);
    /* What is lost outside the steps cannot be counted by the step. */
    if (saturating_multiply(inspection->periods.steady_count, inspection->periods.step_time) <
        inspection->length / 2)
        inspection->periods.step_time = 0;
    if (selection->subset->hides_work || !range_length(inspection->span) ||
        is_all_start_up(inspection))
        return;
    if (!trace->digested) {
        sort_idle_time(inspection);
        sum_kernels(inspection);
    }
    inspection->arrivals = match_collectives(&inspection->steady);
    inspection->slow_peer = find_slow_peer(inspection);
}

void inspection_free(Inspection *inspection)
{
    for (IdleType type = 0; type < IDLE_TYPE_COUNT; type++)
        free(inspection->idle[type]);
    free(inspection->turnarounds);
    free(inspection->arrivals);
    free(inspection->kernels);
    free(inspection->periods.items);
    ARRAY_FREE(inspection->culprits);
    ARRAY_FREE(inspection->closers);
    ARRAY_FREE(inspection->efficiency.workloads);
    replay_free(inspection->replay);
    field_reader_free(&inspection->reader);
}
