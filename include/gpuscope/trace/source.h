/* What is known about one file of a trace, apart from its events. */
#ifndef GPUSCOPE_TRACE_SOURCE_H
#define GPUSCOPE_TRACE_SOURCE_H

#include "gpuscope/base/units.h"
#include "gpuscope/trace/environment.h"

enum { NO_RANK = -1, MOST_RANK = 1 << 30, NO_PID = -1 };

/* Ranks of one run overlap in time, or nearly so. No job restarts as fast as this. */
#define LEAST_TIME_BETWEEN_RUNS SECOND

/* Why a recording cannot be trusted, though its file is whole. Slices store sets of these as
 * numbers, so their order is fixed. */
typedef enum {
    FAULT_REPLAYED,          /* kernels were slowed or rerun to collect counters */
    FAULT_EVENT_CAP,         /* the profiler dropped events beyond a limit */
    FAULT_GRAPHS_UNRECORDED, /* graphs were launched, and their work is missing */
    FAULT_CLOCKS_APART,      /* the host's clock and the GPU's disagree */
    FAULT_UNLAUNCHED,        /* much work has no launch */
    FAULT_KERNELS_DROPPED,   /* kernels were launched, and are missing among others */
    FAULT_LATE_START,        /* the first kernels that were launched are missing */
    FAULT_COUNT
} Fault;

typedef unsigned FaultSet;
#define FAULTS(fault) (1U << (fault))

/* What tells one recording from another. It is the same whatever part of the file is loaded. */
typedef struct {
    uint64_t checksum;   /* equal for copies of a file */
    uint64_t session;    /* the profiler's own id of the recording, hashed; or 0 */
    int64_t pid;         /* of its first process, or NO_PID */
    int64_t events;      /* about how many it has */
    int64_t operator_id; /* of its first operator, where a process counts those up; or 0 */
    Range extent;        /* about when they ran, on the file's clock */
    bool has_work;
} Fingerprint;

typedef struct {
    char *name;
    int64_t rows;
} TableCount;

typedef struct {
    char *path;
    const char *format;     /* for scripts: "nsys" */
    const char *producer;   /* for people: "Nsight Systems" */
    ShortText host, user;   /* "" if the file does not say */
    ShortText unknown_lane; /* in a file without GPU work, one that looks like a device's; or "" */
    Fingerprint fingerprint;

    int rank, world_size;    /* NO_RANK and 0 while unknown */
    int stated_rank;         /* what the file itself says, or NO_RANK */
    bool has_one_group;      /* so that every collective is among all ranks */
    bool has_guessed_rank;   /* nothing says which it is, so it was numbered by its place */
    int replica;             /* from 0, among files of one rank that were recorded at once */
    IndexArray merged_ranks; /* sorted; empty unless it is a merge of several */
    int64_t step;            /* -1 unless the whole file is one step */

    int64_t zero;  /* where time starts, on the file's clock; TIME_LIMIT while unknown */
    int64_t epoch; /* added to the file's clock it gives Unix time, if `has_epoch` */
    int64_t shift; /* added to the file's clock it gives the trace's */
    int64_t slack; /* how far rounding can make a child outlast its parent */
    Range extent;  /* of the events that the loader read, on the file's clock */
    bool has_epoch;
    bool counts_from_boot; /* files of one machine then share a clock */
    bool ids_per_process;  /* else launch ids hold for the whole rank */

    bool is_memory_only; /* its format cannot hold GPU work */
    bool is_slice;
    uint64_t origin; /* of a slice: the checksum of the recording that it was cut from */
    int64_t
        first_wait; /* of a slice: from the start of its first step's range to that of its period */
    bool is_damaged;  /* not all of the file could be read */
    bool was_partial; /* of a slice: the run that it was cut from was */
    FaultSet faults;  /* those that the file itself shows, or that a slice's source had */
    bool has_unloaded_counters;
    Environment environment;
    ARRAY(TableCount) tables;
} Source;

/* A source of which nothing is known yet. It keeps a copy of the path. */
Source source_new(const char *path);
void source_free(Source *source);

static inline bool source_is_partial(const Source *source)
{
    return source->is_damaged || source->was_partial;
}

/* The checksum of the recording that it is, or is a part of. */
static inline uint64_t source_origin(const Source *source)
{
    return source->is_slice ? source->origin : source->fingerprint.checksum;
}

static inline bool sources_are_sibling_slices(const Source *first, const Source *second)
{
    return first->is_slice && second->is_slice && first->origin && first->origin == second->origin;
}

/* "node3_4000" of "run/node3_4000.1767225601.pt.trace.json". */
Text source_worker_name(const Source *source);
/* PyTorch names a worker after its host and its pid. Absent for any other name. */
Text source_host_in_name(const Source *source);
/* Where it was recorded, by the file or its name; "" if unknown. It is not yet safe to show. */
ShortText source_host(const Source *source);
bool source_holds_rank(const Source *source, int rank);
/* Takes the rank that a file states, unless one is known already or this is no rank. */
void source_state_rank(Source *source, int64_t rank, int64_t world_size);

#endif
