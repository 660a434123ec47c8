/* Runs a statement, and turns its rows into a Table. */
#include "gpuscope/sql/query.h"
#include "gpuscope/base/escape.h"
#include "tables.h"

#include <math.h>

struct Query {
    Session session;
    sqlite3_stmt *statement;
    bool has_row; /* that has not been taken yet */
};

static bool examine_with(const ViewSet *views, const char *text, QueryNeeds *needs, Error *error)
{
    Session session;
    sqlite3_stmt *statement =
        session_open(&session, views, NULL, error) ? session_prepare(&session, text, error) : NULL;
    bool is_valid = statement;
    *needs = session.needs;
    sqlite3_finalize(statement);
    session_close(&session);
    return is_valid;
}

/* A report's views have columns of their own, and it is not known yet what the files are. */
bool query_examine(const char *text, QueryNeeds *needs, Error *error)
{
    Error ignored;
    return examine_with(&timed_views, text, needs, error) ||
           examine_with(&report_views, text, needs, &ignored);
}

static bool step(Query *query, Error *error)
{
    int status = sqlite3_step(query->statement);
    query->has_row = status == SQLITE_ROW;
    return query->has_row || status == SQLITE_DONE || session_fail(&query->session, error);
}

Query *query_start(const char *text, ViewRequest request, Error *error)
{
    Query *query = memory_zeroed(1, sizeof *query);
    request.by = USUAL_GROUPING;
    if (session_open(&query->session, views_for(request.selection.trace), &request, error))
        query->statement = session_prepare(&query->session, text, error);
    progress_begin(request.selection.progress, "Querying", 0);
    if (query->statement && step(query, error))
        return query;
    query_free(query);
    return NULL;
}

/* SQL types each value, and a table each column, so a page is read before its columns are made. */
typedef struct {
    Value value;
    Storage storage;
} ResultCell;

typedef ARRAY(ResultCell) ResultCells;

static Value keep_safely(Table *table, Text text)
{
    AUTO(buffer_free) Buffer safe = {0};
    escape_for_terminal(&safe, text);
    return table_keep_text(table, buffer_text(&safe));
}

static ResultCell read_cell(sqlite3_stmt *statement, int column, Table *table)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return (ResultCell){value_integer(sqlite3_column_int64(statement, column)), STORED_INTEGER};
    if (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(statement, column)))
        return (ResultCell){value_real(sqlite3_column_double(statement, column)), STORED_REAL};
    if (type == SQLITE_NULL || type == SQLITE_FLOAT)
        return (ResultCell){NO_VALUE, STORED_INTEGER};
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    return (ResultCell){
        keep_safely(table, (Text){bytes, (size_t)sqlite3_column_bytes(statement, column)}),
        STORED_TEXT};
}

static Value convert(Table *table, ResultCell cell, ValueType type)
{
    if (!cell.value.is_present || cell.storage == STORED_TEXT)
        return cell.value;
    bool is_integer = cell.storage == STORED_INTEGER;
    if (type_is_text(type))
        return table_keep_text(table,
                               (is_integer ? format_text("%lld", (long long)cell.value.integer)
                                           : format_text("%.15g", cell.value.real))
                                   .text);
    return is_integer && type_is_real(type) ? value_real((double)cell.value.integer) : cell.value;
}

static void add_columns(const Query *query, const ResultCells *cells, Table *table)
{
    int count = sqlite3_column_count(query->statement);
    for (int column = 0; column < count; column++) {
        Storage widest = STORED_INTEGER;
        for (size_t i = (size_t)column; i < cells->count; i += (size_t)count)
            widest = MAX(widest, cells->items[i].storage);
        const char *title =
            keep_safely(table, text_of(sqlite3_column_name(query->statement, column))).text;
        table_add_column(table, result_column(title, widest, table_find_names(table) == NO_COLUMN));
    }
}

/* An id says all about the row. A name alone at least says how to shorten it. */
static void find_subject(Query *query, RowHandle row, int id_column)
{
    const Selection *selection = &query->session.request.selection;
    Value id = id_column == NO_COLUMN ? NO_VALUE : table_cell(row.table, row.index, id_column);
    int name_column = table_find_names(row.table);
    Value name =
        name_column == NO_COLUMN ? NO_VALUE : table_cell(row.table, row.index, name_column);
    if (id.is_present && id.integer >= 0 && (uint64_t)id.integer < selection->trace->events.count) {
        row.about->target = target_event((EventId)id.integer);
        row.about->subject = event_subject(selection->catalog, (EventId)id.integer);
    }
    NameId known = name.is_present ? event_index_find_name(&query->session.index, name.text) : 0;
    if (known && (selection->trace->names.kinds.items[known] & KINDS(KIND_KERNEL)))
        row.about->kind = KIND_KERNEL;
}

static void add_rows(Query *query, const ResultCells *cells, Table *table)
{
    int id_column = table_find_column(table, TEXT("id"));
    if (id_column != NO_COLUMN && table->columns[id_column].type != VALUE_ID)
        id_column = NO_COLUMN;
    for (const ResultCell *cell = cells->items; cell < cells->items + cells->count;) {
        RowHandle row = table_add_row(table, NO_ROW_INDEX);
        for (int column = 0; column < table->column_count; column++)
            row_set_at(row, column, convert(table, *cell++, table->columns[column].type));
        find_subject(query, row, id_column);
    }
}

bool query_next(Query *query, size_t limit, Table *table, Error *error)
{
    table_init(table, NULL, 0);
    table->is_prediction = query->session.request.selection.trace->prediction;
    AUTO_FREE ResultCells cells = {0};
    bool is_sound = true;
    for (size_t row = 0; row < limit && query->has_row; row++) {
        for (int column = 0; column < sqlite3_column_count(query->statement); column++)
            ARRAY_PUSH(cells, read_cell(query->statement, column, table));
        is_sound = step(query, error);
    }
    add_columns(query, &cells, table);
    add_rows(query, &cells, table);
    table_sort(table, 0);
    return is_sound;
}

bool query_is_done(const Query *query)
{
    return !query->has_row;
}

void query_free(Query *query)
{
    if (!query)
        return;
    sqlite3_finalize(query->statement);
    session_close(&query->session);
    memory_free(query);
}
