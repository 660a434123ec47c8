/* Writes a slice of any trace as Chrome JSON, from the events in memory. */
#ifndef GPUSCOPE_FORMATS_EXPORT_H
#define GPUSCOPE_FORMATS_EXPORT_H

#include "gpuscope/formats/format.h"

bool chrome_export(const FileSlice *slice, Error *error);
int64_t chrome_export_estimate(const FileSlice *slice);
/* Where the export's time starts, on the trace's clock; TIME_LIMIT if it is empty. */
int64_t chrome_export_zero(const FileSlice *slice);

#endif
