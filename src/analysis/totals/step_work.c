/* Gives GPU work and allocations to their steps. */
#include "gpuscope/analysis/totals.h"

static void take_digested(const Selection *selection, size_t gpu, StepWork *times)
{
    const DigestedGpu *own = &selection->trace->digested->gpus.items[gpu];
    FOR_EACH (const DigestedWork, work, own->steps) {
        uint32_t step =
            steps_of_digested_work(catalog_steps(selection->catalog), selection->trace, work);
        if (step == NO_STEP)
            continue;
        times[step].kernels = saturating_add(times[step].kernels, work->kernels);
        times[step].work = range_union(times[step].work, work->time);
    }
}

static void measure_work(const Selection *selection, const Gpu *gpu, StepWork *times)
{
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    const Track *track = &trace->tracks.items[gpu->first_track];
    for (size_t i = 0; i < gpu->work_count && !progress_cancelled(selection->progress); i++) {
        EventId event = gpu->work[i];
        track = event_track_guessed(trace, event, track);
        uint32_t step = subset_has(selection->subset, event)
                            ? steps_of_event(steps, trace, track, event)
                            : NO_STEP;
        if (step == NO_STEP)
            continue;
        StepWork *own = &times[step];
        own->work = range_union(own->work, event_range(trace, event));
        own->kernels += event_kind(trace, event) == KIND_KERNEL;
    }
}

static void measure_memory(const Selection *selection, StepWork *times)
{
    const Trace *trace = selection->trace;
    trace_require_needs(trace, NEED_COUNTERS);
    bool has_gpu_pool = false;
    for (size_t i = 0; i < trace->pools.count; i++)
        has_gpu_pool |= trace->pools.items[i].gpu_number >= 0;
    FOR_EACH (const Allocation, allocation, trace->allocations) {
        uint32_t step = steps_at(catalog_steps(selection->catalog), allocation->time);
        const Pool *pool = &trace->pools.items[allocation->pool];
        if (step == NO_STEP || (has_gpu_pool && pool->gpu_number < 0) ||
            !selection_has_pool(selection, pool))
            continue;
        times[step].peak_bytes = MAX(times[step].peak_bytes, allocation->allocated);
        times[step].has_peak = true;
    }
}

StepWork *step_work_measure(const Selection *selection, uint32_t gpu)
{
    const Trace *trace = selection->trace;
    size_t count = catalog_steps(selection->catalog)->list.count;
    StepWork *times = memory_allocate(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = (StepWork){.work = NO_TIME};
    for (uint32_t i = 0; i < trace->gpus.count && count; i++) {
        if ((gpu != NO_GPU && i != gpu) || !selection_has_gpu(selection, i))
            continue;
        if (trace->digested)
            take_digested(selection, i, times);
        else
            measure_work(selection, &trace->gpus.items[i], times);
    }
    measure_memory(selection, times);
    return times;
}
