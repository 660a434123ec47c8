#include "gpuscope/query/ancestry.h"

/* An answer is stored plus two, so that untouched memory means "not asked" and NO_EVENT wraps to 1.
 */
enum { ANSWER_OFFSET = 2, FARTHEST_OPERATOR = 8 };

EventId ancestry_parent(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    EventId parent = trace->events.link[event];
    if (parent != NO_EVENT || kind_is_work(event_kind(trace, event)))
        return parent;
    const Track *track = event_track(trace, event);
    if (!catalog_is_autograd_thread(catalog, track))
        return NO_EVENT;
    const Track *main_thread = &trace->tracks.items[catalog->main_threads[track->process]];
    return track_innermost(trace, main_thread, trace->events.start[event]);
}

static EventId step_up(const Ancestry *ancestry, EventId event)
{
    EventId parent = ancestry->catalog->trace->events.link[event];
    return parent == NO_EVENT && ancestry->crosses_threads
               ? ancestry_parent(ancestry->catalog, event)
               : parent;
}

EventId ancestry_find(Ancestry *ancestry, EventId event)
{
    if (!ancestry->answers)
        ancestry->answers =
            memory_zeroed(ancestry->catalog->trace->events.count, sizeof *ancestry->answers);
    EventId above = step_up(ancestry, event);
    for (; above != NO_EVENT && !ancestry->answers[above]; above = step_up(ancestry, above))
        ARRAY_PUSH(ancestry->path, above);
    EventId found = above == NO_EVENT ? NO_EVENT : ancestry->answers[above] - ANSWER_OFFSET;
    while (ancestry->path.count) {
        EventId below = ancestry->path.items[--ancestry->path.count];
        bool is_settled = ancestry->prefers_outermost && found != NO_EVENT;
        if (!is_settled && ancestry->is_wanted(ancestry->context, below))
            found = below;
        ancestry->answers[below] = found + ANSWER_OFFSET;
    }
    return found;
}

void ancestry_free(Ancestry *ancestry)
{
    free(ancestry->answers);
    ancestry->answers = NULL;
    ARRAY_FREE(ancestry->path);
}

static bool is_operator(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_OP;
}

static bool is_range(const void *trace, EventId event)
{
    return event_kind(trace, event) == KIND_RANGE;
}

static bool is_phase(const void *catalog, EventId event)
{
    return catalog_phase(catalog, event) != PHASE_NONE;
}

Ancestry ancestry_of_kind(const Catalog *catalog, Kind kind)
{
    return (Ancestry){.catalog = catalog,
                      .is_wanted = kind == KIND_OP ? is_operator : is_range,
                      .context = catalog->trace};
}

Ancestry ancestry_of_phase(const Catalog *catalog)
{
    return (Ancestry){.catalog = catalog,
                      .is_wanted = is_phase,
                      .context = catalog,
                      .crosses_threads = true,
                      .prefers_outermost = true};
}

EventId ancestry_shaped_operator(const Trace *trace, EventId event)
{
    bool looks_up = kind_is_work(event_kind(trace, event));
    for (int distance = 0; event != NO_EVENT && distance < FARTHEST_OPERATOR; distance++) {
        if (event_payload(trace, event)->shapes)
            return event;
        event = looks_up ? trace->events.link[event] : NO_EVENT;
    }
    return NO_EVENT;
}
