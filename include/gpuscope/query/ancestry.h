/* The one walk up the links: from GPU work to its launch, and on to the events around that.
 * Operators, ranges, phases, source lines and `shape:` all use it. Answers are remembered, so
 * asking about every event takes linear time at any depth of nesting. */
#ifndef GPUSCOPE_QUERY_ANCESTRY_H
#define GPUSCOPE_QUERY_ANCESTRY_H

#include "gpuscope/query/catalog.h"

typedef bool (*AncestorTest)(const void *context, EventId event);

/* Set the first five fields and zero the rest. One thread at a time. */
typedef struct {
    const Catalog *catalog;
    AncestorTest is_wanted;
    const void *context;
    bool crosses_threads; /* from an autograd thread to the main thread that waits for it */
    bool prefers_outermost;
    uint32_t *answers;
    IndexArray path;
} Ancestry;

/* The wanted ancestor of the event, which is never the event itself; or NO_EVENT. */
EventId ancestry_find(Ancestry *ancestry, EventId event);
void ancestry_free(Ancestry *ancestry);

/* One step up, across threads. */
EventId ancestry_parent(const Catalog *catalog, EventId event);

/* An Ancestry that finds the nearest event of a kind on the launching thread. */
Ancestry ancestry_of_kind(const Catalog *catalog, Kind kind);
/* One that finds the outermost event that stands for a phase, across threads. */
Ancestry ancestry_of_phase(const Catalog *catalog);
/* The nearest operator that has input shapes, for a few events; it remembers nothing. */
EventId ancestry_shaped_operator(const Trace *trace, EventId event);

#endif
