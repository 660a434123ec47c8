/* The scopes around an event that its links miss, because ranges of one thread need not nest. */
#ifndef GPUSCOPE_TRACE_CROSSED_H
#define GPUSCOPE_TRACE_CROSSED_H

#include "gpuscope/trace/trace.h"

/* Prepares the track's list for searching. */
void crossed_index(Track *track);

/* Returns true to end the search. */
typedef bool (*CrossedVisitor)(void *context, EventId scope);

/* Visits each crossed scope of the track whose rest holds the time. True if a visit ended it. */
bool crossed_visit(const Track *track, Range time, CrossedVisitor visit, void *context);

#endif
