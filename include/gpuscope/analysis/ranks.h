/* How the ranks of a run fare beside each other. */
#ifndef GPUSCOPE_ANALYSIS_RANKS_H
#define GPUSCOPE_ANALYSIS_RANKS_H

#include "gpuscope/analysis/totals.h"
#include "gpuscope/meaning/frameworks.h"

/* Which events of different ranks are one collective. */

/* The kinds that calls of gloo and MPI can have. They must be loaded. */
#define HOST_COLLECTIVE_KINDS (NAMED_KINDS | KINDS(KIND_OTHER))

/* A peer takes part in collectives. The first ones are the GPUs, and the processes follow. A
 * process is a peer only if it has no GPU; otherwise its collectives on the host count as its
 * GPU's. */
#define NO_PEER UINT32_MAX

typedef struct {
    uint32_t peer;
    EventId event;
    int64_t wait;      /* from its start until the last had arrived */
    int64_t new_wait;  /* the part of that in which its peer was not waiting in an earlier one */
    int64_t sole_wait; /* the part in which no earlier one ran; the account counts this */
} Participant;

typedef struct {
    const Participant *participants; /* they last as long as the visit */
    size_t count;
    size_t last;      /* the one that arrived last */
    bool is_exchange; /* a send and its receive, between stages of a pipeline */
} MatchedCollective;

/* How long the last one held the others up, on average. */
int64_t collective_delay(const MatchedCollective *collective);

typedef void (*CollectiveVisitor)(void *context, const MatchedCollective *collective);

/* Visits each collective with a selected participant. False if none at all can be matched. */
bool collectives_visit(const Selection *selection, CollectiveVisitor visitor, void *context);
/* A new array that says for each file how far its clock is ahead of the median one, as far as
 * collectives show. Collectives are judged without these offsets; events keep their recorded times.
 */
int64_t *collectives_clock_offsets(const Selection *selection);
/* From the least of them to the greatest. */
int64_t collectives_clock_spread(const Selection *selection);

/* Who waits for whom at collectives. */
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
    int64_t waited;                        /* for the last to arrive */
    int64_t waited_on_gpu, waited_on_host; /* the sole waits, by where they are */
    int64_t delayed;                       /* the others, on average, when it was last */
    EventId worst;                         /* its latest arrival */
    int64_t worst_delay;
    bool is_straggler; /* see find_straggler() */
    int64_t exchanges; /* of its collectives, those between stages of a pipeline */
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

/* What collectives move, and how fast: by their kind, group size and message size. */
typedef struct {
    EventId first;
    Message message;
    int64_t count, time;
    int64_t matched, wait; /* how many could be matched with other ranks', and their waiting */
    /* Of those whose time is that of the transfer, without their waiting. */
    int64_t timed_count, transfer_time;
} Traffic;

typedef ARRAY(Traffic) Traffics;

/* The caller frees the array. */
Traffics traffic_measure(const Selection *selection);
/* What puts the events of one row together. */
Grouping traffic_grouping(void);
/* The message's size over its time, in bytes a second; 0 if that is unknown. */
double traffic_rate(const Traffic *traffic);
/* What each link carries for that, as nccl-tests counts it; 0 if it is unknown. */
double traffic_bus_rate(const Traffic *traffic);

/* The figures of a heat map: what each rank did in each step, and which ranks stand out. */
typedef enum { HEAT_WAITING, HEAT_COMPUTE, HEAT_IDLE, HEAT_MEASURE_COUNT } HeatMeasure;

/* Some steps in a row; or in a run with fewer than two, a stretch of time. */
typedef struct {
    size_t first_step, step_count;
    Range time;
} HeatColumn;

typedef struct {
    uint32_t peer; /* as in collectives.h */
    uint32_t host; /* in `hosts` */
} HeatRow;

typedef struct {
    ARRAY(HeatColumn) columns;
    ARRAY(HeatRow) rows;
    Interner hosts; /* safe to show; "" for an unknown one */
    /* Row after row, in nanoseconds a step. NAN where a rank was not recorded. */
    float *cells[HEAT_MEASURE_COUNT];
    bool has_waits; /* collectives could be matched */
} HeatMap;

/* The subset must be indexed. Whatever the result, end with heat_map_free(). */
HeatMap heat_map_measure(const Selection *selection);
void heat_map_free(HeatMap *map);

/* A rank, or a host. */
typedef struct {
    uint32_t row; /* of a host, its worst */
    size_t ranks;
    double excess;      /* over the median rank, in the mean column; of a host, summed */
    const float *cells; /* the excess in each column; of a host, the highest */
} HeatLine;

/* One measure, with the worst first. */
typedef struct {
    ARRAY(HeatLine) ranks, hosts;
    float *medians; /* for each column */
    double scale;   /* the excess that counts as hottest */
    float *storage;
} HeatOrder;

HeatOrder heat_order(const HeatMap *map, HeatMeasure measure);
void heat_order_free(HeatOrder *order);

#endif
