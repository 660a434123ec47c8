/* Findings of a run that came from digests, in which each rank was judged alone. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_DIGESTED_H
#define GPUSCOPE_ANALYSIS_FINDINGS_DIGESTED_H

#include "inspection.h"

/* Said by a rank that is judged alone, and no longer true among the others. */
#define MAY_BE_WAITING " It may be waiting for other ranks; open them together to see."

/* Fills in a finding, which has its name, from the rank on which it costs most. False if none has
 * it. */
bool digested_take_finding(const Inspection *inspection, Finding *finding);
/* The costliest of the slow rank's own findings that would make its host late; or NULL. */
const DigestedFinding *digested_cause_of_slowness(const Inspection *inspection);

#endif
