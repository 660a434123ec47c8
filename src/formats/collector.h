/* Feeds one builder with the events of a file, and takes its fingerprint on the way. */
#ifndef GPUSCOPE_FORMATS_COLLECTOR_H
#define GPUSCOPE_FORMATS_COLLECTOR_H

#include "gpuscope/formats/format.h"

typedef struct {
    Load *load;
    Builder *builder;
    Fingerprint fingerprint;
} Collector;

Collector collector_start(Load *load);

/* Notes an event, wanted or not. True if it is, so that the rest of it is worth reading. */
bool collector_note(Collector *collector, Kind kind, Range time);

/* Notes that the file cannot be read from this byte on. */
void collector_stop_at(Collector *collector, int64_t offset);

/* Gives the source its fingerprint and its time zero. */
void collector_finish(Collector *collector);

#endif
