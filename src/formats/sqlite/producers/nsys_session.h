/* What an Nsight Systems export says about its session: processes, GPUs, NVTX domains, the rank. */
#ifndef GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_SESSION_H
#define GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_SESSION_H

#include "../rows.h"
#include "cupti.h"

/* The eventType of a row of NVTX_EVENTS. Macros, so that SQL_NUMBER() can put them into queries. */
#define NVTX_CATEGORY_NAME 33
#define NVTX_MARK 34
#define NVTX_THREAD_NAME 39
#define NVTX_PUSH_POP_RANGE 59
#define NVTX_START_END_RANGE 60
#define NVTXT_PUSH_POP_RANGE 70
#define NVTXT_START_END_RANGE 71
#define NVTX_DOMAIN_CREATE 75
#define NVTX_DOMAIN_DESTROY 76

static inline bool nvtx_is_range(int64_t type)
{
    return type == NVTX_PUSH_POP_RANGE || type == NVTX_START_END_RANGE ||
           type == NVTXT_PUSH_POP_RANGE || type == NVTXT_START_END_RANGE;
}

/* A call of cudaEventRecord. */
typedef struct {
    int64_t key; /* of its process and event */
    int64_t correlation, stream;
} EventRecord;

typedef struct {
    NumberMap physical_gpus;  /* by process and CUDA ordinal */
    NumberMap ordinal_gpus;   /* by CUDA ordinal alone, where that is all there is */
    NumberMap domain_numbers; /* by process and domain id, into `domains` */
    Interner domains;
    NumberMap call_threads, call_starts; /* behind allocations, by process and correlation */
    NumberArray waits;                   /* for session_wait_type() */
    NumberMap metric_numbers;            /* by session_metric_key(), into `metric_names` */
    Interner metric_names;
    ARRAY(EventRecord) records;            /* by key, then correlation */
    NumberMap communicator_sizes;          /* by handle, where all ranks agree */
    FoundRows samples[STACK_SERIES_COUNT]; /* by their ids, which are their keys */
    int64_t last_nvtx_time;                /* where ranges that were never closed end */
} NsysSession;

/* Also fills in the load's source, and gives it a builder of labels. */
void session_read(NsysSession *session, Load *load, const Database *database);
void session_free(NsysSession *session);

/* A global id holds the thread in its low bits, and the process in as many bits above those. */
enum { GLOBAL_ID_BITS = 24, GLOBAL_ID_MASK = (1 << GLOBAL_ID_BITS) - 1 };

static inline int64_t global_pid(int64_t id)
{
    return id >> GLOBAL_ID_BITS & GLOBAL_ID_MASK;
}

static inline int64_t global_thread(int64_t id)
{
    return id & GLOBAL_ID_MASK;
}

/* The key of a process's ordinal, domain or correlation. */
static inline int64_t session_key(int64_t pid, int64_t number)
{
    return (int64_t)((uint64_t)number << GLOBAL_ID_BITS | ((uint64_t)pid & GLOBAL_ID_MASK));
}

/* A metric's id means something else for each type, which is a GPU and its set of metrics. */
static inline int64_t session_metric_key(int64_t type, int64_t metric)
{
    return (int64_t)(hash_mix(hash_mix(0, (uint64_t)type), (uint64_t)metric) >> 1);
}

int64_t session_gpu(const NsysSession *session, int64_t pid, int64_t ordinal);
/* The type of a wait that states none, from its call; or 0. */
int64_t session_wait_type(const NsysSession *session, int64_t pid, int64_t correlation);
/* The last record of an event before the call with this correlation. */
CuptiAwaited session_event(const NsysSession *session, int64_t pid, int64_t event,
                           int64_t correlation);
/* Absent for the default domain. */
Text session_domain(const NsysSession *session, int64_t pid, int64_t domain);

#endif
