/* The state shared by the steps of trace_assemble(), in the order they run. */
#ifndef GPUSCOPE_TRACE_ASSEMBLY_H
#define GPUSCOPE_TRACE_ASSEMBLY_H

#include "gpuscope/trace/builder.h"

typedef struct {
    Range extent;
    KindSet kinds;
    uint32_t count;
} TrackSurvey;

/* How one builder's numbers translate into the trace's. */
typedef struct {
    NameId *names;
    uint32_t *payloads;
    uint32_t *tracks;     /* NO_TRACK for one on which no builder has events */
    TrackSurvey *surveys; /* for each of its tracks */
    uint16_t *name_kinds; /* a KindSet for each of its names */
    size_t kind_counts[KIND_COUNT];
    uint32_t *counts; /* the events on each of its tracks, and later where the next one goes */
} Translation;

typedef struct {
    Trace *trace;
    Batch *batches;
    Translation *translations;
    size_t batch_count;
    int jobs;
    bool wants_links;
    uint32_t *correlations; /* one for each event while links are wanted, else NULL */
} Assembly;

/* The rank of a track or counter with this `member`. */
static inline int member_rank(const Source *source, int64_t member)
{
    return member ? (int)member - 1 : source->rank;
}

/* Makes the trace's processes, GPUs and tracks, and gives each track its range of events. */
bool assemble_tracks(Assembly *assembly, Error *error);
/* Sorts each track, packs it into rows, and links host events to their parents. */
void assemble_rows(Assembly *assembly);
/* Links GPU work to the calls that launched it. */
void assemble_launches(Assembly *assembly);
/* Turns the sequence numbers in the events' contexts into links. */
void assemble_backward(Trace *trace);
/* Finds the time between each GPU's captures. */
void assemble_pauses(Trace *trace);
/* Brings over allocations, counters, entries and companions. */
void assemble_extras(Assembly *assembly);
/* Brings over the samples of threads. */
void assemble_samples(Assembly *assembly);

#endif
