/* Follows the links of events, upwards from one or for all at once. */
#include "gpuscope/meaning/ancestry.h"

/* An answer is stored plus two, so that untouched memory means "not asked" and NO_EVENT wraps to 1.
 */
enum { ANSWER_OFFSET = 2 };
enum { STEPS_TO_FORGET = 2 };

/* The main thread does some of autograd's work itself, and does not wait for the other there. */
static EventId leave_autograd(const Catalog *catalog, EventId innermost)
{
    const Trace *trace = catalog->trace;
    EventId outside = innermost;
    for (EventId event = innermost; event != NO_EVENT; event = event_link(trace, event))
        if (event_kind(trace, event) == KIND_OP &&
            bitset_has(catalog->autograd_names, trace->events.name[event]))
            outside = event_link(trace, event);
    return outside;
}

/* An autograd thread's outermost events are inside what its main thread is in all the while. */
static EventId cross_threads(const Catalog *catalog, Crossing *crossing, EventId event)
{
    const Trace *trace = catalog->trace;
    const Track *track = event_track_guessed(trace, event, crossing->from);
    if (track != crossing->from)
        *crossing = (Crossing){track, NO_TIME, NO_EVENT};
    if (!catalog_is_autograd_thread(catalog, track))
        return NO_EVENT;
    int64_t time = trace->events.start[event];
    if (time < crossing->holds.start || time >= crossing->holds.end) {
        const Track *main_thread =
            &trace->tracks.items[catalog_main_thread(catalog, track->process)];
        crossing->holds.start = time;
        crossing->parent = leave_autograd(
            catalog, track_innermost_until(trace, main_thread, time, &crossing->holds.end));
    }
    int64_t end = event_end(trace, event) - trace->sources.items[event_source(trace, event)].slack;
    EventId parent = crossing->parent;
    while (parent != NO_EVENT && event_end(trace, parent) < end)
        parent = event_link(trace, parent);
    return parent;
}

static inline EventId step_up(const Catalog *catalog, Reach reach, Crossing *crossing,
                              EventId event)
{
    EventId context = event_context(catalog->trace, event);
    if (context != NO_EVENT &&
        (reach == TO_FORWARD_PASS || kind_is_work(event_kind(catalog->trace, event))))
        return context;
    EventId parent = event_link(catalog->trace, event);
    if (parent != NO_EVENT || reach == ON_ITS_THREAD ||
        kind_is_work(event_kind(catalog->trace, event)))
        return parent;
    return cross_threads(catalog, crossing, event);
}

EventId ancestry_parent(const Catalog *catalog, EventId event)
{
    return step_up(catalog, ACROSS_THREADS, &(Crossing){0}, event);
}

Ancestry ancestry_start(const Catalog *catalog, Reach reach, AncestorTest is_wanted,
                        const void *context)
{
    return (Ancestry){.catalog = catalog,
                      .reach = reach,
                      .kinds = ALL_KINDS,
                      .is_wanted = is_wanted,
                      .context = context};
}

Ancestry ancestry_of_kinds(const Catalog *catalog, Reach reach, KindSet kinds)
{
    return (Ancestry){.catalog = catalog, .reach = reach, .kinds = kinds};
}

static bool is_phase(const void *catalog, EventId event)
{
    return catalog_phase(catalog, event) != PHASE_NONE;
}

Ancestry ancestry_of_phase(const Catalog *catalog)
{
    Ancestry ancestry = ancestry_start(catalog, ACROSS_THREADS, is_phase, catalog);
    ancestry.prefers_outermost = true;
    return ancestry;
}

static bool starts_backward(const void *catalog, EventId event)
{
    return catalog_starts_backward(catalog, event);
}

Ancestry ancestry_of_autograd(const Catalog *catalog)
{
    return ancestry_start(catalog, ON_ITS_THREAD, starts_backward, catalog);
}

bool ancestry_is_in_autograd(Ancestry *autograd, EventId event)
{
    return catalog_starts_backward(autograd->catalog, event) ||
           ancestry_find(autograd, event) != NO_EVENT;
}

Phase ancestry_phase(Ancestry *phases, Ancestry *autograd, EventId event)
{
    EventId owner = ancestry_find(phases, event);
    Phase phase = catalog_phase(phases->catalog, owner == NO_EVENT ? event : owner);
    return phase == PHASE_NONE && ancestry_is_in_autograd(autograd, event) ? PHASE_BACKWARD : phase;
}

void ancestry_free(Ancestry *ancestry)
{
    memory_free(ancestry->answers);
    ancestry->answers = NULL;
    ARRAY_FREE(ancestry->path);
    for (size_t i = 0; ancestry->crossed && i < ancestry->catalog->trace->tracks.count; i++)
        ARRAY_FREE(ancestry->crossed[i]);
    memory_free(ancestry->crossed);
    ancestry->crossed = NULL;
}

static bool wants(const Ancestry *ancestry, EventId event)
{
    return (ancestry->kinds & KINDS(event_kind(ancestry->catalog->trace, event))) &&
           (!ancestry->is_wanted || ancestry->is_wanted(ancestry->context, event));
}

/* Climbs to the first event whose answer is known, then answers for each on the way back down. */
static EventId find_by_links(Ancestry *ancestry, EventId event)
{
    const Catalog *catalog = ancestry->catalog;
    EventId above = step_up(catalog, ancestry->reach, &ancestry->crossing, event);
    /* Most answers are near, and remembering those would cost more memory than it saves time. */
    for (int step = 0; step < STEPS_TO_FORGET && above != NO_EVENT && !ancestry->prefers_outermost;
         step++) {
        if (wants(ancestry, above))
            return above;
        above = step_up(catalog, ancestry->reach, &ancestry->crossing, above);
    }
    while (above != NO_EVENT && !ancestry->answers[above]) {
        ARRAY_PUSH(ancestry->path, above);
        above = step_up(catalog, ancestry->reach, &ancestry->crossing, above);
    }
    EventId found = above == NO_EVENT ? NO_EVENT : ancestry->answers[above] - ANSWER_OFFSET;
    while (ancestry->path.count) {
        EventId below = ancestry->path.items[--ancestry->path.count];
        bool is_settled = ancestry->prefers_outermost && found != NO_EVENT;
        if (!is_settled && wants(ancestry, below))
            found = below;
        ancestry->answers[below] = found + ANSWER_OFFSET;
    }
    return found;
}

/* A new array with an index for each track; NULL if no crossed scope is wanted. */
static CrossedIndex *index_crossed(const Ancestry *ancestry)
{
    const Trace *trace = ancestry->catalog->trace;
    CrossedIndex *indexes = NULL;
    for (size_t i = 0; i < trace->tracks.count && ancestry->reach == ACROSS_THREADS; i++) {
        const Track *track = &trace->tracks.items[i];
        FOR_EACH (const Crossed, own, track->crossed) {
            if (!wants(ancestry, own->scope))
                continue;
            indexes = indexes ? indexes : memory_zeroed(trace->tracks.count, sizeof *indexes);
            ARRAY_PUSH(indexes[i], (CrossedEntry){*own, trace->events.start[own->scope], 0});
        }
        if (indexes)
            crossed_index_finish(&indexes[i]);
    }
    return indexes;
}

/* Of two scopes around one event, the one that began later is the nearer. */
static EventId better_of(const Ancestry *ancestry, EventId first, EventId second)
{
    const int64_t *starts = ancestry->catalog->trace->events.start;
    if (first == NO_EVENT || second == NO_EVENT)
        return MIN(first, second);
    bool is_nearer =
        starts[second] != starts[first] ? starts[second] > starts[first] : second > first;
    return is_nearer != ancestry->prefers_outermost ? second : first;
}

/* The scope around a host event that its links miss, on its thread or on its main thread. */
static EventId find_missed(const Ancestry *ancestry, const Track *track, EventId event)
{
    const Catalog *catalog = ancestry->catalog;
    Range time = event_range(catalog->trace, event);
    EventId own = crossed_find(&ancestry->crossed[track_index(catalog->trace, track)], time,
                               ancestry->prefers_outermost);
    if (!catalog_is_autograd_thread(catalog, track))
        return own;
    return better_of(ancestry, own,
                     crossed_find(&ancestry->crossed[catalog_main_thread(catalog, track->process)],
                                  time, ancestry->prefers_outermost));
}

EventId ancestry_find(Ancestry *ancestry, EventId event)
{
    const Trace *trace = ancestry->catalog->trace;
    if (!ancestry->answers) {
        ancestry->answers = memory_zeroed(trace_id_count(trace), sizeof *ancestry->answers);
        ancestry->crossed = index_crossed(ancestry);
    }
    EventId found = find_by_links(ancestry, event);
    if (!ancestry->crossed)
        return found;
    EventId origin = kind_is_work(event_kind(trace, event)) ? event_link(trace, event) : event;
    return origin == NO_EVENT
               ? found
               : better_of(ancestry, found,
                           find_missed(ancestry, event_track(trace, origin), origin));
}

EventId ancestry_climb(const Trace *trace, EventId event, AncestorTest passes, const void *context)
{
    while (event != NO_EVENT && !passes(context, event))
        event = event_link(trace, event);
    return event;
}

void ancestry_add_to_set(const Trace *trace, EventId event, uint64_t *set)
{
    for (; event != NO_EVENT && !bitset_has(set, event); event = event_link(trace, event))
        bitset_add(set, event);
}

typedef struct {
    const Trace *trace;
    const uint64_t *names;
} NameTest;

static bool has_name(const void *context, EventId scope)
{
    const NameTest *test = context;
    return bitset_has(test->names, test->trace->events.name[scope]);
}

static void mark_inside_crossed(const Ancestry *named, const Track *track, uint64_t *inside)
{
    for (EventId event = track->first; event < track->end && track->type == TRACK_THREAD; event++)
        if (find_missed(named, track, event) != NO_EVENT)
            bitset_add(inside, event);
}

/* A parent on the same track lies in an earlier row, so it has been decided already. */
static void mark_inside(const Catalog *catalog, Row events, Reach reach, const uint64_t *names,
                        uint64_t *inside)
{
    const Trace *trace = catalog->trace;
    Crossing crossing = {0};
    for (EventId event = events.first; event < events.end; event++) {
        EventId parent = step_up(catalog, reach, &crossing, event);
        if (parent == NO_EVENT)
            continue;
        if (bitset_has(inside, parent) || (bitset_has(names, trace->events.name[parent]) &&
                                           (KINDS(event_kind(trace, parent)) & SCOPE_KINDS)))
            bitset_add(inside, event);
    }
}

/* Main threads come before the autograd threads that work for them, and launches before streams. */
enum { TURN_THREADS, TURN_AUTOGRAD, TURN_STREAMS, TURN_COUNT };

static int turn_of(const Catalog *catalog, const Track *track)
{
    if (track->type == TRACK_STREAM)
        return TURN_STREAMS;
    return catalog_is_autograd_thread(catalog, track) ? TURN_AUTOGRAD : TURN_THREADS;
}

uint64_t *ancestry_find_all_inside(const Catalog *catalog, const uint64_t *names,
                                   const Progress *progress)
{
    const Trace *trace = catalog->trace;
    uint64_t *inside = bitset_new(trace_id_count(trace));
    NameTest test = {trace, names};
    Ancestry named = ancestry_start(catalog, ACROSS_THREADS, has_name, &test);
    named.crossed = index_crossed(&named);
    for (size_t i = 0; named.crossed && i < trace->tracks.count && !progress_cancelled(progress);
         i++)
        mark_inside_crossed(&named, &trace->tracks.items[i], inside);
    ancestry_free(&named);
    Row captured = {(EventId)trace->events.count, (EventId)trace_id_count(trace), 0};
    for (int turn = 0; turn < TURN_COUNT; turn++) {
        if (turn == TURN_STREAMS)
            mark_inside(catalog, captured, ON_ITS_THREAD, names, inside);
        for (const Track *track = trace->tracks.items;
             track < trace->tracks.items + trace->tracks.count && !progress_cancelled(progress);
             track++)
            if (turn_of(catalog, track) == turn)
                mark_inside(catalog, (Row){track->first, track->end, 0},
                            turn == TURN_AUTOGRAD ? ACROSS_THREADS : ON_ITS_THREAD, names, inside);
    }
    for (EventId scope = captured.first; scope < captured.end; scope++)
        bitset_remove(inside, scope);
    return inside;
}

/* What lies inside an event is on its track, in a later row, within its time. */
void ancestry_find_launched(const Trace *trace, EventId event, size_t limit, IndexArray *work)
{
    const Track *thread = event_track(trace, event);
    Range time = event_range(trace, event);
    FOR_EACH (const Track, stream, trace->tracks) {
        if (stream->type != TRACK_STREAM || track_rank(trace, stream) != track_rank(trace, thread))
            continue;
        for (EventId candidate = stream->first; candidate < stream->end && work->count < limit;
             candidate++) {
            EventId launch = event_link(trace, candidate);
            if (launch < event || launch >= thread->end)
                continue;
            if (launch == event || (trace->events.start[launch] >= time.start &&
                                    trace->events.start[launch] < time.end))
                ARRAY_PUSH(*work, candidate);
        }
    }
    trace_sort_by_start(trace, work->items, work->count);
}
