/* Reads rows through SQLite. They arrive as the arguments of an aggregate function, which is twice
 * as fast as stepping. */
#include "rows.h"

typedef struct {
    const RowRequest *request;
    Cells cells;
    CellId arguments[CELL_COUNT]; /* the cell of each argument after the row id */
    int argument_count;
    bool has_seen_row;
    int64_t last_id;
} Receiver;

bool rows_have_column(const Messages *columns, const char *specification)
{
    return specification[0] == '(' || rows_find_column(columns, specification) >= 0;
}

/* After a lookup fails, SQLite finds its place in the scan again by row id. Among ids that damage
 * has put out of order, that may be an earlier place, and the scan would never end. */
static bool moves_forward(Receiver *receiver, int64_t id)
{
    bool is_later = !receiver->has_seen_row || id > receiver->last_id;
    receiver->has_seen_row = true;
    receiver->last_id = id;
    return is_later;
}

static void receive_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    Receiver *receiver = sqlite3_user_data(call);
    Cells *cells = &receiver->cells;
    int64_t id = sqlite3_value_int64(values[0]);
    if (!moves_forward(receiver, id)) {
        sqlite3_result_error_code(call, SQLITE_CORRUPT);
        return;
    }
    cells->present = 0;
    for (int i = 1; i < count; i++) {
        CellId cell = receiver->arguments[i - 1];
        if (cell == CELL_TEXT) {
            const char *bytes = sqlite3_value_type(values[i]) == SQLITE_BLOB
                                    ? sqlite3_value_blob(values[i])
                                    : (const char *)sqlite3_value_text(values[i]);
            cells->text = (Text){bytes, bytes ? (size_t)sqlite3_value_bytes(values[i]) : 0};
            continue;
        }
        cells->value[cell] = sqlite3_value_int64(values[i]);
        if (cells->value[cell] || sqlite3_value_type(values[i]) != SQLITE_NULL)
            cells->present |= 1U << cell;
    }
    cells->position = (uint64_t)id;
    if (rows_wants(receiver->request, cells) &&
        !receiver->request->take(receiver->request->context, cells))
        sqlite3_result_error(call, "row ids out of range", -1);
}

static void finish_rows(sqlite3_context *call)
{
    sqlite3_result_null(call);
}

static void add_column(Buffer *sql, const Database *database, const Messages *columns,
                       const char *specification)
{
    if (specification[0] != '(') {
        sql_append(sql, "\"%w\"", columns->items[rows_find_column(columns, specification)]);
        return;
    }
    Text part;
    for (Text rest = text_of(specification); text_split(&rest, "$", &part);)
        sql_append(sql, "%.*s%w", (int)part.length, part.bytes, rest.bytes ? database->suffix : "");
}

/* Only speeds things up: the rows are tested again when they arrive. */
static void add_window(Buffer *sql, const RowRequest *request)
{
    const char *start = request->columns[CELL_START];
    const char *end = request->columns[CELL_END];
    Range window = request->window;
    if (range_is_all(window) || start[0] == '(')
        return;
    sql_append(sql, " AND coalesce(\"%s\", 0) <= %lld", start, (long long)window.end);
    if (end)
        sql_append(sql, " AND (\"%s\" >= %lld OR coalesce(\"%s\", 0) >= %lld OR \"%s\" IS NULL)",
                   end, (long long)window.start, start, (long long)window.start, end);
}

static void build_query(Receiver *receiver, Range rows, Buffer *sql)
{
    const RowRequest *request = receiver->request;
    AUTO(messages_free) Messages columns = {0};
    database_columns(request->database, request->table, &columns);
    buffer_add(sql, "SELECT receive(t.rowid");
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        if (!request->columns[cell] || !rows_have_column(&columns, request->columns[cell]))
            continue;
        buffer_add(sql, ", ");
        add_column(sql, request->database, &columns, request->columns[cell]);
        receiver->arguments[receiver->argument_count++] = cell;
    }
    sql_append(sql, ") FROM \"%w\" t NOT INDEXED WHERE t.rowid BETWEEN %lld AND %lld",
               request->table, (long long)rows.start, (long long)rows.end);
    add_window(sql, request);
}

bool rows_read(const RowRequest *request)
{
    const VirtualTables *virtual = input_virtual_tables(request->input);
    Range rows = request->rows;
    if (!request->avoids_pages)
        rows = virtual ? virtual->read_rows(request) : rows_read_pages(request);
    if (rows.start > rows.end)
        return true;
    Receiver receiver = {.request = request};
    AUTO(buffer_free) Buffer sql = {0};
    build_query(&receiver, rows, &sql);
    sqlite3_create_function(request->database->handle, "receive", -1,
                            SQLITE_UTF8 | SQLITE_DIRECTONLY, &receiver, NULL, receive_row,
                            finish_rows);
    return database_run(request->database, "%s", sql.bytes);
}
