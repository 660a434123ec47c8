/* Feeds one builder with the events of a file, and takes its fingerprint on the way. */
#ifndef GPUSCOPE_FORMATS_COLLECTOR_H
#define GPUSCOPE_FORMATS_COLLECTOR_H

#include "gpuscope/formats/format.h"

typedef struct {
    Load *load;
    Builder *builder;
    Fingerprint fingerprint;
    bool is_piece;
    ARRAY(uint64_t) hashes; /* of a piece's events, since the checksum takes them in order */
} Collector;

Collector collector_start(Load *load);

/* For a piece of the file that another thread reads, with a builder of its own. Pieces are merged
 * in the order of the file, which frees them. */
Collector collector_start_piece(const Collector *whole);
void collector_merge(Collector *whole, Collector *piece);

/* Notes an event, wanted or not. True if it is, so that the rest of it is worth reading. */
bool collector_note(Collector *collector, Kind kind, Range time);

/* Notes that the file cannot be read from this byte on. */
void collector_stop_at(Collector *collector, int64_t offset);

/* Gives the source its fingerprint and its time zero. */
void collector_finish(Collector *collector);

#endif
