/* What is allocated, and by whom. */
#ifndef GPUSCOPE_ANALYSIS_MEMORY_H
#define GPUSCOPE_ANALYSIS_MEMORY_H

#include "gpuscope/meaning/batch.h"
#include "gpuscope/meaning/roles.h"
#include "gpuscope/query/field.h"
#include "gpuscope/query/selection.h"

/* How high the use of memory peaks, and which operators allocate it. */

/* All in bytes, but for the count of allocations. */
typedef struct {
    int64_t allocations, allocated, freed, net;
} Turnover;

typedef struct {
    uint32_t pool; /* of the trace */
    Turnover turnover;
    const Allocation *peak; /* the first after which the most was in use */
    int64_t peak_reserved;  /* 0 if unknown */
} PoolUse;

/* What the operators of one name allocate in one pool, and how much of that is freed, by whomever.
 * Where the file has no addresses, a free counts for the operator that made it. */
typedef struct {
    uint32_t pool_use;
    EventId first; /* NO_EVENT for what happens outside operators */
    NameId line;   /* in place of an operator, where the file states the line of each allocation */
    bool is_from_before; /* it stands for frees of what was allocated before the selection */
    Turnover turnover;
} OwnerUse;

typedef struct {
    ARRAY(PoolUse) pools;
    ARRAY(OwnerUse) owners;
} MemoryUse;

MemoryUse allocations_measure(const Selection *selection);
void memory_use_free(MemoryUse *use);

/* The nearest operator; failing that the innermost event, unless that is a Python frame. */
Ancestry allocation_owners(const Catalog *catalog);
EventId allocation_owner(Ancestry *owners, const Allocation *allocation);

/* Which allocations are live at a moment, by where they were made. */

/* The live allocations of one origin, operator and role. */
typedef struct {
    const char *origin; /* NULL if it is unknown; it lasts as long as the reader */
    EventId owner;      /* NO_EVENT outside operators */
    const Allocation *largest;
    int64_t bytes, count;
    Role role;
} Holding;

typedef ARRAY(Holding) Holdings;

/* What was allocated in the pool of `last` from the time `since` on, and is not yet freed after
 * `last`. An allocation without an address is left out. The caller frees the array. */
Holdings holdings_at(FieldReader *reader, const Allocation *last, int64_t since, bool by_role);

/* What was asked for when a device ran out of memory, and what held the rest. */

/* Adds a few sentences for each of the first shortages that the selection has. */
void shortages_describe(Messages *out, const Selection *selection);
/* Adds what to shrink, and what that frees, if the GPU is nearly full at this peak or ran out. */
void pressure_describe(Messages *out, const Catalog *catalog, const Allocation *peak);

/* Memory at another batch size. A factor is the new batch over the recorded one. */
typedef struct {
    const Trace *trace;
    uint64_t *grows; /* a bit for each allocation and free */
    double reserve;  /* what the allocator holds, over what is allocated */
    bool has_growth;
} BatchMemory;

BatchMemory batch_memory_start(const Catalog *catalog, const BatchShapes *shapes);
void batch_memory_free(BatchMemory *memory);
/* Of the fullest GPU; 0 if none has allocations. */
int64_t batch_memory_peak(const BatchMemory *memory, double factor);
/* Sets the sizes and totals in a copy of the trace's allocations. */
void batch_memory_apply(const BatchMemory *memory, double factor, Allocation *allocations);
/* The memory that a GPU must have for such a peak. */
int64_t batch_memory_need(const BatchMemory *memory, int64_t peak);
/* The memory of the trace's smallest GPU; 0 if unknown. */
int64_t memory_capacity(const Trace *trace);

#endif
