/* Searches the ancestors of events for frames of each type. */
#include "gpuscope/meaning/ancestry.h"

typedef struct {
    const FrameFinder *finder;
    FrameType wanted;
    Ancestry ancestry;
} OriginSearch;

struct FrameFinder {
    const Trace *trace;
    uint8_t *types; /* for each name, its FrameType plus one once it has been met */
    OriginSearch searches[FRAME_OWN + 1];
};

NameId event_frame(const Trace *trace, EventId event)
{
    return event_kind(trace, event) == KIND_PYTHON ? trace->events.name[event]
                                                   : event_payload(trace, event)->location;
}

FrameType frame_finder_type(const FrameFinder *finder, EventId event)
{
    NameId name = event_frame(finder->trace, event);
    if (!finder->types[name])
        finder->types[name] = (uint8_t)(frame_type(text_of(trace_text(finder->trace, name))) + 1);
    return (FrameType)(finder->types[name] - 1);
}

static bool is_wanted(const void *context, EventId event)
{
    const OriginSearch *search = context;
    return frame_finder_type(search->finder, event) == search->wanted;
}

FrameFinder *frame_finder_new(const Catalog *catalog)
{
    FrameFinder *finder = memory_zeroed(1, sizeof *finder);
    finder->trace = catalog->trace;
    finder->types = memory_zeroed(names_count(&catalog->trace->names), 1);
    for (FrameType type = FRAME_MODULE; type <= FRAME_OWN; type++) {
        OriginSearch *search = &finder->searches[type];
        *search = (OriginSearch){
            finder, type,
            ancestry_start(catalog, type == FRAME_MODULE ? TO_FORWARD_PASS : ACROSS_THREADS,
                           is_wanted, search)};
    }
    return finder;
}

void frame_finder_free(FrameFinder *finder)
{
    if (!finder)
        return;
    for (FrameType type = FRAME_MODULE; type <= FRAME_OWN; type++)
        ancestry_free(&finder->searches[type].ancestry);
    memory_free(finder->types);
    memory_free(finder);
}

EventId frame_finder_own(FrameFinder *finder, EventId event)
{
    return ancestry_find(&finder->searches[FRAME_OWN].ancestry, event);
}

EventId frame_finder_source(FrameFinder *finder, EventId event)
{
    if (!kind_is_work(event_kind(finder->trace, event)) &&
        frame_finder_type(finder, event) >= FRAME_LIBRARY)
        return event;
    EventId own = frame_finder_own(finder, event);
    return own != NO_EVENT ? own : ancestry_find(&finder->searches[FRAME_LIBRARY].ancestry, event);
}

EventId frame_finder_module(FrameFinder *finder, EventId event)
{
    return ancestry_find(&finder->searches[FRAME_MODULE].ancestry, event);
}
