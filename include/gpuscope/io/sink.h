/* Writes bytes to an Output in order, packing them if asked. */
#ifndef GPUSCOPE_IO_SINK_H
#define GPUSCOPE_IO_SINK_H

#include "gpuscope/base/parallel.h"
#include "gpuscope/io/codec.h"
#include "gpuscope/io/output.h"

typedef struct Sink Sink;

/* `codec` is NULL for no compression. All three are borrowed. */
Sink *sink_open(const Output *output, const Codec *codec, const Progress *progress);
/* Append to this, then call sink_drain() now and then. */
Buffer *sink_buffer(Sink *sink);
/* False once a write has failed or the work is cancelled. */
bool sink_drain(Sink *sink);
/* Writes what is left and frees the sink. */
bool sink_close(Sink *sink, Error *error);

#endif
