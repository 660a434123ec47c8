/* The count, sum and extremes of some values. A zeroed one is empty. */
#ifndef GPUSCOPE_ANALYSIS_TOTALS_H
#define GPUSCOPE_ANALYSIS_TOTALS_H

#include "gpuscope/base/arithmetic.h"

typedef struct {
    int64_t count, total, least, most;
} Totals;

static inline void totals_add(Totals *totals, int64_t value)
{
    totals->least = totals->count ? MIN(totals->least, value) : value;
    totals->most = totals->count ? MAX(totals->most, value) : value;
    totals->total = saturating_add(totals->total, value);
    totals->count++;
}

#endif
