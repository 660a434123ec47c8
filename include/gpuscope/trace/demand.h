/* What a command needs of a trace. Only that is loaded, the trace remembers it, and its accessors
 * assert it. src/README.md says what each Need guarantees. */
#ifndef GPUSCOPE_TRACE_DEMAND_H
#define GPUSCOPE_TRACE_DEMAND_H

#include <stdnoreturn.h>

#include "gpuscope/trace/event.h"

typedef enum {
    NEED_TIMELINE = 1 << 0,
    NEED_LINKS = 1 << 1,
    NEED_PAYLOADS = 1 << 2,
    NEED_RESOURCES = 1 << 3,
    NEED_CLOCK = 1 << 4,
    NEED_COUNTERS = 1 << 5,
    NEED_COMPANIONS = 1 << 6,
    NEED_ROW_COUNTS = 1 << 7,
    NEED_SURROUNDINGS = 1 << 8,
    NEED_SAMPLES = 1 << 9,
} Need;

typedef struct {
    KindSet kinds;
    unsigned needs;
} Demand;

/* An initializer for what steps, phases and the walk from work to its ranges need, plus more. */
#define LINKED_DEMAND(more_kinds, more_needs)                                                      \
    {                                                                                              \
        WORK_KINDS | SCOPE_KINDS | KINDS(KIND_API) | (more_kinds),                                 \
            NEED_LINKS | NEED_PAYLOADS | NEED_TIMELINE | NEED_CLOCK | (more_needs)                 \
    }

/* All that the browser can show. */
#define EVERY_NEED                                                                                 \
    (NEED_TIMELINE | NEED_LINKS | NEED_PAYLOADS | NEED_RESOURCES | NEED_CLOCK | NEED_COUNTERS |    \
     NEED_COMPANIONS | NEED_SURROUNDINGS | NEED_SAMPLES)

/* Both together, and whatever their needs need in turn. */
Demand demand_union(Demand first, Demand second);

static inline bool demand_covers(Demand loaded, Demand wanted)
{
    return !(wanted.kinds & ~loaded.kinds) && !(wanted.needs & ~loaded.needs);
}

/* Aborts, naming something that is wanted and was not loaded. */
noreturn void demand_fail(Demand loaded, Demand wanted);

#endif
