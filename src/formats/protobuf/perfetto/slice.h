/* Cuts a Perfetto file. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_SLICE_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_SLICE_H

#include "gpuscope/formats/format.h"

bool perfetto_write_slice(const FileSlice *slice, Error *error);

#endif
