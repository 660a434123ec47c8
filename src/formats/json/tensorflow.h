/* The lanes, tensors and allocators of TensorFlow's and JAX's traces. */
#ifndef GPUSCOPE_FORMATS_JSON_TENSORFLOW_H
#define GPUSCOPE_FORMATS_JSON_TENSORFLOW_H

#include "loader.h"

void tensorflow_read_hints(Chrome *chrome, const JsonEvent *event, Record *record,
                           Payload *payload);
void tensorflow_read_tensor(Chrome *chrome, const JsonEvent *event);
void tensorflow_read_memory(Chrome *chrome, Text allocator, int64_t time, int64_t total);
/* False if the track is none of TensorFlow's or JAX's. */
bool tensorflow_find_lane(Chrome *chrome, const TrackKey *key, Destination *lane);
/* Gives the records of those lanes their kinds, while they are still on their provisional tracks.
 */
void tensorflow_settle(Chrome *chrome, const Destination *lanes);

#endif
