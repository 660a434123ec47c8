/* What one thread makes of one block of a Chrome trace. */
#ifndef GPUSCOPE_FORMATS_JSON_BLOCK_H
#define GPUSCOPE_FORMATS_JSON_BLOCK_H

#include "loader.h"

typedef struct {
    Record record; /* of the kind KIND_COUNT, it stands for the builder's next allocation */
    size_t length; /* of its text */
} BlockEvent;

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
    ARRAY(BlockEvent) events;
    ARRAY(EventRun) runs;
} BlockReader;

BlockReader *block_reader_new(LoadScope scope, Demand demand);
void block_reader_free(BlockReader *reader);
/* Replaces its events and runs. */
void block_read(BlockReader *reader, Text block, int64_t offset);

#endif
