/* Sorts the selected events by a key, by counting. */
#include "gpuscope/base/search.h"
#include "tables.h"

#define NO_KEY UINT32_MAX

typedef uint32_t (*KeyOf)(const EventIndex *index, EventId event);

static Postings postings_build(const EventIndex *index, KindSet kinds, KeyOf key_of,
                               size_t key_count)
{
    /* Counts go two places up, so that placing the events moves them to where they belong. */
    uint32_t *starts = memory_zeroed(key_count + 2, sizeof *starts);
    for (Walk walk = walk_start(index->selection, kinds); walk_next(&walk);)
        if (key_of(index, walk.event) != NO_KEY)
            starts[key_of(index, walk.event) + 2]++;
    for (size_t key = 2; key < key_count + 2; key++)
        starts[key] += starts[key - 1];
    /* Zeroed, so that a sort that was cancelled still holds events. */
    EventId *events = memory_zeroed(starts[key_count + 1], sizeof *events);
    for (Walk walk = walk_start(index->selection, kinds); walk_next(&walk);)
        if (key_of(index, walk.event) != NO_KEY)
            events[starts[key_of(index, walk.event) + 1]++] = walk.event;
    return (Postings){starts, events};
}

static EventSpan postings_between(const Postings *postings, uint32_t first_key, uint32_t end_key)
{
    return (EventSpan){postings->events + postings->starts[first_key],
                       postings->events +
                           MAX(postings->starts[first_key], postings->starts[end_key])};
}

static void postings_free(Postings *postings)
{
    memory_free(postings->starts);
    memory_free(postings->events);
}

void event_index_free(EventIndex *index)
{
    memory_free(index->sorted_names);
    memory_free(index->name_keys);
    for (size_t i = 0; i < COUNT_OF(index->by_name); i++)
        postings_free(&index->by_name[i]);
    postings_free(&index->by_parent);
}

static int compare_names(const void *trace, NameId first, NameId second)
{
    return strcmp(trace_text(trace, first), trace_text(trace, second));
}

static void sort_names(EventIndex *index)
{
    if (index->sorted_names)
        return;
    const Trace *trace = index->selection->trace;
    uint32_t count = names_count(&trace->names);
    NameId *sorted = sort_sequence(0, count, compare_names, trace);
    index->sorted_names = sorted;
    index->name_keys = memory_allocate(count, sizeof *index->name_keys);
    for (uint32_t i = 0; i < count; i++) {
        bool repeats = i > 0 && compare_names(trace, sorted[i - 1], sorted[i]) == 0;
        index->name_keys[sorted[i]] = repeats ? index->name_keys[sorted[i - 1]] : i;
    }
}

NameId event_index_find_name(EventIndex *index, const char *text)
{
    const Trace *trace = index->selection->trace;
    sort_names(index);
    size_t count = names_count(&trace->names);
    size_t place = 0;
    BINARY_SEARCH(place, count, strcmp(trace_text(trace, index->sorted_names[probe]), text) < 0);
    bool is_found =
        place < count && strcmp(trace_text(trace, index->sorted_names[place]), text) == 0;
    return is_found ? index->sorted_names[place] : 0;
}

static uint32_t name_key(const EventIndex *index, EventId event)
{
    return index->name_keys[index->selection->trace->events.name[event]];
}

static const Postings *by_name(EventIndex *index, Kind kind)
{
    const Trace *trace = index->selection->trace;
    sort_names(index);
    if (!index->by_name[kind].starts)
        index->by_name[kind] =
            postings_build(index, kind == KIND_COUNT ? trace->loaded.kinds : KINDS(kind), name_key,
                           names_count(&trace->names));
    return &index->by_name[kind];
}

EventSpan event_index_sorted(EventIndex *index, Kind kind)
{
    return postings_between(by_name(index, kind), 0, names_count(&index->selection->trace->names));
}

EventSpan event_index_named(EventIndex *index, Kind kind, const char *text)
{
    NameId name = event_index_find_name(index, text);
    if (!name && *text)
        return (EventSpan){0};
    uint32_t key = index->name_keys[name];
    return postings_between(by_name(index, kind), key, key + 1);
}

static uint32_t parent_key(const EventIndex *index, EventId event)
{
    return event_link(index->selection->trace, event);
}

EventSpan event_index_children(EventIndex *index, EventId parent)
{
    if (!index->by_parent.starts)
        index->by_parent =
            postings_build(index, ALL_KINDS, parent_key, index->selection->trace->events.count);
    return postings_between(&index->by_parent, parent, parent + 1);
}
