/* Who waits for whom at collectives. */
#ifndef GPUSCOPE_ANALYSIS_COLLECTIVES_H
#define GPUSCOPE_ANALYSIS_COLLECTIVES_H

#include "gpuscope/analysis/meetings.h"
#include "gpuscope/query/selection.h"

static inline size_t peer_count(const Trace *trace)
{
    return trace->gpus.count + trace->processes.count;
}

int peer_rank(const Trace *trace, size_t peer);
ShortText peer_label(const Trace *trace, size_t peer);

/* How one peer fared at the collectives that could be matched with others'. */
typedef struct {
    int64_t collectives, times_last;
    int64_t waited;         /* for the last to arrive */
    int64_t waited_on_host; /* the part of that in which the GPU had nothing to run */
    int64_t delayed;        /* the others, on average, when it was last */
    EventId worst;          /* its latest arrival */
    int64_t worst_delay;
} Arrivals;

/* A new array with one for each peer; NULL if no collective can be matched. */
Arrivals *match_collectives(const Selection *selection);
/* The peer that the others clearly wait for, or NO_PEER. */
uint32_t find_straggler(const Selection *selection, const Arrivals *arrivals);

#endif
