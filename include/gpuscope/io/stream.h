/* Reads an open file's bytes in order, unpacking them if they are compressed. */
#ifndef GPUSCOPE_IO_STREAM_H
#define GPUSCOPE_IO_STREAM_H

#include "gpuscope/base/error.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/io/codec.h"

typedef struct Checkpoint Checkpoint;

/* What a stream reads. The descriptor is borrowed. */
typedef struct {
    int descriptor;
    int64_t size;                    /* of the file, packed */
    const Codec *codec;              /* NULL if it is not compressed */
    ARRAY(Checkpoint *) checkpoints; /* places in compressed data from which reading can start */
} Contents;

void contents_forget_checkpoints(Contents *contents);

typedef struct Stream Stream;

/* Starts at `offset` of the unpacked bytes, which in a compressed file is quick only once it has
 * checkpoints. */
Stream *stream_open(const Contents *contents, int64_t offset, Progress *progress);
/* Starts at the beginning, for reading through. It adds checkpoints if `remembers`. */
Stream *stream_open_whole(Contents *contents, bool remembers, Progress *progress);

enum { MOST_BLOCK_SLOTS = 48, BLOCK_PADDING = 32 };

/* What is done to each block before the reader comes to it, on any thread. The block is followed
 * by BLOCK_PADDING zeros. Its slot, a number below MOST_BLOCK_SLOTS, is its own until the reader
 * has left it. */
typedef struct {
    void (*prepare)(void *context, size_t slot, Text block, int64_t offset);
    void *context;
} BlockWork;

/* Has a fresh stream read, unpacked and prepared ahead on this many threads. */
void stream_read_ahead(Stream *stream, int jobs, BlockWork work);
/* The slot of the block that the reader is in, if that holds the offset; else -1. */
int stream_slot_at(const Stream *stream, int64_t offset);
/* Passes bytes, in a stream that reads ahead. */
void stream_skip(Stream *stream, size_t size);
/* Ends any reading ahead. Call it before asking how a whole stream ended. */
void stream_stop(Stream *stream);
void stream_close(Stream *stream);

/* Returns less than `size` only at the end, which an error or cancelling also brings. */
size_t stream_read(Stream *stream, char *bytes, size_t size);
/* After the end: false if reading failed or was cancelled. */
bool stream_check(const Stream *stream, Error *error);
/* After the end: whether the compressed data stopped short or was damaged. */
bool stream_is_cut(const Stream *stream);
/* After the end: whether it was damaged, so that what was read may be wrong. */
bool stream_is_damaged(const Stream *stream);
/* After the end: whether bytes that are not compressed data followed it. */
bool stream_has_trailing_bytes(const Stream *stream);
/* How much of the file has been read, from 0 to 1. */
double stream_fraction(const Stream *stream);

#endif
