/* How the `events` table is searched: SQLite's constraints become a plan, and then a search. */
#ifndef GPUSCOPE_SQL_EVENTS_PLAN_H
#define GPUSCOPE_SQL_EVENTS_PLAN_H

#include "session.h"

/* The fields follow these, in their order. */
enum { EVENT_COLUMN_ID, EVENT_COLUMN_PARENT, EVENT_COLUMN_FIELDS };

/* Which events a scan must visit. SQLite checks the time, id and parent again. */
typedef struct {
    bool is_empty;
    Kind kind;          /* KIND_COUNT for any */
    const char *name;   /* NULL for any */
    EventId id, parent; /* NO_EVENT for any */
    Range time;
    bool is_sorted; /* by name */
} EventSearch;

/* Also adds to the session's needs. */
int events_plan(Session *session, sqlite3_index_info *info);
/* For the arguments of a plan. The name lasts as long as they do. */
EventSearch events_search(const Trace *trace, int plan, const char *roles,
                          sqlite3_value **arguments);

#endif
