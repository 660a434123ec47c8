/* The few events that a digest keeps: its collectives, the first kernel of each name, and those
 * with which each track begins and ends. From them a trace gets the same GPUs, processes, extents
 * and meetings. */
#ifndef GPUSCOPE_ANALYSIS_LANDMARKS_H
#define GPUSCOPE_ANALYSIS_LANDMARKS_H

#include "gpuscope/formats/digest.h"
#include "gpuscope/query/catalog.h"

typedef struct {
    Digest *digest;
    const Trace *trace;
    int64_t *track_places, *process_places; /* one of the places of each */
} Landmarks;

/* Adds the places and the events to the digest. */
Landmarks landmarks_add(Digest *digest, const Catalog *catalog);
void landmarks_free(Landmarks *landmarks);
/* The digest's number for a name of the trace. */
int64_t landmarks_name(const Landmarks *landmarks, NameId name);
/* A time of the trace, on the clock of a place's file. */
Range landmarks_file_time(const Landmarks *landmarks, int64_t place, Range time);

#endif
