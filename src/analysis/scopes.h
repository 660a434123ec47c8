/* The operators or ranges of a selection, each with the GPU work launched inside it on its own
 * thread.
 *
 * A scope counts if it is selected or launched selected work. If the selection has no GPU work at
 * all, as when a filter names an operator, everything that selected scopes launched is taken. */
#ifndef GPUSCOPE_ANALYSIS_SCOPES_H
#define GPUSCOPE_ANALYSIS_SCOPES_H

#include "gpuscope/query/ancestry.h"
#include "gpuscope/query/selection.h"

#define NO_SCOPE UINT32_MAX

typedef struct {
    EventId event;
    uint32_t parent; /* an earlier scope of the same kind, or NO_SCOPE */
    int64_t gpu, self_gpu;
    int64_t missed_gpu; /* the part of `gpu` found by time, which its parents find for themselves */
    Range projected;    /* from its first work's start to its last one's end */
    bool counts;
} Scope;

typedef struct {
    ARRAY(Scope) list;
    uint32_t *numbers; /* for each event, its scope plus one */
    Ancestry ancestry;
    Subset everything;
    Selection work; /* what the GPU work was taken from */
    IndexArray chain;
} Scopes;

/* The scopes must not move afterwards. */
void scopes_collect(Scopes *scopes, const Selection *selection, Kind kind);
void scopes_free(Scopes *scopes);

/* The innermost scope around an event, or NO_SCOPE. */
uint32_t scopes_around(Scopes *scopes, EventId event);

#endif
