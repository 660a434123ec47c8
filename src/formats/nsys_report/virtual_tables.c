/* Shows a report's tables to SQLite, and gives the loader their rows without it. */
#include "report.h"

#include "gpuscope/base/emergency.h"

typedef struct {
    sqlite3_vtab base;
    const Input *input;
    ReportTableId id;
    ReportReader *reader; /* shared by its cursors, so that a batch is not unpacked for each */
} VirtualTable;

typedef struct {
    sqlite3_vtab_cursor base;
    Range left; /* the ids that are still to come */
    bool is_descending;
} VirtualCursor;

static ReportTableId find_table(const char *name)
{
    ReportTableId id = 0;
    while (id < REPORT_TABLE_COUNT && strcmp(report_tables[id].name, name) != 0)
        id++;
    return id;
}

static void add_definition(Buffer *sql, const ReportTable *table)
{
    static const char *const types[] = {[STORED_NUMBER] = "INTEGER",
                                        [STORED_OPTIONAL] = "INTEGER",
                                        [STORED_TEXT] = "TEXT",
                                        [STORED_ROW_ID] = "INTEGER PRIMARY KEY"};
    sql_append(sql, "CREATE TABLE \"%w\" (", table->name);
    for (const ReportColumn *column = table->columns; column->name; column++)
        sql_append(sql, "\"%w\" %s%s", column->name, types[column->stored_as],
                   column[1].name ? ", " : ")");
}

/* The arguments are the names of the module, the schema and the table. */
static int connect_table(sqlite3 *handle, void *input, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **error)
{
    (void)error;
    ReportTableId id = find_table(arguments[count - 1]);
    AUTO(buffer_free) Buffer sql = {0};
    add_definition(&sql, &report_tables[id]);
    int status = sqlite3_declare_vtab(handle, sql.bytes);
    if (status != SQLITE_OK)
        return status;
    VirtualTable *table = memory_allocate(1, sizeof *table);
    *table = (VirtualTable){.input = input, .id = id, .reader = report_reader_new(input, id)};
    *result = &table->base;
    return SQLITE_OK;
}

/* With the same function for both, SQLite would make a table of the module's own name. */
static int create_table(sqlite3 *handle, void *input, int count, const char *const *arguments,
                        sqlite3_vtab **result, char **error)
{
    return connect_table(handle, input, count, arguments, result, error);
}

static int disconnect_table(sqlite3_vtab *base)
{
    report_reader_free(((VirtualTable *)base)->reader);
    memory_free(base);
    return SQLITE_OK;
}

static bool is_row_id(const VirtualTable *table, int column)
{
    return column < 0 || report_tables[table->id].columns[column].stored_as == STORED_ROW_ID;
}

/* The plan's text has a letter for each bound on the row id. SQLite still tests them itself. */
static int plan_search(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const VirtualTable *table = (VirtualTable *)base;
    AUTO(buffer_free) Buffer bounds = {0};
    double rows = (double)((const Report *)table->input->state)->rows[table->id];
    for (int i = 0; i < plan->nConstraint; i++) {
        int test = plan->aConstraint[i].op;
        bool is_lower = test == SQLITE_INDEX_CONSTRAINT_GE || test == SQLITE_INDEX_CONSTRAINT_GT;
        bool is_upper = test == SQLITE_INDEX_CONSTRAINT_LE || test == SQLITE_INDEX_CONSTRAINT_LT;
        bool is_equal = test == SQLITE_INDEX_CONSTRAINT_EQ;
        if (!plan->aConstraint[i].usable || !is_row_id(table, plan->aConstraint[i].iColumn) ||
            !(is_lower || is_upper || is_equal))
            continue;
        buffer_add(&bounds, is_equal ? "=" : is_lower ? ">" : "<");
        plan->aConstraintUsage[i].argvIndex = (int)bounds.length;
        rows = is_equal ? 1 : rows / 2;
    }
    plan->orderByConsumed = plan->nOrderBy == 1 && is_row_id(table, plan->aOrderBy[0].iColumn);
    plan->idxNum = plan->orderByConsumed && plan->aOrderBy[0].desc;
    plan->idxStr = sqlite3_mprintf("%s", buffer_text(&bounds));
    plan->needToFreeIdxStr = true;
    plan->estimatedCost = rows + 1;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    *cursor = memory_zeroed(1, sizeof(VirtualCursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    memory_free(cursor);
    return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *base, int is_descending, const char *bounds, int count,
                        sqlite3_value **values)
{
    VirtualCursor *cursor = (VirtualCursor *)base;
    const VirtualTable *table = (VirtualTable *)base->pVtab;
    cursor->is_descending = is_descending;
    cursor->left = report_row_ids(table->input->state, table->id);
    for (int i = 0; i < count; i++) {
        int64_t id = sqlite3_value_int64(values[i]);
        if (bounds[i] != '<')
            cursor->left.start = MAX(cursor->left.start, id);
        if (bounds[i] != '>')
            cursor->left.end = MIN(cursor->left.end, id);
    }
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    VirtualCursor *cursor = (VirtualCursor *)base;
    if (cursor->is_descending)
        cursor->left.end--;
    else
        cursor->left.start++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((VirtualCursor *)base)->left.start > ((VirtualCursor *)base)->left.end;
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const VirtualCursor *cursor = (VirtualCursor *)base;
    *id = cursor->is_descending ? cursor->left.end : cursor->left.start;
    return SQLITE_OK;
}

/* False for NULL. */
static inline bool read_number(const ReportRow *row, const ReportColumn *column, int64_t *number)
{
    const WireMessage *message = &row->levels[column->level];
    *number =
        column->stored_as == STORED_ROW_ID ? row->id : message_integer(message, column->field);
    return column->stored_as != STORED_OPTIONAL || message_has(message, column->field);
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *call, int place)
{
    const VirtualTable *table = (VirtualTable *)cursor->pVtab;
    const ReportColumn *column = &report_tables[table->id].columns[place];
    sqlite3_int64 id = 0;
    give_row_id(cursor, &id);
    const ReportRow *row = report_read_row(table->reader, id);
    if (!row)
        return SQLITE_CORRUPT;
    int64_t number = 0;
    Text text = message_text(&row->levels[column->level], column->field);
    if (column->stored_as == STORED_TEXT)
        sqlite3_result_text64(call, text.bytes, text.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    else if (read_number(row, column, &number))
        sqlite3_result_int64(call, number);
    return SQLITE_OK;
}

static const sqlite3_module module = {.xCreate = create_table,
                                      .xConnect = connect_table,
                                      .xBestIndex = plan_search,
                                      .xDisconnect = disconnect_table,
                                      .xDestroy = disconnect_table,
                                      .xOpen = open_cursor,
                                      .xClose = close_cursor,
                                      .xFilter = start_search,
                                      .xNext = next_row,
                                      .xEof = is_at_end,
                                      .xColumn = give_column,
                                      .xRowid = give_row_id};

/* As in an export, a table without rows is not there. */
static bool attach(const Database *database, const Input *input)
{
    const Report *report = input->state;
    if (sqlite3_create_module(database->handle, "report", &module, (void *)input) != SQLITE_OK)
        emergency_out_of_memory();
    bool is_attached = true;
    for (size_t i = 0; i < REPORT_TABLE_COUNT && is_attached; i++)
        if (report->rows[i] || i == REPORT_STRINGS)
            is_attached = database_run(database, "CREATE VIRTUAL TABLE %s.\"%w\" USING report",
                                       database->schema, report_tables[i].name);
    return is_attached;
}

static void define(Buffer *sql, const char *table)
{
    add_definition(sql, &report_tables[find_table(table)]);
}

/* The column of each cell that is wanted, or NULL. */
static void find_columns(const RowRequest *request, const ReportTable *table,
                         const ReportColumn **columns)
{
    AUTO(messages_free) Messages names = {0};
    for (const ReportColumn *column = table->columns; column->name; column++)
        messages_add_raw(&names, column->name);
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        int place = request->columns[cell] ? rows_find_column(&names, request->columns[cell]) : -1;
        columns[cell] = place < 0 ? NULL : &table->columns[place];
    }
}

static void fill_cells(Cells *cells, const ReportRow *row, const ReportColumn *const *columns)
{
    cells->present = 0;
    cells->position = (uint64_t)row->id;
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        const ReportColumn *column = columns[cell];
        if (column && cell == CELL_TEXT)
            cells->text = message_text(&row->levels[column->level], column->field);
        else if (column)
            cells->present |= (uint32_t)read_number(row, column, &cells->value[cell]) << cell;
    }
}

static Range read_rows(const RowRequest *request)
{
    ReportTableId table = find_table(request->table);
    const ReportColumn *columns[CELL_COUNT];
    find_columns(request, &report_tables[table], columns);
    Range all = report_row_ids(request->input->state, table);
    Range left = {MAX(all.start, request->rows.start), MIN(all.end, request->rows.end)};
    ReportReader *reader = report_reader_new(request->input, table);
    Cells cells = {0};
    for (; left.start <= left.end && !progress_cancelled(request->progress); left.start++) {
        const ReportRow *row = report_read_row(reader, left.start);
        if (!row)
            break;
        fill_cells(&cells, row, columns);
        if (rows_wants(request, &cells) && !request->take(request->context, &cells))
            break;
    }
    report_reader_free(reader);
    return left;
}

const VirtualTables report_virtual_tables = {attach, define, read_rows};
