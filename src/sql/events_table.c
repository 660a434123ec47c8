/* The `events` table: a row for each selected event, and a column for each field. */
#include "tables.h"

typedef struct {
    sqlite3_vtab base;
    Session *session;
} EventsTable;

/* It takes its events from the span, or else from the walk. */
typedef struct {
    sqlite3_vtab_cursor base;
    Session *session;
    KindSet kinds;
    bool walks;
    EventSpan span;
    EventId only;
    Selection walked;
    Walk walk;
    EventId event; /* NO_EVENT at the end */
} EventsCursor;

static int connect_events(sqlite3 *database, void *session, int count, const char *const *words,
                          sqlite3_vtab **result, char **message)
{
    (void)count;
    (void)words;
    (void)message;
    ARRAY(Column) columns = {0};
    ARRAY_PUSH(columns, (Column){.key = "id", .type = VALUE_ID});
    ARRAY_PUSH(columns, (Column){.key = "parent", .type = VALUE_ID});
    for (size_t i = 0; field_at(i); i++)
        ARRAY_PUSH(columns, (Column){.key = field_at(i)->name, .type = field_at(i)->type});
    int status = virtual_table_declare(database, columns.items, columns.count);
    ARRAY_FREE(columns);
    if (status != SQLITE_OK)
        return status;
    EventsTable *table = memory_zeroed(1, sizeof *table);
    table->session = session;
    *result = &table->base;
    return SQLITE_OK;
}

static int disconnect_events(sqlite3_vtab *table)
{
    memory_free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    return events_plan(((EventsTable *)table)->session, info);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    EventsCursor *cursor = memory_zeroed(1, sizeof *cursor);
    cursor->session = ((EventsTable *)table)->session;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    memory_free(cursor);
    return SQLITE_OK;
}

static EventId next_candidate(EventsCursor *cursor)
{
    if (cursor->walks)
        return walk_next(&cursor->walk) ? cursor->walk.event : NO_EVENT;
    return cursor->span.next == cursor->span.end ? NO_EVENT : *cursor->span.next++;
}

static int advance(sqlite3_vtab_cursor *base)
{
    EventsCursor *cursor = (EventsCursor *)base;
    const Selection *selection = &cursor->session->request.selection;
    bool is_narrowed = !range_is_all(selection->range);
    do
        cursor->event = next_candidate(cursor);
    while (cursor->event != NO_EVENT &&
           (!(cursor->kinds & KINDS(event_kind(selection->trace, cursor->event))) ||
            (is_narrowed && !selection_has(selection, cursor->event))));
    return progress_cancelled(selection->progress) ? SQLITE_INTERRUPT : SQLITE_OK;
}

static void start_search(EventsCursor *cursor, const EventSearch *search)
{
    const Selection *selection = &cursor->session->request.selection;
    EventIndex *index = &cursor->session->index;
    if (search->id != NO_EVENT) {
        cursor->only = search->id;
        cursor->span =
            (EventSpan){&cursor->only, &cursor->only + subset_has(selection->subset, search->id)};
    } else if (search->parent != NO_EVENT) {
        cursor->span = event_index_children(index, search->parent);
    } else if (search->is_sorted) {
        cursor->span = event_index_sorted(index, search->kind);
    } else if (search->name &&
               (search->time.start == -TIME_LIMIT || search->time.end == TIME_LIMIT)) {
        cursor->span = event_index_named(index, search->kind, search->name);
    } else {
        cursor->walked = selection_of(selection->subset,
                                      range_is_all(search->time) ? selection->range : search->time,
                                      selection->progress);
        cursor->walk = walk_start(&cursor->walked, cursor->kinds);
        cursor->walks = true;
    }
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                      sqlite3_value **arguments)
{
    (void)count;
    EventsCursor *cursor = (EventsCursor *)base;
    const Trace *trace = cursor->session->request.selection.trace;
    EventSearch search = events_search(trace, plan, roles, arguments);
    cursor->kinds = search.kind == KIND_COUNT ? trace->loaded.kinds : KINDS(search.kind);
    cursor->span = (EventSpan){0};
    cursor->walks = false;
    if (!search.is_empty)
        start_search(cursor, &search);
    return advance(base);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((EventsCursor *)cursor)->event == NO_EVENT;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const EventsCursor *cursor = (EventsCursor *)base;
    FieldReader *reader = &cursor->session->reader;
    if (column < EVENT_COLUMN_FIELDS) {
        EventId event =
            column == EVENT_COLUMN_ID ? cursor->event : event_link(reader->trace, cursor->event);
        result_value(context, value_if(event != NO_EVENT, value_integer(event)), VALUE_ID);
    } else {
        const Field *field = field_at((size_t)(column - EVENT_COLUMN_FIELDS));
        result_value(context, field->get(reader, cursor->event), field->type);
    }
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = ((EventsCursor *)cursor)->event;
    return SQLITE_OK;
}

int events_table_add(Session *session)
{
    static const sqlite3_module module = {.xCreate = connect_events,
                                          .xConnect = connect_events,
                                          .xBestIndex = plan_scan,
                                          .xDisconnect = disconnect_events,
                                          .xDestroy = disconnect_events,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_scan,
                                          .xNext = advance,
                                          .xEof = is_at_end,
                                          .xColumn = read_column,
                                          .xRowid = read_row_id};
    return virtual_table_add(session, "events", &module, session, NULL);
}
