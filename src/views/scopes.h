/* The operators or ranges of a selection, each with the GPU work launched inside it on its own
 * thread.
 *
 * A scope counts if it is selected or launched selected work. If the selection has no GPU work at
 * all, as when a filter names an operator, everything that selected scopes launched is taken. */
#ifndef GPUSCOPE_VIEWS_SCOPES_H
#define GPUSCOPE_VIEWS_SCOPES_H

#include "tally.h"

#define NO_SCOPE UINT32_MAX

typedef struct {
    EventId event;
    uint32_t parent; /* an earlier scope of the same kind, or NO_SCOPE */
    int64_t gpu, self_gpu;
    Range projected; /* from its first work's start to its last one's end */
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

#define SPREAD_COLUMNS(key, title)                                                                 \
    {key "_avg_ns", title " avg", COLUMN_DURATION, COLUMN_RARE, 0},                                \
        {key "_min_ns", title " min", COLUMN_DURATION, COLUMN_RARE, 0},                            \
    {                                                                                              \
        key "_max_ns", title " max", COLUMN_DURATION, COLUMN_RARE, 0                               \
    }

/* Fills three cells that are SPREAD_COLUMNS. */
void cells_set_spread(Cell *cells, const Totals *totals);

#endif
