/* Reads event tables. Ranges of row ids split a table between threads, a connection each, and rows
 * arrive as the arguments of an aggregate function, which is twice as fast as stepping. */
#include "gpuscope/base/memory.h"
#include "schema.h"

enum { ROWS_PER_PIECE = 1 << 17, FEWEST_BYTES_PER_ROW = 16 };

typedef struct {
    Load *load;
    const void *context;
    size_t table;
    Range rows;      /* their ids */
    uint64_t weight; /* its share of the file's progress */
    bool reads_rows; /* else only the earliest start is wanted */
    Builder *builder;
    int64_t earliest;
    size_t unpaired, missing_strings;
    bool is_damaged, has_failed;
    char *failure;
} Piece;

typedef ARRAY(Piece) Pieces;

typedef struct {
    Piece *piece;
    Scan scan;
    Cells cells;
    CellId arguments[CELL_COUNT]; /* the cell of each argument after the row id */
    int argument_count;
    bool has_wild_row_id;
} Reader;

static void receive_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    Reader *reader = sqlite3_user_data(call);
    Cells *cells = &reader->cells;
    cells->present = 0;
    for (int i = 1; i < count; i++) {
        CellId cell = reader->arguments[i - 1];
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
    uint64_t row_id = (uint64_t)sqlite3_value_int64(values[0]);
    cells->position = (uint64_t)reader->piece->table << ROW_ID_BITS | row_id;
    reader->has_wild_row_id = row_id >> ROW_ID_BITS;
    if (cells->value[CELL_START] > 0)
        reader->piece->earliest = MIN(reader->piece->earliest, cells->value[CELL_START]);
    if (reader->piece->reads_rows && !reader->has_wild_row_id)
        reader->scan.table->read(&reader->scan, cells);
    if (reader->has_wild_row_id || builder_has_failed(reader->scan.builder))
        sqlite3_result_error(call, "row ids out of range", -1);
}

static void finish_rows(sqlite3_context *call)
{
    sqlite3_result_null(call);
}

static bool is_wanted_cell(const Piece *piece, CellId cell)
{
    if (!piece->reads_rows)
        return cell == CELL_START;
    if (cell >= CELL_REGISTERS)
        return builder_needs(piece->builder, NEED_RESOURCES);
    if (cell >= CELL_BYTES)
        return builder_needs(piece->builder, NEED_PAYLOADS);
    return cell != CELL_CORRELATION || builder_needs(piece->builder, NEED_LINKS);
}

/* Adds the first alternative that this file has. */
static bool add_column(Buffer *sql, const Database *database, const Messages *columns,
                       const char *specification)
{
    Text part;
    if (specification[0] == '(') {
        for (Text rest = text_of(specification); text_split(&rest, "$", &part);)
            sql_append(sql, "%.*s%w", (int)part.length, part.bytes,
                       rest.bytes ? database->suffix : "");
        return true;
    }
    for (Text rest = text_of(specification); text_split(&rest, "|", &part);) {
        if (!columns_have(columns, part))
            continue;
        buffer_printf(sql, "\"%.*s\"", (int)part.length, part.bytes);
        return true;
    }
    return false;
}

/* Only speeds things up: the builder applies the window too. */
static void add_window(Buffer *sql, const Reader *reader)
{
    const EventTable *table = reader->scan.table;
    const LoadScope *scope = &reader->scan.builder->scope;
    Range window = table->kinds & WORK_KINDS ? scope->gpu_window : scope->host_window;
    if (range_is_all(window) || range_is_empty(window) || table->is_whole)
        return;
    sql_append(sql, " AND \"%s\" <= %lld", table->columns[CELL_START], (long long)window.end);
    if (table->columns[CELL_END])
        sql_append(sql, " AND (\"%s\" >= %lld OR \"%s\" >= %lld OR \"%s\" IS NULL)",
                   table->columns[CELL_END], (long long)window.start, table->columns[CELL_START],
                   (long long)window.start, table->columns[CELL_END]);
}

static bool is_essential(const EventTable *table, CellId cell)
{
    return cell == CELL_START || cell == CELL_END ||
           (cell == CELL_NAME && (table->kinds & KINDS(KIND_KERNEL)));
}

static bool build_query(Reader *reader, Buffer *sql, Error *error)
{
    const Database *database = &reader->scan.database;
    const EventTable *table = reader->scan.table;
    const char *name = database_table(database, table->name);
    if (!name)
        return FAIL(error, "the file has changed since it was opened; open it again");
    Messages columns = {0};
    database_columns(database, name, &columns);
    const char *missing = NULL;
    buffer_add(sql, "SELECT receive(t.rowid");
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        if (!table->columns[cell] || !is_wanted_cell(reader->piece, cell))
            continue;
        size_t before = sql->length;
        buffer_add(sql, ", ");
        if (add_column(sql, database, &columns, table->columns[cell])) {
            reader->arguments[reader->argument_count++] = cell;
            continue;
        }
        buffer_truncate(sql, before);
        if (is_essential(table, cell))
            missing = table->columns[cell];
    }
    messages_free(&columns);
    sql_append(sql, ") FROM \"%w\" t NOT INDEXED WHERE t.rowid BETWEEN %lld AND %lld", name,
               (long long)reader->piece->rows.start, (long long)reader->piece->rows.end);
    add_window(sql, reader);
    return !missing || FAIL(error,
                            "an unknown schema: table %s has no column \"%s\"; it may come from a "
                            "newer profiler than this gpuscope knows, so try a newer gpuscope",
                            table->name, missing);
}

static bool read_rows(Reader *reader, Error *error)
{
    const Database *database = &reader->scan.database;
    Buffer sql = {0};
    bool is_read = build_query(reader, &sql, error);
    sqlite3_create_function(database->handle, "receive", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                            reader, NULL, receive_row, finish_rows);
    if (is_read && !database_run(database, "%s", sql.bytes) &&
        !builder_has_failed(reader->scan.builder)) {
        reader->piece->is_damaged = sqlite3_errcode(database->handle) == SQLITE_CORRUPT;
        is_read = reader->piece->is_damaged || database_fail(database, error);
    }
    if (reader->scan.table->finish)
        reader->scan.table->finish(&reader->scan);
    buffer_free(&sql);
    return is_read;
}

static void close_scan(Scan *scan)
{
    sqlite3_finalize(scan->string_query);
    for (size_t i = 0; i < LOOKUP_COUNT; i++)
        sqlite3_finalize(scan->lookups[i]);
    interner_free(&scan->strings);
    number_map_free(&scan->string_numbers);
    database_close(&scan->database);
}

static void read_piece(void *context, size_t index)
{
    Piece *piece = (Piece *)context + index;
    const Load *load = piece->load;
    const Schema *schema = load->input->format->schema;
    Reader *reader = memory_zeroed(1, sizeof *reader);
    reader->piece = piece;
    reader->scan = (Scan){.table = &schema->tables[piece->table],
                          .context = piece->context,
                          .builder = piece->builder,
                          .schema = schema};
    Error error;
    if (!database_open(&reader->scan.database, load->input, load->progress, &error) ||
        !read_rows(reader, &error))
        piece->failure = memory_copy_text(error.message);
    piece->unpaired = reader->scan.unpaired;
    piece->missing_strings = reader->scan.missing_strings;
    progress_advance(load->progress, piece->weight);
    close_scan(&reader->scan);
    free(reader);
}

/* The split depends on the file alone, so the result is the same for any number of threads. */
static void split_table(Pieces *pieces, Piece whole, const Database *database,
                        const EventTable *table)
{
    const char *name = database_table(database, table->name);
    int64_t first = database_number(database, -1, "SELECT min(rowid) FROM \"%w\"", name);
    if (first == -1 && sqlite3_errcode(database->handle) == SQLITE_OK &&
        !database_number(database, 1, "SELECT EXISTS (SELECT 1 FROM \"%w\")", name))
        return;
    int64_t last = database_number(database, -1, "SELECT max(rowid) FROM \"%w\"", name);
    bool is_known = first >= 0 && last >= first && last < TIME_LIMIT;
    int64_t most_rows = whole.load->input->file.contents.size / FEWEST_BYTES_PER_ROW;
    int64_t rows = is_known ? MIN(last - first + 1, most_rows) : 1;
    int64_t count = table->is_whole ? 1 : rows / ROWS_PER_PIECE + 1;
    int64_t stride = is_known ? (last - first) / count + 1 : 0;
    for (int64_t i = 0; i < count; i++) {
        whole.rows = (Range){i ? first + i * stride : INT64_MIN,
                             i + 1 < count ? first + (i + 1) * stride - 1 : INT64_MAX};
        whole.weight = (uint64_t)(rows / count + 1);
        ARRAY_PUSH(*pieces, whole);
    }
}

static Pieces plan_pieces(Load *load, const Database *database, const void *context,
                          bool wants_lazy)
{
    const Schema *schema = load->input->format->schema;
    Demand demand = load->scope.demand;
    Pieces pieces = {0};
    for (size_t i = 0; i < schema->table_count; i++) {
        const EventTable *table = &schema->tables[i];
        const char *name = database_table(database, table->name);
        if (!name)
            continue;
        if (table->is_lazy && !wants_lazy)
            load->source->has_unloaded_counters |=
                database_number(database, 0, "SELECT 1 FROM \"%w\"", name) > 0;
        bool is_wanted = table->kinds ? table->kinds & demand.kinds : demand.needs & NEED_COUNTERS;
        if (table->is_lazy == wants_lazy &&
            (is_wanted || (table->sets_zero && (demand.needs & NEED_CLOCK))))
            split_table(&pieces,
                        (Piece){.load = load,
                                .context = context,
                                .table = i,
                                .reads_rows = is_wanted,
                                .earliest = TIME_LIMIT},
                        database, table);
    }
    return pieces;
}

/* Row ids can have gaps, so rows are really counted before a load is refused. */
static bool check_room(Load *load, const Database *database, const Pieces *pieces)
{
    const EventTable *tables = load->input->format->schema->tables;
    uint64_t estimate = 0;
    for (size_t i = 0; i < pieces->count; i++)
        estimate += pieces->items[i].reads_rows ? pieces->items[i].weight : 0;
    if (!range_is_all(load->scope.gpu_window) || load_expect_events(load, estimate))
        return true;
    uint64_t count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        if (piece->reads_rows && piece->rows.start == INT64_MIN)
            count += (uint64_t)database_number(database, 0, "SELECT count(*) FROM \"%w\"",
                                               database_table(database, tables[piece->table].name));
    }
    return load_expect_events(load, count);
}

static bool collect(Load *load, const Pieces *pieces)
{
    const EventTable *tables = load->input->format->schema->tables;
    Piece sum = {.is_damaged = load->input->is_cut};
    for (size_t i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        if (piece->failure && !sum.has_failed)
            error_set(&load->error, "%s", piece->failure);
        if (tables[piece->table].sets_zero)
            load->source->zero = MIN(load->source->zero, piece->earliest);
        sum.has_failed |= piece->failure != NULL;
        sum.is_damaged |= piece->is_damaged;
        sum.unpaired += piece->unpaired;
        sum.missing_strings += piece->missing_strings;
        free(piece->failure);
    }
    load->skipped += sum.unpaired;
    load->source->is_damaged |= sum.is_damaged;
    if (sum.is_damaged)
        messages_add(
            &load->warnings,
            "partial: the database is %s, and only what could be read is loaded; copy it again",
            load->input->is_cut ? "cut short" : "damaged");
    if (sum.unpaired)
        messages_add(&load->warnings, "%s left out: the other half of the pair is missing",
                     format_counted((int64_t)sum.unpaired, "range marker").text);
    if (sum.missing_strings)
        messages_add(&load->warnings, "some names are missing from the string table");
    return !sum.has_failed;
}

static void count_rows(Source *source, const Database *database, const char *globs)
{
    for (size_t i = 0; i < database->tables.count; i++) {
        const char *table = database->tables.items[i];
        if (!database_table_fits(database, table, text_of(globs)))
            continue;
        int64_t rows = database_number(database, 0, "SELECT count(*) FROM \"%w\"", table);
        if (rows)
            ARRAY_PUSH(source->tables, (TableCount){memory_copy_text(table), rows});
    }
}

bool scan_tables(Load *load, const Database *database, const void *context, bool wants_lazy)
{
    Pieces pieces = plan_pieces(load, database, context, wants_lazy);
    bool is_read = check_room(load, database, &pieces);
    if (is_read) {
        int64_t total = 0;
        for (size_t i = 0; i < pieces.count; i++)
            total += (int64_t)pieces.items[i].weight;
        for (size_t i = 0; i < pieces.count; i++) {
            pieces.items[i].weight = (uint64_t)(ratio((int64_t)pieces.items[i].weight, total) *
                                                (double)load->input->file.contents.size);
            pieces.items[i].builder = load_add_builder(load);
        }
        parallel_for(load->jobs, pieces.count, read_piece, pieces.items);
        is_read = collect(load, &pieces);
    }
    const char *counted = load->input->format->schema->counted_tables;
    if ((load->scope.demand.needs & NEED_ROW_COUNTS) && counted && !load->source->tables.count)
        count_rows(load->source, database, counted);
    ARRAY_FREE(pieces);
    return is_read;
}
