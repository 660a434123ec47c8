/* What an event is: its kind, and the payload that filters and grouping need. */
#ifndef GPUSCOPE_TRACE_EVENT_H
#define GPUSCOPE_TRACE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "gpuscope/base/text.h"

/* An index into the columns of a Trace. */
typedef uint32_t EventId;
#define NO_EVENT UINT32_MAX

/* An interned name. Name 0 is the empty text, and stands for "none". */
typedef uint32_t NameId;

typedef enum {
    KIND_KERNEL,
    KIND_MEMCPY,
    KIND_MEMSET,
    KIND_GRAPH,
    KIND_API,
    KIND_OP,
    KIND_RANGE,
    KIND_PYTHON,
    KIND_SYNC,
    KIND_OVERHEAD,
    KIND_OTHER,
    KIND_COUNT
} Kind;

typedef unsigned KindSet;
#define KINDS(kind) (1U << (kind))
#define WORK_KINDS                                                                                 \
    (KINDS(KIND_KERNEL) | KINDS(KIND_MEMCPY) | KINDS(KIND_MEMSET) | KINDS(KIND_GRAPH))
/* The host events that say what the program was doing. */
#define SCOPE_KINDS (KINDS(KIND_OP) | KINDS(KIND_RANGE) | KINDS(KIND_PYTHON))
#define ALL_KINDS (KINDS(KIND_COUNT) - 1)

static inline bool kind_is_work(unsigned kind)
{
    return kind <= KIND_GRAPH;
}

extern const char *const kind_names[KIND_COUNT];

static inline const char *kind_name(Kind kind)
{
    return kind_names[kind];
}

typedef enum {
    PHASE_NONE,
    PHASE_DATA,
    PHASE_FORWARD,
    PHASE_BACKWARD,
    PHASE_OPTIMIZER,
    PHASE_COUNT
} Phase;

typedef enum {
    COPY_UNKNOWN,
    COPY_TO_DEVICE,
    COPY_TO_HOST,
    COPY_ON_DEVICE,
    COPY_ON_HOST,
    COPY_PEER,
    COPY_COUNT
} CopyDirection;

typedef enum {
    MEMORY_UNKNOWN,
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_ARRAY,
    MEMORY_MANAGED,
    MEMORY_COUNT
} MemoryKind;

/* "HtoD" and so on; "" if unknown. */
const char *copy_direction_name(CopyDirection direction);
/* "Pageable" and so on; "" if unknown. */
const char *memory_kind_name(MemoryKind kind);

/* What is known of an event beyond its name and time. An event holds only the number of its
 * payload, and equal payloads are stored once, so a new member costs no memory an event. It is
 * compared as bytes, and so has no padding. Payload 0 is all zeros: nothing was recorded. */
typedef struct {
    int64_t bytes;
    int64_t step; /* the number of the step that this event is, if `is_step` */
    uint32_t grid[3], block[3];
    NameId shapes;       /* input shapes as compact JSON */
    NameId types;        /* a JSON array with a string for each shape */
    NameId values;       /* one with a string for each, of operators whose cost depends on them */
    NameId strides;      /* as the shapes, but only if some are 0 */
    NameId group;        /* the process group of a collective */
    NameId collective;   /* its name in the file's words, if the file states it */
    uint32_t group_size; /* the ranks in that group; 0 if unknown */
    NameId location;     /* "file:line", from a stack stored with the event */
    NameId operation;    /* of work whose file states its operator */
    NameId scope;        /* of the same: the names around that operator, joined by "/" */
    NameId kernel;       /* of a launch that states which kernel it is of */
    uint32_t unused;
    uint32_t waiting_stream, awaited_stream;   /* of a wait for an event: the id plus one, or 0 */
    uint32_t shared_bytes;                     /* for a block of a kernel, static and dynamic */
    uint16_t registers;                        /* for a thread of a kernel */
    uint8_t direction, from_memory, to_memory; /* CopyDirection and MemoryKinds */
    uint8_t phase;                             /* where the file states one */
    bool has_bytes, is_step, has_shared_bytes, has_registers;
    uint16_t awaited_gpu; /* of a wait for a whole device: its number plus one, or 0 */
} Payload;

_Static_assert(sizeof(Payload) == 112, "a payload must have no padding");

/* The members that are names, for whoever numbers names anew. */
typedef struct {
    NameId *names[10];
} PayloadNames;

static inline PayloadNames payload_names(Payload *payload)
{
    return (PayloadNames){{&payload->shapes, &payload->types, &payload->values, &payload->strides,
                           &payload->group, &payload->collective, &payload->location,
                           &payload->operation, &payload->scope, &payload->kernel}};
}

#define STREAM_WAIT_NAME "Stream Wait Event"
#define DEVICE_WAIT_NAME "Context Sync"

/* Whether a copy is managed memory that the driver moves. */
static inline bool payload_is_migration(const Payload *payload)
{
    return payload->from_memory == MEMORY_MANAGED && payload->to_memory == MEMORY_MANAGED;
}

/* For a grid that was given in work-items, as ROCm does. */
void payload_count_grid_in_blocks(Payload *payload);
/* These leave out an amount that no GPU has. */
void payload_set_registers(Payload *payload, int64_t registers);
void payload_set_shared_bytes(Payload *payload, int64_t bytes);

/* Where an event is in its file: the file's number above, a format's own position below. */
typedef uint64_t Locator;
enum { LOCATOR_POSITION_BITS = 48, MOST_SOURCES = 1 << 16 };

static inline uint32_t locator_source(Locator locator)
{
    return (uint32_t)(locator >> LOCATOR_POSITION_BITS);
}

static inline uint64_t locator_position(Locator locator)
{
    return locator & ((UINT64_C(1) << LOCATOR_POSITION_BITS) - 1);
}

#endif
