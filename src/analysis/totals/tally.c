/* Collects each group's durations, and summarizes the groups on many threads. */
#include "gpuscope/analysis/totals.h"

#include <math.h>

#include "gpuscope/base/sort.h"

typedef struct {
    ARRAY(NumberArray) samples; /* for each group */
    Tally tally;
} Tallying;

/* It divides by n - 1, as `nsys stats` does. */
static int64_t deviation_of(double squares, int64_t count)
{
    return count > 1 ? llround(sqrt(squares / (double)(count - 1))) : 0;
}

static void summarize_group(void *context, size_t group)
{
    Tallying *tallying = context;
    NumberArray *samples = &tallying->samples.items[group];
    Durations durations = {.has_percentiles = true};
    for (size_t i = 0; i < samples->count; i++)
        totals_add(&durations.totals, samples->items[i]);
    double mean = ratio(durations.totals.total, durations.totals.count);

    for (size_t i = 0; i < samples->count; i++)
        durations.squares +=
            ((double)samples->items[i] - mean) * ((double)samples->items[i] - mean);
    durations.deviation = deviation_of(durations.squares, durations.totals.count);
    durations.median = sort_percentile(samples->items, samples->count, 50);
    durations.p90 = sort_next_percentile(samples->items, samples->count, 90, 50);
    durations.p99 = sort_next_percentile(samples->items, samples->count, 99, 90);
    tallying->tally.items[group] = durations;
    ARRAY_FREE(*samples);
}

/* Each name has an event that stands for all its kernels. A choice of steps can only be of all. */
static Tally tally_digested(const Selection *selection, Grouper *grouper)
{
    const Trace *trace = selection->trace;
    bool is_of_steps = !range_is_empty(selection->subset->steps);
    AUTO_FREE uint64_t *seen = bitset_new(names_count(&trace->names));
    AUTO_FREE ARRAY(KernelSummary) sums = {0};
    for (EventId event = 0; event < trace->events.count; event++) {
        NameId name = trace->events.name[event];
        KernelSummary own = trace->digested->kernels[name];
        if (is_of_steps)
            own = (KernelSummary){.count = own.step_count, .total = own.step_total};
        if (event_kind(trace, event) != KIND_KERNEL || bitset_has(seen, name) || !own.count)
            continue;
        bitset_add(seen, name);
        size_t group = grouper_group(grouper, event);
        ARRAY_EXTEND(sums, group + 1);
        kernel_summary_merge(&sums.items[group], &own);
    }
    Tally tally = {0};
    FOR_EACH (const KernelSummary, sum, sums)
        ARRAY_PUSH(tally, (Durations){.totals = {sum->count, sum->total, sum->least, sum->most},
                                      .deviation = deviation_of(sum->squares, sum->count)});
    return tally;
}

Tally tally_kernel_totals(const Selection *selection, Grouper *grouper)
{
    if (selection->trace->digested)
        return tally_digested(selection, grouper);
    Tally tally = {0};
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);) {
        uint32_t group = grouper_group(grouper, walk.event);
        if (group >= tally.count)
            ARRAY_EXTEND(tally, group + 1);
        totals_add(&tally.items[group].totals, selection->trace->events.duration[walk.event]);
    }
    return tally;
}

Tally tally_durations(const Selection *selection, KindSet kinds, Grouper *grouper, int jobs)
{
    if (selection->trace->digested)
        return tally_digested(selection, grouper);
    Tallying tallying = {0};
    for (Walk walk = walk_start(selection, kinds); walk_next(&walk);) {
        uint32_t group = grouper_group(grouper, walk.event);
        if (group >= tallying.samples.count)
            ARRAY_EXTEND(tallying.samples, group + 1);
        ARRAY_PUSH(tallying.samples.items[group], selection->trace->events.duration[walk.event]);
    }
    ARRAY_EXTEND(tallying.tally, tallying.samples.count);
    parallel_for(jobs, tallying.samples.count, summarize_group, &tallying);
    ARRAY_FREE(tallying.samples);
    return tallying.tally;
}

Totals *tally_launch_delays(const Selection *selection, Grouper *grouper)
{
    const Trace *trace = selection->trace;
    trace_require(trace, (Demand){WORK_KINDS, NEED_LINKS});
    Totals *delays = memory_zeroed(grouper->groups.count, sizeof *delays);
    for (size_t i = 0; i < trace->gpus.count && !progress_cancelled(selection->progress); i++) {
        for (size_t j = 0; j < trace->gpus.items[i].work_count; j++) {
            EventId work = trace->gpus.items[i].work[j];
            EventId call = event_link(trace, work);
            if (call == NO_EVENT || event_kind(trace, call) != KIND_API ||
                !selection_has(selection, call))
                continue;
            totals_add(&delays[grouper_group(grouper, call)],
                       MAX(trace->events.start[work] - trace->events.start[call], 0));
        }
    }
    return delays;
}
