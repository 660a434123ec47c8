/* The statistics of durations, for each group of events. */
#ifndef GPUSCOPE_ANALYSIS_TALLY_H
#define GPUSCOPE_ANALYSIS_TALLY_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

typedef struct {
    Totals totals;
    int64_t median, p90, p99, deviation;
} Durations;

/* One for each of the grouper's groups. The caller frees it. */
typedef ARRAY(Durations) Tally;

Tally tally_durations(const Selection *selection, KindSet kinds, Grouper *grouper, int jobs);
/* For each group of the calls that were tallied, the time from the start of a call to the start of
 * each piece of its work, wherever that lies. The caller frees the array. */
Totals *tally_launch_delays(const Selection *selection, Grouper *grouper);

#endif
