/* Gives GPU work and allocations to their steps. */
#include "gpuscope/analysis/step_times.h"

/* `reaches` has room for how far each step's union has got on this GPU. */
static void measure_gpu(const Selection *selection, const Gpu *gpu, int64_t *reaches,
                        StepTimes *times)
{
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    const Track *track = &trace->tracks.items[gpu->first_track];
    for (size_t i = 0; i < steps->list.count; i++)
        reaches[i] = -TIME_LIMIT;
    for (size_t i = 0; i < gpu->work_count && !progress_cancelled(selection->progress); i++) {
        EventId event = gpu->work[i];
        if (event < track->first || event >= track->end)
            track = event_track(trace, event);
        uint32_t step = subset_has(selection->subset, event)
                            ? steps_of_event(steps, trace, track, event)
                            : NO_STEP;
        if (step == NO_STEP)
            continue;
        Range time = event_range(trace, event);
        int64_t from = MAX(reaches[step], time.start);
        reaches[step] = MAX(from, time.end);
        times[step].work = range_union(times[step].work, time);
        times[step].busy = saturating_add(times[step].busy, reaches[step] - from);
        times[step].kernels += event_kind(trace, event) == KIND_KERNEL;
    }
}

static void measure_memory(const Selection *selection, StepTimes *times)
{
    const Trace *trace = selection->trace;
    trace_require_needs(trace, NEED_COUNTERS);
    bool has_gpu_pool = false;
    for (size_t i = 0; i < trace->pools.count; i++)
        has_gpu_pool |= trace->pools.items[i].gpu_number >= 0;
    for (size_t i = 0; i < trace->allocations.count; i++) {
        const Allocation *allocation = &trace->allocations.items[i];
        uint32_t step = steps_at(catalog_steps(selection->catalog), allocation->time);
        const Pool *pool = &trace->pools.items[allocation->pool];
        if (step == NO_STEP || (has_gpu_pool && pool->gpu_number < 0) ||
            !selection_has_pool(selection, pool))
            continue;
        times[step].peak_bytes = MAX(times[step].peak_bytes, allocation->allocated);
        times[step].has_peak = true;
    }
}

static int64_t count_recorded_gpus(const Selection *selection, Range time)
{
    int64_t count = 0;
    for (size_t i = 0; i < selection->trace->gpus.count; i++)
        count += selection_has_gpu(selection, i) &&
                 gpu_recorded_time(&selection->trace->gpus.items[i], time) > 0;
    return count;
}

StepTimes *step_times_measure(const Selection *selection)
{
    size_t count = catalog_steps(selection->catalog)->list.count;
    StepTimes *times = memory_allocate(count, sizeof *times);
    int64_t *reaches = memory_allocate(count, sizeof *reaches);
    for (size_t i = 0; i < count; i++)
        times[i] = (StepTimes){.work = NO_TIME};
    for (size_t i = 0; i < selection->trace->gpus.count && count; i++)
        measure_gpu(selection, &selection->trace->gpus.items[i], reaches, times);
    for (size_t i = 0; i < count; i++)
        times[i].busy = rounded_mean(times[i].busy, count_recorded_gpus(selection, times[i].work));
    measure_memory(selection, times);
    free(reaches);
    return times;
}
