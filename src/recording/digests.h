/* Opens digests as one trace. */
#ifndef GPUSCOPE_RECORDING_DIGESTS_H
#define GPUSCOPE_RECORDING_DIGESTS_H

#include "gpuscope/recording/recording.h"
#include "inputs.h"

/* Loads the listing's digests. One that cannot be read or is out of date makes the run partial, and
 * in a whole folder so does one that is missing. No file stays open. */
bool digests_load(Trace *trace, Listing *listing, bool is_whole_folder, const LoadOptions *options,
                  Error *error);

#endif
