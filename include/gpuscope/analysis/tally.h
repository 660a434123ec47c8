/* The statistics of durations, for each group of events. */
#ifndef GPUSCOPE_ANALYSIS_TALLY_H
#define GPUSCOPE_ANALYSIS_TALLY_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

typedef struct {
    Totals totals;
    int64_t median, p90, p99, deviation;
    double squares;       /* of the distances from the mean */
    bool has_percentiles; /* those of several ranks cannot be merged */
} Durations;

/* One for each of the grouper's groups. The caller frees it. */
typedef ARRAY(Durations) Tally;

/* Digests have only kernels to tally. */
Tally tally_durations(const Selection *selection, KindSet kinds, Grouper *grouper, int jobs);
/* The same for less, with the totals alone. */
Tally tally_kernel_totals(const Selection *selection, Grouper *grouper);
/* For each group of the calls that were tallied, the time from the start of a call to the start of
 * each piece of its work, wherever that lies. The caller frees the array. */
Totals *tally_launch_delays(const Selection *selection, Grouper *grouper);

#endif
