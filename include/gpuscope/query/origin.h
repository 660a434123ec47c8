/* Where in the program an event comes from: its Python frame, and its module. */
#ifndef GPUSCOPE_QUERY_ORIGIN_H
#define GPUSCOPE_QUERY_ORIGIN_H

#include "gpuscope/query/catalog.h"
#include "gpuscope/query/frames.h"

/* It remembers its answers. One thread at a time. */
typedef struct FrameFinder FrameFinder;

FrameFinder *frame_finder_new(const Catalog *catalog);
void frame_finder_free(FrameFinder *finder);
/* Of event_frame(). */
FrameType frame_finder_type(const FrameFinder *finder, EventId event);

/* The event's own frame, or else the innermost frame of the user's code around it, or else the
 * innermost of a library's. Returns the event that has that frame, or NO_EVENT. */
EventId frame_finder_source(FrameFinder *finder, EventId event);
/* The innermost frame of the user's own code around the event, which is never the event itself. */
EventId frame_finder_own(FrameFinder *finder, EventId event);
/* The frame of the innermost module around the event, or NO_EVENT. */
EventId frame_finder_module(FrameFinder *finder, EventId event);

/* A Python frame's name, or the location stored with an operator; else 0. */
NameId event_frame(const Trace *trace, EventId event);

#endif
