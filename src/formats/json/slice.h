/* Slices of a Chrome trace in its own dialect. */
#ifndef GPUSCOPE_FORMATS_JSON_SLICE_H
#define GPUSCOPE_FORMATS_JSON_SLICE_H

#include "loader.h"

bool chrome_write_slice(const FileSlice *slice, Error *error);
int64_t chrome_estimate_slice(const FileSlice *slice);

#endif
