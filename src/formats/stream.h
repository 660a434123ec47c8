/* Reads an input's bytes, unpacking them if they are gzipped; and writes bytes, packing them if
 * asked. */
#ifndef GPUSCOPE_FORMATS_STREAM_H
#define GPUSCOPE_FORMATS_STREAM_H

#include "format.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Stream Stream;

/* Starts at `offset` of the unpacked bytes. In a gzip file that is quick once it has been read
 * through. */
Stream *stream_open(const Input *input, int64_t offset, Progress *progress);
/* Starts at the beginning, for reading through: remembers checkpoints in the input if `remembers`,
 * and with more than one job reads on a thread of its own. */
Stream *stream_open_whole(Input *input, bool remembers, int jobs, Progress *progress);
/* Ends any reading ahead. Call it before asking how a whole stream ended. */
void stream_stop(Stream *stream);
void stream_close(Stream *stream);

/* Returns less than `size` only at the end, which an error or cancelling also brings. */
size_t stream_read(Stream *stream, char *bytes, size_t size);
/* After the end: false if reading failed or was cancelled. */
bool stream_check(const Stream *stream, Error *error);
/* After the end: whether the compressed data stopped short or was damaged. */
bool stream_is_cut(const Stream *stream);
/* After the end: whether bytes that are not compressed data followed it. */
bool stream_has_trailing_bytes(const Stream *stream);
/* How much of the file has been read, from 0 to 1. */
double stream_fraction(const Stream *stream);
void stream_forget_checkpoints(Input *input);

typedef struct Sink Sink;

/* Writes to the cut's output. */
Sink *sink_open(const Cut *cut);
/* Append to this, then call sink_drain() now and then. */
Buffer *sink_buffer(Sink *sink);
/* False once a write has failed or the cut is cancelled. */
bool sink_drain(Sink *sink);
/* Writes what is left and frees the sink. */
bool sink_close(Sink *sink, Error *error);

/* The size that a SQLite header gives its database; 0 if it gives none. */
int64_t database_stated_size(const unsigned char *header);

#endif
