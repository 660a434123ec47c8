/* Reads the open files of a run into one trace. */
#ifndef GPUSCOPE_RECORDING_LOADING_H
#define GPUSCOPE_RECORDING_LOADING_H

#include "gpuscope/recording/recording.h"
#include "inputs.h"

/* Fills the recording's trace from its inputs, and closes those that it passes over or cannot read,
 * which it notes in the listing. */
bool loading_run(Recording *recording, const LoadOptions *options, Listing *listing, Error *error);

/* A source for the input, of which nothing has been read. */
Source loading_new_source(const Input *input);
/* What to read of a file for a window on the trace's clock, with this much more of the host before.
 */
LoadScope loading_scope(Demand demand, Range window, int64_t margin, const Source *source);
/* Moves the load's builders to the batches. */
void loading_take_builders(Batches *batches, Load *load, size_t source);

#endif
