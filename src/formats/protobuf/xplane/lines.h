/* What the events of each plane and line of an XPlane file are. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_XPLANE_LINES_H
#define GPUSCOPE_FORMATS_PROTOBUF_XPLANE_LINES_H

#include "../../collector.h"
#include "plane.h"

typedef struct {
    Collector collector;
    Window window;

    int64_t event_bytes;
    int64_t damage; /* the first offset that could not be read, or -1 */
    size_t unnamed; /* events whose type is not in the table */
} SpaceLoader;

/* Adds the events of a host's or a device's plane, and passes over any other. */
void lines_read(SpaceLoader *loader, const Plane *plane);

#endif
