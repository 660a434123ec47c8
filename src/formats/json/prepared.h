/* Reads one file on many threads. Each takes a block, guesses where an event starts in it, and
 * turns runs of events into records. The scanner takes a run only if it comes to that very offset
 * itself, and reads whatever is damaged or depends on earlier events, so results are those of one
 * thread. */
#ifndef GPUSCOPE_FORMATS_JSON_PREPARED_H
#define GPUSCOPE_FORMATS_JSON_PREPARED_H

#include "loader.h"

#include "gpuscope/io/stream.h"

typedef struct Prepared Prepared;

/* Starts the stream's reading ahead. Stop the stream before freeing the result. */
Prepared *prepared_start(Chrome *chrome, Stream *stream);
void prepared_free(Prepared *prepared);
/* As a JsonVisitor's `take_prepared`. Returns the number of events that were taken. */
size_t prepared_take(Prepared *prepared, int64_t *offset);

#endif
