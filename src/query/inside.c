/* Answers `in:` for every event at once, in a bit each and without walking up from any. */
#include "filter_terms.h"
#include "gpuscope/base/sort.h"

/* Main threads come before the autograd threads that work for them, and launches before streams. */
enum { STAGE_THREADS, STAGE_AUTOGRAD, STAGE_STREAMS, STAGE_COUNT };

typedef struct {
    const Catalog *catalog;
    const uint64_t *names;
    uint64_t *inside;
    const Track *main_thread; /* the one that `matches` belong to */
    ARRAY(Range) matches;     /* by start; each end is the latest so far */
} Search;

static int stage_of(const Catalog *catalog, const Track *track)
{
    if (track->type == TRACK_STREAM)
        return STAGE_STREAMS;
    return catalog_is_autograd_thread(catalog, track) ? STAGE_AUTOGRAD : STAGE_THREADS;
}

static bool is_match(const Search *search, EventId event)
{
    const Trace *trace = search->catalog->trace;
    return bitset_has(search->names, trace->events.name[event]) &&
           (KINDS(event_kind(trace, event)) & SCOPE_KINDS);
}

static int compare_ranges(const void *first, const void *second)
{
    return COMPARE(((const Range *)first)->start, ((const Range *)second)->start);
}

static void collect_matches(Search *search, const Track *main_thread)
{
    if (search->main_thread == main_thread)
        return;
    search->main_thread = main_thread;
    search->matches.count = 0;
    for (EventId event = main_thread->first; event < main_thread->end; event++)
        if (is_match(search, event) && !bitset_has(search->inside, event))
            ARRAY_PUSH(search->matches, event_range(search->catalog->trace, event));
    ARRAY_SORT(search->matches, compare_ranges);
    Range *matches = search->matches.items;
    for (size_t i = 1; i < search->matches.count; i++)
        matches[i].end = MAX(matches[i].end, matches[i - 1].end);
}

/* An autograd thread's outermost events are inside whatever its main thread is in as they start. */
static void mark_outermost(Search *search, const Track *track)
{
    const Trace *trace = search->catalog->trace;
    collect_matches(search, &trace->tracks.items[search->catalog->main_threads[track->process]]);
    const Range *matches = search->matches.items;
    size_t started = 0;
    for (EventId event = track->first; event < track->end; event++) {
        int64_t start = trace->events.start[event];
        if (trace->events.link[event] != NO_EVENT)
            continue;
        if (started && matches[started - 1].start > start)
            started = 0; /* a new row */
        while (started < search->matches.count && matches[started].start <= start)
            started++;
        if (started && start < matches[started - 1].end)
            bitset_add(search->inside, event);
    }
}

/* A parent on the same track lies in an earlier row, so it has been decided already. */
static void mark_children(const Search *search, const Track *track)
{
    const EventId *links = search->catalog->trace->events.link;
    for (EventId event = track->first; event < track->end; event++)
        if (links[event] != NO_EVENT &&
            (bitset_has(search->inside, links[event]) || is_match(search, links[event])))
            bitset_add(search->inside, event);
}

uint64_t *find_events_inside(const Catalog *catalog, const uint64_t *names,
                             const Progress *progress)
{
    const Trace *trace = catalog->trace;
    Search search = {.catalog = catalog, .names = names, .inside = bitset_new(trace->events.count)};
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < trace->tracks.count && !progress_cancelled(progress); i++) {
            const Track *track = &trace->tracks.items[i];
            if (stage_of(catalog, track) != stage)
                continue;
            if (stage == STAGE_AUTOGRAD)
                mark_outermost(&search, track);
            mark_children(&search, track);
        }
    }
    ARRAY_FREE(search.matches);
    return search.inside;
}
