/* Where each file of a slice goes. */
#ifndef GPUSCOPE_RECORDING_SLICE_PATHS_H
#define GPUSCOPE_RECORDING_SLICE_PATHS_H

#include "gpuscope/recording/slice.h"

/* Adds the destination of every source, in order. */
void slice_destinations(const Recording *recording, const SliceOptions *options, Messages *paths);
/* The file or directory that the user will look for. */
void slice_add_target(Buffer *out, const Recording *recording, const SliceOptions *options);
/* Refuses destinations that would harm a source or each other. */
bool slice_check_destinations(const Recording *recording, const SliceOptions *options,
                              const Messages *paths, Error *error);

#endif
