/* A histogram with sixteen bins for each doubling, drawn as a line of blocks. */
#include "gpuscope/analysis/totals.h"

#include <math.h>

enum { BIN_BITS = 4, BINS_PER_DOUBLING = 1 << BIN_BITS, MOST_BARS = 32 };

static size_t bin_of(int64_t duration)
{
    if (duration < BINS_PER_DOUBLING)
        return (size_t)duration;
    int doublings = 63 - __builtin_clzll((uint64_t)duration) - BIN_BITS;
    return (size_t)doublings * BINS_PER_DOUBLING + (size_t)(duration >> doublings);
}

void histogram_add(Histogram *histogram, int64_t duration)
{
    histogram->least = histogram->count++ ? MIN(histogram->least, duration) : duration;
    histogram->most = MAX(histogram->most, duration);
    histogram->bins[bin_of(duration)]++;
}

void histogram_describe(Buffer *out, const Histogram *histogram)
{
    size_t first = bin_of(histogram->least);
    size_t width = (bin_of(histogram->most) - first) / MOST_BARS + 1;
    size_t count = (bin_of(histogram->most) - first) / width + 1;
    int64_t bars[MOST_BARS] = {0};
    int64_t highest = 0;
    for (size_t bin = first; bin <= bin_of(histogram->most); bin++) {
        bars[(bin - first) / width] += histogram->bins[bin];
        highest = MAX(highest, bars[(bin - first) / width]);
    }
    buffer_printf(out, "%s: %s ", format_counted(histogram->count, "instance").text,
                  format_duration(histogram->least).text);
    for (size_t i = 0; i < count; i++)
        utf8_add(out, bars[i] ? L'▁' + (uint32_t)lround(7 * ratio(bars[i], highest)) : ' ');
    buffer_printf(out, " %s", format_duration(histogram->most).text);
}
