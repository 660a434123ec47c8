/* Which events of different ranks are one collective. */
#ifndef GPUSCOPE_ANALYSIS_MEETINGS_H
#define GPUSCOPE_ANALYSIS_MEETINGS_H

#include "gpuscope/query/frameworks.h"
#include "gpuscope/query/selection.h"

/* The kinds that calls of gloo and MPI can have. They must be loaded. */
#define HOST_COLLECTIVE_KINDS (NAMED_KINDS | KINDS(KIND_OTHER))

/* A peer takes part in collectives. The first ones are the GPUs, and the processes follow. A
 * process is a peer only if it has no GPU; otherwise its collectives on the host count as its
 * GPU's. */
#define NO_PEER UINT32_MAX

typedef struct {
    uint32_t peer;
    EventId event;
    int64_t wait;     /* from its start until the last had arrived */
    int64_t new_wait; /* the part of that in which its peer was not waiting in an earlier one */
} Party;

typedef struct {
    const Party *parties; /* they last as long as the visit */
    size_t count;
    size_t last; /* the one that arrived last */
} Meeting;

/* How long the last one held the others up, on average. */
int64_t meeting_delay(const Meeting *meeting);

typedef void (*MeetingVisitor)(void *context, const Meeting *meeting);

/* Visits each collective with a selected party. False if none at all can be matched. */
bool meetings_visit(const Selection *selection, MeetingVisitor visitor, void *context);
/* A new array that says for each file how far its clock is ahead of the median one, as far as
 * collectives show. Meetings are judged without these offsets; events keep their recorded times. */
int64_t *meetings_clock_offsets(const Selection *selection);
/* From the least of them to the greatest. */
int64_t meetings_clock_spread(const Selection *selection);

#endif
