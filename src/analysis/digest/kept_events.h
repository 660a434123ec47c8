/* The few events that a digest keeps: its collectives, the first kernel of each name, and those
 * with which each track begins and ends. From them a trace gets the same GPUs, processes, extents
 * and collectives. */
#ifndef GPUSCOPE_ANALYSIS_DIGEST_KEPT_EVENTS_H
#define GPUSCOPE_ANALYSIS_DIGEST_KEPT_EVENTS_H

#include "gpuscope/formats/digest.h"
#include "gpuscope/meaning/catalog.h"

typedef struct {
    Digest *digest;
    const Trace *trace;
    int64_t *track_places, *process_places; /* one of the places of each */
} KeptEvents;

/* Adds the places and the events to the digest. */
KeptEvents kept_events_add(Digest *digest, const Catalog *catalog);
void kept_events_free(KeptEvents *kept);
/* The digest's number for a name of the trace. */
int64_t kept_events_name(const KeptEvents *kept, NameId name);
/* A time of the trace, on the clock of a place's file. */
Range kept_events_file_time(const KeptEvents *kept, int64_t place, Range time);

#endif
