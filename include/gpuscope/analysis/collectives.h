/* Who waits for whom at collectives. */
#ifndef GPUSCOPE_ANALYSIS_COLLECTIVES_H
#define GPUSCOPE_ANALYSIS_COLLECTIVES_H

#include "gpuscope/analysis/meetings.h"
#include "gpuscope/query/selection.h"

static inline size_t peer_count(const Trace *trace)
{
    return trace->gpus.count + trace->processes.count;
}

/* Whether there are several to compare. */
static inline bool trace_has_peers(const Trace *trace)
{
    return trace->gpus.count > 1 || (!trace->gpus.count && trace->rank_count > 1);
}

int peer_rank(const Trace *trace, size_t peer);
ShortText peer_label(const Trace *trace, size_t peer);
/* The same with " on node3", in a run of several hosts. */
void peer_add_label_with_host(Buffer *out, const Trace *trace, size_t peer);
/* An event on its first track, and the file that this is in. */
EventId peer_first_event(const Trace *trace, size_t peer);
const Source *peer_source(const Trace *trace, size_t peer);

/* How one peer fared at the collectives that could be matched with others'. */
typedef struct {
    int64_t collectives, times_last;
    int64_t waited;         /* for the last to arrive */
    int64_t waited_on_host; /* the part of that in which the GPU had nothing to run */
    int64_t delayed;        /* the others, on average, when it was last */
    EventId worst;          /* its latest arrival */
    int64_t worst_delay;
    bool is_straggler; /* see find_straggler() */
} Arrivals;

/* The delay that it did not merely pass on, after waiting for another. */
static inline int64_t arrivals_caused(const Arrivals *own)
{
    return MAX(own->delayed - own->waited, 0);
}

/* A new array with one for each peer; NULL if no collective can be matched. */
Arrivals *match_collectives(const Selection *selection);
/* Marks the peers that the others clearly wait for, and returns the worst; or NO_PEER. */
uint32_t find_straggler(const Selection *selection, Arrivals *arrivals);
size_t count_stragglers(const Trace *trace, const Arrivals *arrivals);
/* Adds " They also wait for r3 GPU 3 on node0.", if they do. */
void add_other_stragglers(Buffer *out, const Trace *trace, const Arrivals *arrivals,
                          uint32_t worst);
/* The time that it costs the run. One delay that holds up several groups counts once. */
int64_t straggler_cost(const Trace *trace, const Arrivals *arrivals, uint32_t straggler);

#endif
