/* Reads a Chrome trace in blocks, side by side. */
#ifndef GPUSCOPE_FORMATS_JSON_BLOCK_H
#define GPUSCOPE_FORMATS_JSON_BLOCK_H

#include "loader.h"

/* Valid events with a comma between each two, none of which depends on what came before. */
typedef struct {
    Range bytes; /* from the first one's offset to the end of the last */
    size_t first_event, end_event, first_allocation;
    size_t seen, clipped_names;
    FileNotes notes;
    Dialect dialect;
} EventRun;

/* It serves block after block, and its builder keeps their names, tracks and payloads. */
typedef struct {
    Chrome chrome;
    Load load;
    Source source;
    KeyIndex keys;
    ARRAY(ReadSpan)
    events; /* one of the kind KIND_COUNT stands for the builder's next allocation */
    ARRAY(EventRun) runs;
} BlockReader;

BlockReader *block_reader_new(LoadScope scope, Demand demand);
void block_reader_free(BlockReader *reader);
/* Replaces its events and runs. */
void block_read(BlockReader *reader, Text block, int64_t offset);

/* Reads one file on many threads. Each takes a block, guesses where an event starts in it, and
 * turns runs of events into records. The scanner takes a run only if it comes to that very offset
 * itself, and reads whatever is damaged or depends on earlier events, so results are those of one
 * thread. */
typedef struct Prepared Prepared;

/* Starts the stream's reading ahead. Stop the stream before freeing the result. */
Prepared *prepared_start(Chrome *chrome, Stream *stream);
void prepared_free(Prepared *prepared);
/* As a JsonVisitor's `take_prepared`. Returns the number of events that were taken. */
size_t prepared_take(Prepared *prepared, int64_t *offset);

#endif
