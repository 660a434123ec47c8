/* Cuts an XPlane file. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_XPLANE_SLICE_H
#define GPUSCOPE_FORMATS_PROTOBUF_XPLANE_SLICE_H

#include "gpuscope/formats/format.h"

bool xplane_write_slice(const FileSlice *slice, Error *error);

#endif
