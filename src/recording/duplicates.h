/* Files whose events are in another file of the run too. */
#ifndef GPUSCOPE_RECORDING_DUPLICATES_H
#define GPUSCOPE_RECORDING_DUPLICATES_H

#include "gpuscope/trace/trace.h"

/* Sets a flag for each source that must be passed over so that nothing counts twice, and says why
 * in a warning. Ranks must not have been assigned yet. */
void duplicates_find(const Trace *trace, bool *is_passed_over, Messages *warnings);

#endif
