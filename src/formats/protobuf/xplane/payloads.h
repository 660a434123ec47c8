/* What the stats of an XPlane's GPU work and memory events say. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_XPLANE_PAYLOADS_H
#define GPUSCOPE_FORMATS_PROTOBUF_XPLANE_PAYLOADS_H

#include "plane.h"

/* The kind of an event on a GPU's stream. */
Kind xplane_work_kind(Text name, const Stats *stats);

/* Its sizes, its operator and the scope of that. */
Payload xplane_work_payload(Builder *builder, Kind kind, Text name, const Stats *stats);

/* `sign` is 1 for an allocation and -1 for a free. */
AllocationRecord xplane_allocation(Builder *builder, int sign, const Stats *stats);

#endif
