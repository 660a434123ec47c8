/* Files that a profiler writes side by side for one recording, told by their names. */
#ifndef GPUSCOPE_RECORDING_SIBLINGS_H
#define GPUSCOPE_RECORDING_SIBLINGS_H

#include "inputs.h"

/* Joins the tables of one run into one input, and passes over a recording that is there in a
 * better format too. */
bool siblings_sift(Listing *listing, Progress *progress, Error *error);

#endif
