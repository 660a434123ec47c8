/* A ring of blocks that several threads fill and prepare, and one reader takes in order. */
#ifndef GPUSCOPE_IO_READ_AHEAD_H
#define GPUSCOPE_IO_READ_AHEAD_H

#include "gpuscope/io/stream.h"

#include <stdint.h>

typedef struct {
    /* Returns less than `size` only for the last block. */
    size_t (*produce)(void *context, int64_t offset, char *bytes, size_t size);
    bool is_sequential; /* blocks must be produced one at a time, in order */
    void *context;
    BlockWork work;
} AheadSource;

typedef struct ReadAhead ReadAhead;

/* The reader is one of the threads, and does any block that it would have to wait for. */
ReadAhead *read_ahead_start(AheadSource source, int threads);
void read_ahead_stop(ReadAhead *ahead);
/* Copies the next bytes, or with NULL passes them. */
size_t read_ahead_take(ReadAhead *ahead, char *bytes, size_t size);
/* As stream_slot_at(). */
int read_ahead_slot_at(const ReadAhead *ahead, int64_t offset);

#endif
