/* What the virtual tables and the session share. */
#ifndef GPUSCOPE_SQL_TABLES_H
#define GPUSCOPE_SQL_TABLES_H

#include <sqlite3.h>

#include "gpuscope/query/selection.h"
#include "gpuscope/sql/query.h"
#include "gpuscope/table/table.h"
#include "gpuscope/views/registry.h"

/* Finds selected events by their name or their parent. Each part is built when first asked for. */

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

/* One connection to SQLite, and what its virtual tables share. */
typedef struct {
    sqlite3 *database;
    const ViewSet *views;
    ViewRequest request; /* its trace is NULL while a query is only examined */
    QueryNeeds needs;    /* the tables add to them as SQLite plans */
    FieldReader reader;
    EventIndex index;

    int64_t next_memory_check;
    bool is_out_of_memory;
} Session;

/* It must not move. `request` may be NULL. Whatever the result, end with session_close(). */
bool session_open(Session *session, const ViewSet *views, const ViewRequest *request, Error *error);
void session_close(Session *session);
/* The one statement of the text, if it only reads; else NULL. */
sqlite3_stmt *session_prepare(Session *session, const char *text, Error *error);
/* Explains why a statement has stopped. Always false. */
bool session_fail(const Session *session, Error *error);

/* How the `events` table is searched: SQLite's constraints become a plan, and then a search. */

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

/* A listing is a virtual table that is simply read from top to bottom. */

/* A listing numbers its rows as it likes, by a group and a row in it. Both start at 0. */
typedef struct {
    size_t group, row;
} ListingPlace;

typedef struct Listing Listing;

struct Listing {
    const char *name;
    const Column *columns;
    size_t column_count;
    QueryNeeds needs;
    /* Moves on to the first row at or after the place, and fills in its cells. False at the end. */
    bool (*read)(Listing *listing, ListingPlace *place, Value *cells);
    Session *session;
    const View *view; /* of a view's listing, as is the table once it is built */
    Table table;
};

/* Registers a copy, and gives SQLite's result code. */
int listing_add(Session *session, Listing listing);

/* How a column of a result is shown, which its title tells. */

/* Each can hold those before it. */
typedef enum { STORED_INTEGER, STORED_REAL, STORED_TEXT } Storage;

/* The title must last as long as the column. Only one column of a table may be of names. */
Column result_column(const char *title, Storage storage, bool may_be_names);

/* The virtual tables and functions of a session, and what they share. */

/* Each registers its tables or functions, and gives SQLite's result code. */
int events_table_add(Session *session);
int listings_add(Session *session);
int functions_add(sqlite3 *database);

/* Makes a table of this name, whose module gets `context`. */
int virtual_table_add(Session *session, const char *name, const sqlite3_module *module,
                      void *context, void (*release)(void *context));
/* Tells SQLite the columns of a table that is being connected. */
int virtual_table_declare(sqlite3 *database, const Column *columns, size_t count);
/* A text must last as long as the statement. */
void result_value(sqlite3_context *context, Value value, ValueType type);

#endif
