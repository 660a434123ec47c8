/* Boils a loaded rank down to its digest. */
#ifndef GPUSCOPE_ANALYSIS_DIGESTING_H
#define GPUSCOPE_ANALYSIS_DIGESTING_H

#include "gpuscope/formats/digest.h"
#include "gpuscope/recording/run.h"

#define DIGEST_DEMAND LINKED_DEMAND(ALL_KINDS, NEED_COUNTERS | NEED_SAMPLES | NEED_SURROUNDINGS)

/* Fills in all of an empty digest but its files, and what its head says about the job. The run must
 * be whole, with every kind of event. */
void digest_make(Digest *digest, const OpenRun *run, Progress *progress);

#endif
