/* Decides how much of the files to load, and in which passes. */
#ifndef GPUSCOPE_RECORDING_PASSES_H
#define GPUSCOPE_RECORDING_PASSES_H

#include "inputs.h"

#include "gpuscope/recording/recording.h"

/* Fills the recording's trace from its inputs. */
bool passes_run(Recording *recording, const LoadOptions *options, Listing *listing, Error *error);

#endif
