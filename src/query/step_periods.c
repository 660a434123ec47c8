/* Finds steps by their periods: the one at a time, and typical ones. */
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/query/steps.h"

#include <stdlib.h>

enum { FEWEST_FOR_TYPICAL = 3, NOISE_PARTS = 20 };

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
