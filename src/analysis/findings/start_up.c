/* The recording begins with warm-up, which the other findings leave out. */
#include "gains.h"
#include "stalls.h"

/* Returns the idle time of the mean GPU. */
static int64_t find_longest_gap(const Inspection *inspection, Gap *longest)
{
    const Selection *selection = inspection->selection;
    int64_t idle = 0;
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        if (!selection_has_gpu(selection, gpu))
            continue;
        const Coverage *coverage = selection_all_running(selection, gpu);
        idle = saturating_add(idle,
                              gpu_recorded_time(coverage->gpu, inspection->start_up) -
                                  coverage_within(coverage, inspection->start_up).time[UNION_BUSY]);
        Gap gap;
        for (GapWalk walk = coverage_gaps(coverage, inspection->start_up); gap_next(&walk, &gap);) {
            gap.time = range_intersection(gap.time, inspection->start_up);
            if (range_length(gap.time) > range_length(longest->time))
                *longest = gap;
        }
    }
    return rounded_mean(idle, inspection->gpu_count);
}

bool check_start_up(Inspection *inspection, Finding *finding)
{
    int64_t length = range_length(inspection->start_up);
    if (!length || !inspection->gpu_count)
        return false;
    Gap longest = {.time = NO_TIME, .next = NO_EVENT};
    finding->cost = find_longest_gap(inspection, &longest);
    finding->target = target_time(inspection->start_up, NO_EVENT);
    buffer_printf(&finding->text, "The first %s (%.0f%%) are %s, with the GPU idle for %s.",
                  format_duration(length).text, 100 * ratio(length, length + inspection->length),
                  finding->cost > length / 2 ? "warm-up"
                                             : "slow first steps, as of warm-up or a prefill",
                  format_duration(finding->cost).text);
    if (range_length(longest.time) >= LONGEST_LAUNCH_GAP) {
        Stall stall = stall_examine(inspection->selection->catalog, &longest);
        buffer_printf(&finding->text, " In the longest gap, %s, the host is ",
                      format_duration(range_length(longest.time)).text);
        stall_describe(finding, inspection, &stall);
    }
    buffer_add(&finding->text,
               " It is paid once, and the other findings leave it out; warm up before recording.");
    /* A step gains nothing. */
    if (!inspection->periods.step_time) {
        gain_at_most(inspection, finding);
        finding->share = ratio(finding->gain, length + inspection->length);
    }
    return true;
}
