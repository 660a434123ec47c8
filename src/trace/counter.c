/* Searches a counter's samples. */
#include "gpuscope/trace/counter.h"

#include <math.h>

#include "gpuscope/base/memory.h"
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"

enum { BLOCK = 256 };

static int compare_samples(const void *context, uint32_t first, uint32_t second)
{
    const Sample *samples = context;
    return COMPARE(samples[first].time, samples[second].time);
}

/* Stable, since the last of several samples at one time is the one that holds. */
static void sort_samples(Counter *counter)
{
    size_t count = counter->samples.count;
    uint32_t *order = sort_sequence(0, count, compare_samples, counter->samples.items);
    Sample *sorted = memory_allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = counter->samples.items[order[i]];
    free(order);
    free(counter->samples.items);
    counter->samples.items = sorted;
    counter->samples.capacity = count;
}

static double area_until_next(const Sample *sample)
{
    return sample->value * (double)(sample[1].time - sample->time);
}

static void index_areas(Counter *counter)
{
    double area = 0;
    counter->block_areas.count = 0;
    for (size_t i = 0; i < counter->samples.count; i++) {
        area += i ? area_until_next(&counter->samples.items[i - 1]) : 0;
        if (i % BLOCK == 0)
            ARRAY_PUSH(counter->block_areas, area);
    }
}

void counter_index(Counter *counter)
{
    sort_samples(counter);
    index_areas(counter);
    counter->block_peaks.count = 0;
    counter->peak = 0;
    for (size_t i = 0; i < counter->samples.count; i++) {
        double value = counter->samples.items[i].value;
        if (i % BLOCK == 0)
            ARRAY_PUSH(counter->block_peaks, value);
        ARRAY_LAST(counter->block_peaks) = fmax(ARRAY_LAST(counter->block_peaks), value);
        counter->peak = fmax(counter->peak, value);
    }
}

static size_t count_until(const Counter *counter, int64_t time)
{
    size_t count = 0;
    BINARY_SEARCH(count, counter->samples.count, counter->samples.items[probe].time <= time);
    return count;
}

bool counter_peak(const Counter *counter, Range range, double *peak)
{
    size_t end = count_until(counter, range.end);
    size_t at = count_until(counter, range.start);
    at -= at > 0;
    *peak = -INFINITY;
    while (at < end) {
        bool is_whole_block = at % BLOCK == 0 && at + BLOCK <= end;
        double value = is_whole_block ? counter->block_peaks.items[at / BLOCK]
                                      : counter->samples.items[at].value;
        *peak = MAX(*peak, value);
        at += is_whole_block ? BLOCK : 1;
    }
    return end > 0;
}

/* The time must not be before the first sample. */
static double area_until(const Counter *counter, int64_t time)
{
    const Sample *samples = counter->samples.items;
    size_t last = count_until(counter, time) - 1;
    double area = counter->block_areas.items[last / BLOCK];
    for (size_t i = last / BLOCK * BLOCK; i < last; i++)
        area += area_until_next(&samples[i]);
    return area + samples[last].value * (double)(time - samples[last].time);
}

bool counter_mean(const Counter *counter, Range range, double *mean)
{
    if (!counter->samples.count)
        return false;
    range.start = MAX(range.start, counter->samples.items[0].time);
    if (!range_length(range))
        return false;
    *mean = (area_until(counter, range.end) - area_until(counter, range.start)) /
            (double)range_length(range);
    return true;
}

ShortText counter_format(const Counter *counter, double value)
{
    if (fabs(value) >= 1e15)
        return format_text("%.3g", value);
    if (counter->unit == UNIT_BYTES)
        return format_bytes((int64_t)value);
    return value == floor(value) ? format_count((int64_t)value) : format_text("%.4g", value);
}
