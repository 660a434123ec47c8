/* Reads the event tables that a load wants, a builder for each piece. */
#include "rows.h"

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
} Reader;

static bool take_row(void *context, Cells *cells)
{
    Reader *reader = context;
    Piece *piece = reader->piece;
    if (cells->position >> ROW_ID_BITS || builder_has_failed(piece->builder))
        return false;
    cells->position |= (uint64_t)piece->table << ROW_ID_BITS;
    if (cells->value[CELL_START] > 0)
        piece->earliest = MIN(piece->earliest, cells->value[CELL_START]);
    if (piece->reads_rows)
        reader->scan.table->read(&reader->scan, cells);
    return true;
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

/* Only speeds things up: the builder applies the window too. */
static Range window_of(const EventTable *table, const LoadScope *scope)
{
    Range window = scope_window(scope, table->kinds);
    return range_is_empty(window) || table->is_whole || !table->columns[CELL_START] ? ALL_TIME
                                                                                    : window;
}

/* Likewise for its narrowing, where a row shows what that goes by. */
static const LoadScope *screening_scope(const EventTable *table, const LoadScope *scope)
{
    bool has_own_ids =
        table->columns[CELL_CORRELATION] || !(table->kinds & scope->narrowing.launch_kinds);
    return scope_is_narrowed(scope) && table->kinds && !table->is_whole && has_own_ids ? scope
                                                                                       : NULL;
}

static bool is_essential(const EventTable *table, CellId cell)
{
    return cell == CELL_START || cell == CELL_END ||
           (cell == CELL_NAME && (table->kinds & KINDS(KIND_KERNEL)));
}

static const char *find_column(const Schema *schema, const Messages *columns, const char *wanted)
{
    for (const MovedColumn *moved = schema->moved; moved && moved->column; moved++)
        if (strcmp(moved->column, wanted) == 0 && !rows_have_column(columns, wanted) &&
            rows_have_column(columns, moved->key))
            return moved->expression;
    return wanted;
}

static bool choose_columns(const Reader *reader, RowRequest *request, Error *error)
{
    const EventTable *table = reader->scan.table;
    if (!request->table)
        return FAIL(error, "the file has changed since it was opened; open it again");
    AUTO(messages_free) Messages columns = {0};
    database_columns(request->database, request->table, &columns);
    const char *missing = NULL;
    for (CellId cell = 0; cell < CELL_COUNT; cell++) {
        if (!table->columns[cell] || !is_wanted_cell(reader->piece, cell))
            continue;
        request->columns[cell] = find_column(reader->scan.schema, &columns, table->columns[cell]);
        if (is_essential(table, cell) && !rows_have_column(&columns, request->columns[cell]))
            missing = table->columns[cell];
    }
    return !missing || FAIL(error,
                            "an unknown schema: table %s has no column \"%s\"; it may come from a "
                            "newer profiler than this gpuscope knows, so try a newer gpuscope",
                            table->name, missing);
}

static bool read_rows(Reader *reader, Error *error)
{
    Piece *piece = reader->piece;
    Scan *scan = &reader->scan;
    RowRequest request = {
        .input = piece->load->input,
        .database = scan->database,
        .table = database_table(scan->database, scan->table->name),
        .rows = {piece->rows.start, saturating_add(piece->rows.end, scan->table->overrun)},
        .window = window_of(scan->table, &piece->builder->scope),
        .scope = screening_scope(scan->table, &piece->builder->scope),
        .kinds = scan->table->kinds,
        .progress = piece->load->progress,
        .take = take_row,
        .context = reader};
    bool is_read = choose_columns(reader, &request, error);
    if (is_read && !rows_read(&request) && !builder_has_failed(scan->builder)) {
        piece->is_damaged = sqlite3_errcode(scan->database->handle) == SQLITE_CORRUPT;
        is_read = piece->is_damaged || database_fail(scan->database, error);
    }
    if (scan->table->finish)
        scan->table->finish(scan);
    return is_read;
}

static void close_scan(Scan *scan)
{
    sqlite3_finalize(scan->string_query);
    for (size_t i = 0; i < LOOKUP_COUNT; i++)
        sqlite3_finalize(scan->lookups[i]);
    interner_free(&scan->strings);
    interner_free(&scan->labels);
    ARRAY_FREE(scan->annotations);
    number_map_free(&scan->string_numbers);
}

static void read_piece(void *pieces, size_t index, const Database *database, const Error *failure)
{
    Piece *piece = (Piece *)pieces + index;
    if (!database) {
        piece->failure = memory_copy_text(failure->message);
        return;
    }
    const Schema *schema = piece->load->input->format->schema;
    AUTO_FREE Reader *reader = memory_zeroed(1, sizeof *reader);
    reader->piece = piece;
    reader->scan = (Scan){.table = &schema->tables[piece->table],
                          .rows = piece->rows,
                          .context = piece->context,
                          .builder = piece->builder,
                          .database = database,
                          .schema = schema};
    Error error;
    if (!read_rows(reader, &error))
        piece->failure = memory_copy_text(error.message);
    piece->unpaired = reader->scan.unpaired;
    piece->missing_strings = reader->scan.missing_strings;
    progress_advance(piece->load->progress, piece->weight);
    close_scan(&reader->scan);
}

static void split_table(Pieces *pieces, Piece whole, const Database *database,
                        const EventTable *table)
{
    AUTO_FREE RowRanges ranges =
        pieces_split(whole.load->input, database, database_table(database, table->name),
                     table->is_whole, whole.load->scope.narrowing.first_rows);
    for (size_t i = 0; i < ranges.count; i++) {
        whole.rows = ranges.items[i].rows;
        whole.weight = (uint64_t)ranges.items[i].weight;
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
        bool is_wanted = (table->kinds & demand.kinds) || (table->need & demand.needs);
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
        if (pieces->items[i].reads_rows && tables[pieces->items[i].table].need != NEED_SAMPLES)
            estimate += pieces->items[i].weight;
    if (!range_is_all(load->scope.gpu_window) || scope_is_narrowed(&load->scope) ||
        load_expect_events(load, estimate))
        return true;
    uint64_t count = 0;
    FOR_EACH (const Piece, piece, *pieces)
        if (piece->reads_rows && piece->rows.start == INT64_MIN &&
            tables[piece->table].need != NEED_SAMPLES)
            count += (uint64_t)database_number(database, 0, "SELECT count(*) FROM \"%w\"",
                                               database_table(database, tables[piece->table].name));
    return load_expect_events(load, count);
}

static bool collect(Load *load, const Pieces *pieces)
{
    const EventTable *tables = load->input->format->schema->tables;
    Piece sum = {.is_damaged = load->input->is_cut};
    FOR_EACH (const Piece, piece, *pieces) {
        if (piece->failure && !sum.has_failed)
            error_set(&load->error, "%s", piece->failure);
        if (tables[piece->table].sets_zero)
            load->source->zero = MIN(load->source->zero, piece->earliest);
        sum.has_failed |= piece->failure != NULL;
        sum.is_damaged |= piece->is_damaged;
        sum.unpaired += piece->unpaired;
        sum.missing_strings += piece->missing_strings;
        memory_free(piece->failure);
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

static bool keeps_many(const Piece *piece)
{
    const LoadScope *scope = &piece->load->scope;
    KindSet kinds = piece->load->input->format->schema->tables[piece->table].kinds;
    return kinds && piece->weight > RECORDS_PER_BLOCK * 3 / 4 &&
           range_is_all(scope_window(scope, kinds)) && !scope_is_narrowed(scope);
}

bool scan_tables(Load *load, const Database *database, const void *context, bool wants_lazy)
{
    AUTO_FREE Pieces pieces = plan_pieces(load, database, context, wants_lazy);
    bool is_read = check_room(load, database, &pieces);
    if (is_read) {
        int64_t total = 0;
        for (size_t i = 0; i < pieces.count; i++)
            total += (int64_t)pieces.items[i].weight;
        FOR_EACH (Piece, piece, pieces) {
            piece->builder = load_add_builder(load);
            piece->builder->expects_many = keeps_many(piece);
            piece->weight = (uint64_t)(ratio((int64_t)piece->weight, total) *
                                       (double)load->input->file.contents.size);
        }
        pieces_run(readers_of(load), pieces.count, read_piece, pieces.items);
        is_read = collect(load, &pieces);
    }
    const char *counted = load->input->format->schema->counted_tables;
    if ((load->scope.demand.needs & NEED_ROW_COUNTS) && counted && !load->source->tables.count)
        count_rows(load->source, database, counted);
    return is_read;
}
