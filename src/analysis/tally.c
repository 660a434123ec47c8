/* Collects each group's durations, and summarizes the groups on many threads. */
#include "gpuscope/analysis/tally.h"

#include <math.h>

#include "gpuscope/base/sort.h"

typedef struct {
    ARRAY(NumberArray) samples; /* for each group */
    Tally tally;
} Tallying;

/* The deviation divides by n - 1, as `nsys stats` does. */
static void summarize_group(void *context, size_t group)
{
    Tallying *tallying = context;
    NumberArray *samples = &tallying->samples.items[group];
    Durations durations = {0};
    for (size_t i = 0; i < samples->count; i++)
        totals_add(&durations.totals, samples->items[i]);
    double mean = ratio(durations.totals.total, durations.totals.count);
    double squares = 0;
    for (size_t i = 0; i < samples->count; i++)
        squares += ((double)samples->items[i] - mean) * ((double)samples->items[i] - mean);
    if (samples->count > 1)
        durations.deviation = llround(sqrt(squares / (double)(samples->count - 1)));
    durations.median = sort_percentile(samples->items, samples->count, 50);
    durations.p90 = sort_next_percentile(samples->items, samples->count, 90, 50);
    durations.p99 = sort_next_percentile(samples->items, samples->count, 99, 90);
    tallying->tally.items[group] = durations;
    ARRAY_FREE(*samples);
}

Tally tally_durations(const Selection *selection, KindSet kinds, Grouper *grouper, int jobs)
{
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
