/* What fixing a finding would gain. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_GAINS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_GAINS_H

#include "evidence.h"

/* Of a step, or else of the span, from 0 to 1. */
double gain_share(const Inspection *inspection, int64_t gain);
/* NULL if the trace cannot be replayed. */
Replay *inspection_replay(Inspection *inspection);

/* The gain is at most the finding's cost. */
void gain_at_most(const Inspection *inspection, Finding *finding);
/* The gain of doing without the events that a filter matches. It is held to about the finding's
 * cost, since the rest of it is another's. */
void gain_without(Inspection *inspection, Finding *finding, const char *filter);
/* The same for the events that are blamed, if they explain most of the cost. */
void gain_without_blamed(Inspection *inspection, Finding *finding, const Blamed *blamed);
/* The gain if the kernels that a filter matches took `saved` less, summed over the GPUs. False if
 * that is too little to report. */
bool gain_from_faster(Inspection *inspection, Finding *finding, const char *filter, int64_t saved);

#endif
