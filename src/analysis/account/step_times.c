/* Gives GPU work and allocations to their steps. */
#include "gpuscope/analysis/step_times.h"

static void take_digested(const Selection *selection, size_t gpu, StepTimes *times)
{
    const DigestedGpu *own = &selection->trace->digested->gpus.items[gpu];
    for (const DigestedWork *work = own->steps.items; work < own->steps.items + own->steps.count;
         work++) {
        uint32_t step =
            steps_of_digested_work(catalog_steps(selection->catalog), selection->trace, work);
        if (step != NO_STEP)
            times[step] =
                (StepTimes){.busy = work->busy, .kernels = work->kernels, .work = work->time};
    }
}

static void measure_work(const Selection *selection, const Gpu *gpu, StepTimes *times)
{
    const Trace *trace = selection->trace;
    const Steps *steps = catalog_steps(selection->catalog);
    const Track *track = &trace->tracks.items[gpu->first_track];
    for (size_t i = 0; i < gpu->work_count && !progress_cancelled(selection->progress); i++) {
        EventId event = gpu->work[i];
        if (event < track->first || event >= track->end)
            track = event_track(trace, event);
        uint32_t step = subset_has(selection->subset, event)
                            ? steps_of_event(steps, trace, track, event)
                            : NO_STEP;
        if (step == NO_STEP)
            continue;
        StepTimes *own = &times[step];
        Range time = event_range(trace, event);
        own->busy += MAX(time.end - MAX(own->work.end, time.start), 0);
        own->work = range_union(own->work, time);
        own->kernels += event_kind(trace, event) == KIND_KERNEL;
    }
}

static StepTimes *new_times(size_t count)
{
    StepTimes *times = memory_allocate(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = (StepTimes){.work = NO_TIME};
    return times;
}

StepTimes *step_times_of_gpu(const Selection *selection, size_t gpu)
{
    StepTimes *times = new_times(catalog_steps(selection->catalog)->list.count);
    if (selection->trace->digested)
        take_digested(selection, gpu, times);
    else
        measure_work(selection, &selection->trace->gpus.items[gpu], times);
    return times;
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
    StepTimes *times = new_times(count);
    for (size_t gpu = 0; gpu < selection->trace->gpus.count && count; gpu++) {
        StepTimes *own = step_times_of_gpu(selection, gpu);
        for (size_t i = 0; i < count; i++) {
            times[i].work = range_union(times[i].work, own[i].work);
            times[i].busy = saturating_add(times[i].busy, own[i].busy);
            times[i].kernels = saturating_add(times[i].kernels, own[i].kernels);
        }
        free(own);
    }
    for (size_t i = 0; i < count; i++)
        times[i].busy = rounded_mean(times[i].busy, count_recorded_gpus(selection, times[i].work));
    measure_memory(selection, times);
    return times;
}
