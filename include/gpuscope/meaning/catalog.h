/* What a trace means, as far as that is worked out once. */
#ifndef GPUSCOPE_MEANING_CATALOG_H
#define GPUSCOPE_MEANING_CATALOG_H

#include "gpuscope/base/bitset.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/meaning/steps.h"

/* Whether a recording shows what really happened, and what to say if it does not. */
typedef struct {
    FaultSet faults;
    int64_t unlaunched_count, unlaunched_time;
    double unlaunched_share; /* of the summed GPU time, from 0 to 1 */
    int64_t missing_until;   /* the last launch that FAULT_LATE_START concerns; else -TIME_LIMIT */
} Trust;

/* With any of these, gaps are holes in the recording and times are not the program's own, so
 * nothing is concluded from them. Work without a launch leaves the rest sound. */
#define BLINDING_FAULTS ((FAULTS(FAULT_UNLAUNCHED) - 1) | FAULTS(FAULT_KERNELS_DROPPED))

/* Without links, work and calls loaded, it knows only what the files state. */
Trust trust_examine(const Trace *trace);

/* A few words for a title. */
const char *fault_label(Fault fault);
/* Adds a clause that says what is wrong. */
void trust_add_fault(Buffer *out, const Trust *trust, Fault fault);
/* Adds a warning for each fault, with what to do about it. */
void trust_warn(const Trust *trust, Messages *warnings);

/* What the events of a trace mean: their classes, phases and steps, and which threads run the
 * backward pass for another. Built once per trace and then only read. */
typedef enum { CLASS_COMPUTE, CLASS_COMM, CLASS_MEMORY, CLASS_COUNT } WorkClass;

typedef struct {
    const char *comm_pattern, *step_pattern; /* NULL for the defaults */
} CatalogOptions;

typedef struct {
    const Trace *trace;
    uint64_t *comm_names, *autograd_names; /* bitsets */
    uint8_t *name_phases;
    uint64_t *redispatched; /* a bit for each operator that has another run in its place; or NULL */
    uint32_t *main_threads; /* for each process, a track or NO_TRACK */
    uint64_t *autograd_threads; /* a bit for each track */
    NumberMap label_places;     /* of each kernel's name, in `labels` */
    Messages labels;
    Steps steps;
    Trust trust;
    struct KernelSorter *sorter;      /* see families.h */
    _Atomic(struct Layers *) *layers; /* see layers.h */
    _Atomic(struct Roles *) *roles;   /* see roles.h */
    unsigned cached_contents;         /* see catalog_contents(); 0 unless it came from the cache */
    const struct Rebatching *rebatching; /* borrowed; NULL unless another batch is predicted */
} Catalog;

/* It holds as much as the trace was loaded for. Whatever the result, end with catalog_free(). */
bool catalog_build(Catalog *catalog, const Trace *trace, CatalogOptions options, Error *error);
void catalog_free(Catalog *catalog);
/* They are slow to find, so the timeline shows them only after this. */
void catalog_find_layers_and_roles(const Catalog *catalog);

void catalog_archive(Archive *archive, Catalog *catalog, const Trace *trace);
/* Only the layers and roles, as far as they have been found. */
void catalog_archive_found(Archive *archive, const Catalog *catalog);

/* Only of GPU work. */
static inline WorkClass catalog_class(const Catalog *catalog, EventId event)
{
    Kind kind = event_kind(catalog->trace, event);
    if (kind == KIND_MEMCPY || kind == KIND_MEMSET)
        return CLASS_MEMORY;
    return bitset_has(catalog->comm_names, catalog->trace->events.name[event]) ? CLASS_COMM
                                                                               : CLASS_COMPUTE;
}

/* Whether the recording has a fault that forbids conclusions. */
static inline bool catalog_is_blind(const Catalog *catalog)
{
    return catalog->trust.faults & BLINDING_FAULTS;
}

/* What people see of a kernel's name, which is the same everywhere; NULL for any other name. */
const char *catalog_kernel_label(const Catalog *catalog, NameId name);

const char *class_name(WorkClass work_class);
const char *phase_name(Phase phase);

/* The phase that this event itself stands for. */
Phase catalog_phase(const Catalog *catalog, EventId event);

/* Whether it is one of autograd's operators, or is outermost on one of its threads. What lies in
 * such an event is the backward pass, unless a range says otherwise. */
bool catalog_starts_backward(const Catalog *catalog, EventId event);

static inline bool catalog_is_autograd_thread(const Catalog *catalog, const Track *track)
{
    return bitset_has(catalog->autograd_threads, (size_t)(track - catalog->trace->tracks.items));
}

static inline bool catalog_has_autograd_threads(const Catalog *catalog)
{
    size_t tracks = catalog->trace->tracks.count;
    return bitset_next(catalog->autograd_threads, 0, tracks) < tracks;
}

/* The track of the thread that a process does its main work on, or NO_TRACK. */
static inline uint32_t catalog_main_thread(const Catalog *catalog, uint32_t process)
{
    trace_require_needs(catalog->trace, NEED_LINKS);
    return catalog->main_threads[process];
}

static inline const Steps *catalog_steps(const Catalog *catalog)
{
    trace_require(catalog->trace, (Demand)LINKED_DEMAND(0, 0));
    return &catalog->steps;
}

/* What a recording has in it, by which views and keys are offered. */

/* A KindSet, with these further bits. */
typedef unsigned ContentSet;

enum {
    HAS_STEPS = 1 << KIND_COUNT,
    HAS_LAUNCHES = HAS_STEPS << 1, /* GPU work together with the calls that launched it */
    HAS_COMMUNICATION = HAS_STEPS << 2,
    HAS_PHASES = HAS_STEPS << 3,
    HAS_MEMORY = HAS_STEPS << 4,
    HAS_SHAPES = HAS_STEPS << 5,
    HAS_STATED_OPERATORS = HAS_STEPS << 6, /* work that names its operator, as XLA's does */
    HAS_STATED_LINES = HAS_STEPS << 7,
    HAS_SAMPLES = HAS_STEPS << 8,
    HAS_MODULES = HAS_STEPS << 9,
    HAS_STAGES = HAS_STEPS << 10,
    HAS_NETWORK = HAS_STEPS << 11,    /* kernels of a neural network */
    HAS_OWN_RANGES = HAS_STEPS << 12, /* that are neither steps nor phases */
};

/* It looks at names and payloads, not at events. The trace must have its payloads and links. */
ContentSet catalog_contents(const Catalog *catalog);

#endif
