/* Finds selected events by their name or their parent. Each part is built when first asked for. */
#ifndef GPUSCOPE_SQL_EVENT_INDEX_H
#define GPUSCOPE_SQL_EVENT_INDEX_H

#include "gpuscope/query/selection.h"

/* Events sorted by a key: those with key k are from `starts[k]` up to `starts[k + 1]`. */
typedef struct {
    uint32_t *starts;
    EventId *events;
} Postings;

/* Set the selection, which must not move, and zero the rest. */
typedef struct {
    const Selection *selection;
    NameId *sorted_names; /* by their text */
    uint32_t *name_keys;  /* for each name, the first place among those that has its text */
    Postings by_name[KIND_COUNT + 1]; /* of one kind; the last of all that were loaded */
    Postings by_parent;
} EventIndex;

/* It lasts as long as the index. */
typedef struct {
    const EventId *next, *end;
} EventSpan;

void event_index_free(EventIndex *index);
/* A name that is shown as this text, or 0. */
NameId event_index_find_name(EventIndex *index, const char *text);
/* The events of a kind, or with KIND_COUNT of any: all in order of name, or those of one name. */
EventSpan event_index_sorted(EventIndex *index, Kind kind);
EventSpan event_index_named(EventIndex *index, Kind kind, const char *text);
EventSpan event_index_children(EventIndex *index, EventId parent);

#endif
