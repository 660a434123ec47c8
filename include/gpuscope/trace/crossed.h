/* The scopes around an event that its links miss, because ranges of one thread need not nest. */
#ifndef GPUSCOPE_TRACE_CROSSED_H
#define GPUSCOPE_TRACE_CROSSED_H

#include "gpuscope/trace/trace.h"

typedef struct {
    Crossed crossed;
    int64_t start;      /* of its scope */
    int64_t latest_end; /* filled in by crossed_index_finish() */
} CrossedEntry;

/* Some of the crossed scopes of one track. */
typedef ARRAY(CrossedEntry) CrossedIndex;

void crossed_index_finish(CrossedIndex *index);

/* Of the scopes whose rest holds the time, the one that began last, or first; or NO_EVENT. */
EventId crossed_find(const CrossedIndex *index, Range time, bool is_outermost);

#endif
