/* How durations are spread. */
#ifndef GPUSCOPE_ANALYSIS_HISTOGRAM_H
#define GPUSCOPE_ANALYSIS_HISTOGRAM_H

#include "gpuscope/base/buffer.h"
#include "gpuscope/base/units.h"

enum { HISTOGRAM_BINS = 64 * 16 };

/* Durations on a logarithmic scale. A zeroed one is empty. */
typedef struct {
    uint32_t bins[HISTOGRAM_BINS];
    int64_t count, least, most;
} Histogram;

void histogram_add(Histogram *histogram, int64_t duration);
/* "1,204 instances: 3.1 µs ▁▃█▂ ▁ 48.0 µs". */
void histogram_describe(Buffer *out, const Histogram *histogram);

#endif
