/* What lies around an event: its launch, scopes, frames and module. */
#ifndef GPUSCOPE_MEANING_ANCESTRY_H
#define GPUSCOPE_MEANING_ANCESTRY_H

#include "gpuscope/meaning/catalog.h"
#include "gpuscope/trace/crossed.h"

/* The one walk along the links: from GPU work to its launch, and on to the events around that.
 * Operators, ranges, phases, source lines, `in:` and `shape:` all use it. From a replayed kernel it
 * leads through the captured scopes to the launch. */
typedef enum {
    ON_ITS_THREAD, /* by the links alone, which form a tree */
    /* Also from an autograd thread to what its main thread is in at the time, and to scopes that
     * hold the event without nesting with the others. */
    ACROSS_THREADS,
    TO_FORWARD_PASS, /* likewise, but from a backward operator to its forward operator */
} Reach;

typedef bool (*AncestorTest)(const void *context, EventId event);

/* The last step from an autograd thread to its main thread, which tends to hold for a while. */
typedef struct {
    const Track *from;
    Range holds;
    EventId parent;
} Crossing;

/* A search that remembers its answers, so that asking about every event takes linear time at any
 * depth of nesting. One thread at a time. */
typedef struct {
    const Catalog *catalog;
    Reach reach;
    KindSet kinds;          /* an ancestor is wanted if it is of these kinds */
    AncestorTest is_wanted; /* and passes this, unless it is NULL */
    const void *context;
    bool prefers_outermost;
    CrossedIndex *crossed; /* for each track; NULL if no crossed scope is wanted */
    uint32_t *answers;
    IndexArray path;
    Crossing crossing;
} Ancestry;

/* These find the nearest ancestor that passes a test, or that is of some kinds. */
Ancestry ancestry_start(const Catalog *catalog, Reach reach, AncestorTest is_wanted,
                        const void *context);
Ancestry ancestry_of_kinds(const Catalog *catalog, Reach reach, KindSet kinds);
/* This finds the outermost event that stands for a phase, across threads. */
Ancestry ancestry_of_phase(const Catalog *catalog);
/* This finds the nearest event that catalog_starts_backward() holds for. */
Ancestry ancestry_of_autograd(const Catalog *catalog);
void ancestry_free(Ancestry *ancestry);

/* The wanted ancestor of the event, which is never the event itself; or NO_EVENT. */
EventId ancestry_find(Ancestry *ancestry, EventId event);

/* These two take the searches of ancestry_of_phase() and ancestry_of_autograd(). The event itself
 * counts too. */
bool ancestry_is_in_autograd(Ancestry *autograd, EventId event);
Phase ancestry_phase(Ancestry *phases, Ancestry *autograd, EventId event);

/* The rest remember nothing. */

/* One step up, across threads. */
EventId ancestry_parent(const Catalog *catalog, EventId event);
/* The event or its nearest ancestor that passes the test, on its thread. NO_EVENT may be given. */
EventId ancestry_climb(const Trace *trace, EventId event, AncestorTest passes, const void *context);
/* Adds the event and its ancestors on its thread to a set that holds the ancestors of its members.
 */
void ancestry_add_to_set(const Trace *trace, EventId event, uint64_t *set);
/* A new bitset of the events that have an ancestor, across threads, which is a scope with one of
 * these names. It takes a bit an event, where an Ancestry takes four bytes. */
uint64_t *ancestry_find_all_inside(const Catalog *catalog, const uint64_t *names,
                                   const Progress *progress);
/* Adds up to `limit` of the GPU work launched by a host event or from inside it, in order of start.
 */
void ancestry_find_launched(const Trace *trace, EventId event, size_t limit, IndexArray *work);

/* Python stack frames, as profilers spell them: "dir/file.py(12): function" or "dir/file.py:12". */
typedef struct {
    Text file;
    int64_t line;
} Frame;

/* False if the text names no file and line, as for a built-in function. */
bool frame_parse(Text text, Frame *frame);

/* In order of how well a frame says where in the program something happened. */
typedef enum {
    FRAME_NONE,    /* no file and line */
    FRAME_MODULE,  /* stands for a module of the model */
    FRAME_LIBRARY, /* in an installed package or the standard library */
    FRAME_OWN,     /* in the user's own code */
} FrameType;

FrameType frame_type(Text text);
/* The innermost frame of the user's own code in a stack, or else the innermost of a library's. */
bool frame_choose(Text stack, const char *separator, bool is_innermost_first, Frame *chosen);

/* Where in the program an event comes from: its Python frame, and its module. */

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
/* The frame of the innermost module around the event or its forward operator; or NO_EVENT. */
EventId frame_finder_module(FrameFinder *finder, EventId event);

/* A Python frame's name, or the location stored with an operator; else 0. */
NameId event_frame(const Trace *trace, EventId event);

#endif
