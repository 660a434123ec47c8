/* Works out the periods of steps, and finds steps by them: the one at a time, and typical ones. */
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "spans.h"

#include <stdlib.h>

enum { FEWEST_FOR_TYPICAL = 3, NOISE_PARTS = 20 };

static void note_finish(Step *step, int64_t time)
{
    step->period.end = MAX(step->period.end, time);
    step->has_work = true;
}

/* Neighbours on a stream are nearly always of one step, which saves the search. */
static void note_finishes(Steps *steps, const Trace *trace, const Track *stream)
{
    const Steps *recorded = steps->recorded ? steps->recorded : steps;
    const int64_t *starts = (steps->recorded ? steps->recorded_trace : trace)->events.start;
    const StepSpan *span = NULL;
    for (EventId work = stream->first; work < stream->end; work++) {
        EventId deciding = deciding_event(steps, trace, stream, work);
        if (deciding == NO_EVENT)
            continue;
        int64_t time = starts[deciding];
        if (!span || time < span->time.start || time >= span->time.end)
            span = span_at(recorded, stream->process, time);
        if (span)
            note_finish(&steps->list.items[span->step], event_end(trace, work));
    }
}

static void note_digested_finishes(Steps *steps, const Trace *trace, const DigestedGpu *gpu)
{
    for (size_t i = 0; i < gpu->steps.count; i++) {
        uint32_t step = steps_of_digested_work(steps, trace, &gpu->steps.items[i]);
        if (step != NO_STEP)
            note_finish(&steps->list.items[step], gpu->steps.items[i].time.end);
    }
}

/* A slice lacks the work that its first step waited for, and its mark says how long that was. */
static void restore_first_periods(Steps *steps, const Trace *trace)
{
    for (size_t i = 0; i < steps->spans.count && !steps->is_inferred; i++) {
        const StepSpan *span = &steps->spans.items[i];
        const Source *source = &trace->sources.items[span->source];
        Step *step = &steps->list.items[span->step];
        if (step->begins_capture && source->first_wait)
            step->period.start =
                MIN(saturating_add(span->time.start, source->first_wait), step->period.end);
    }
}

void steps_find_periods(Steps *steps, const Trace *trace)
{
    Step *list = steps->list.items;
    for (size_t i = 0; i < steps->list.count; i++)
        list[i].period = list[i].time;
    for (size_t i = 0; trace->digested && i < trace->gpus.count; i++)
        note_digested_finishes(steps, trace, &trace->digested->gpus.items[i]);
    for (size_t i = 0; i < trace->tracks.count && steps->list.count && !trace->digested; i++)
        if (trace->tracks.items[i].type == TRACK_STREAM)
            note_finishes(steps, trace, &trace->tracks.items[i]);
    restore_first_periods(steps, trace);
    for (size_t i = 1; i < steps->list.count; i++) {
        if (!list[i].begins_capture)
            list[i].period.start = list[i - 1].period.end;
        list[i].period.end = MAX(list[i].period.end, list[i].period.start);
    }
}

size_t steps_periods_started(const Steps *steps, int64_t time)
{
    size_t count = 0;
    BINARY_SEARCH(count, steps->list.count, steps->list.items[probe].period.start <= time);
    return count;
}

uint32_t steps_in_period(const Steps *steps, int64_t time)
{
    size_t started = steps_periods_started(steps, time);
    bool is_inside = started && time <= steps->list.items[started - 1].period.end;
    return is_inside ? (uint32_t)started - 1 : NO_STEP;
}

/* Steps without work count only if none has any. */
int64_t steps_median_period(const Steps *steps)
{
    bool has_work = false;
    for (size_t i = 0; i < steps->list.count; i++)
        has_work |= steps->list.items[i].has_work;
    NumberArray lengths = {0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (steps->list.items[i].has_work == has_work)
            ARRAY_PUSH(lengths, range_length(steps->list.items[i].period));
    int64_t median = sort_median(lengths.items, lengths.count);
    ARRAY_FREE(lengths);
    return median;
}

/* How unlike the median these steps are. The first of a capture warms up, and counts as far off.
 * Noise does not count, so early steps win: a host that runs ahead only waits during late ones. */
static int64_t oddness(const Step *steps, size_t count, int64_t median)
{
    int64_t sum = 0;
    for (const Step *step = steps; step < steps + count; step++) {
        sum = saturating_add(
            sum, MAX(llabs(range_length(step->period) - median) - median / NOISE_PARTS, 0));
        sum = saturating_add(sum, step->has_work ? 0 : median);
        sum = saturating_add(sum, step->begins_capture ? TIME_LIMIT / 2 : 0);
    }
    return sum;
}

Range steps_typical(const Steps *steps, size_t count)
{
    const Step *list = steps->list.items;
    if (steps->list.count < MAX(FEWEST_FOR_TYPICAL, count + 1))
        return NO_TIME;
    int64_t median = steps_median_period(steps);
    size_t best = 1;
    for (size_t first = 2; first + count <= steps->list.count; first++)
        if (oddness(list + first, count, median) < oddness(list + best, count, median))
            best = first;
    /* Captures of one step each lie far apart. */
    size_t last = list[best + count - 1].begins_capture ? best : best + count - 1;
    return (Range){list[best].period.start, list[last].period.end};
}
