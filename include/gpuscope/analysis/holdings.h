/* Which allocations are live at a moment, by where they were made. */
#ifndef GPUSCOPE_ANALYSIS_HOLDINGS_H
#define GPUSCOPE_ANALYSIS_HOLDINGS_H

#include "gpuscope/query/field.h"
#include "gpuscope/query/selection.h"

/* The live allocations of one origin and operator. */
typedef struct {
    const char *origin; /* NULL if it is unknown; it lasts as long as the reader */
    EventId owner;      /* NO_EVENT outside operators */
    const Allocation *largest;
    int64_t bytes, count;
} Holding;

typedef ARRAY(Holding) Holdings;

/* What was allocated in the pool of `last` from the time `since` on, and is not yet freed after
 * `last`. An allocation without an address is left out. The caller frees the array. */
Holdings holdings_at(FieldReader *reader, const Allocation *last, int64_t since);

#endif
