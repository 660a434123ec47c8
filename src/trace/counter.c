/* Searches a counter's samples. */
#include "gpuscope/trace/counter.h"

#include <math.h>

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
    memory_free(order);
    memory_free(counter->samples.items);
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

size_t counter_peak_place(const Counter *counter, Range range)
{
    size_t end = count_until(counter, range.end);
    size_t at = count_until(counter, range.start);
    size_t best = SIZE_MAX;
    double peak = -INFINITY;
    for (at -= at > 0; at < end;) {
        bool is_whole_block = at % BLOCK == 0 && at + BLOCK <= end;
        double value = is_whole_block ? counter->block_peaks.items[at / BLOCK]
                                      : counter->samples.items[at].value;
        if (value > peak || best == SIZE_MAX) {
            peak = value;
            best = at;
        }
        at += is_whole_block ? BLOCK : 1;
    }
    while (best != SIZE_MAX && counter->samples.items[best].value < peak)
        best++;
    return best;
}

bool counter_peak(const Counter *counter, Range range, double *peak)
{
    size_t place = counter_peak_place(counter, range);
    *peak = place == SIZE_MAX ? -INFINITY : counter->samples.items[place].value;
    return place != SIZE_MAX;
}

void counter_free(Counter *counter)
{
    ARRAY_FREE(counter->samples);
    ARRAY_FREE(counter->block_peaks);
    ARRAY_FREE(counter->block_areas);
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

/* The first row with a part of the name decides. Nsight's clocks are in Hz, whatever they say. */
static const struct {
    const char *parts; /* separated by | */
    const char *unit;
    double factor;
} units[] = {
    {"Clock Frequency", " MHz", 1e-6},
    {"(MHz)|CPU Frequency| sclk| mclk", " MHz", 1},
    {"[Avg", "", 1},
    {"%]|(%)|GR Active|SM Active|SM Issue|Tensor Active|Warps In Flight|Warps in Active| "
     "Throughput|"
     "NVLink RX|NVLink TX|GPU Busy|ALUBusy|CacheHit|VCN Activity",
     "%", 1},
    {"power (W)|GPU Power", " W", 1},
    {"temperature (C)|GPU Temperature", " °C", 1},
    {"Memory Usage|CPU Peak Memory", " MB", 1},
    {"CPU Kernel Time|CPU User Time", " s", 1},
};

static ShortText format_figure(double value, const char *unit)
{
    return value == floor(value) || fabs(value) >= 1000
               ? format_text("%s%s", format_count(llround(value)).text, unit)
               : format_text("%.4g%s", value, unit);
}

ShortText counter_format(const Trace *trace, const Counter *counter, double value)
{
    Text name = text_of(trace_text(trace, counter->name));
    if (fabs(value) >= 1e15)
        return format_text("%.3g", value);
    if (counter->unit == UNIT_BYTES || text_find(name, " BYTES "))
        return format_bytes((int64_t)value);
    Text part;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (Text rest = text_of(units[i].parts); text_split(&rest, "|", &part);)
            if (memmem(name.bytes, name.length, part.bytes, part.length))
                return format_figure(value * units[i].factor, units[i].unit);
    return format_figure(value, "");
}
