/* Splits tables by row id, and reads the pieces side by side. */
#include "rows.h"

enum { ROWS_PER_PIECE = RECORDS_PER_BLOCK - 1, FEWEST_BYTES_PER_ROW = 16 };

RowRanges pieces_split(const Input *input, const Database *database, const char *table,
                       bool is_whole, int64_t first_rows)
{
    RowRanges pieces = {0};
    int64_t first = database_number(database, -1, "SELECT min(rowid) FROM \"%w\"", table);
    if (first == -1 && sqlite3_errcode(database->handle) == SQLITE_OK &&
        !database_number(database, 1, "SELECT EXISTS (SELECT 1 FROM \"%w\")", table))
        return pieces;
    int64_t last = database_number(database, -1, "SELECT max(rowid) FROM \"%w\"", table);
    if (first_rows) {
        ARRAY_PUSH(pieces,
                   (RowRange){{INT64_MIN, saturating_add(first, first_rows - 1)}, first_rows});
        return pieces;
    }
    bool is_known = first >= 0 && last >= first && last < TIME_LIMIT;
    /* The ids of a real table may have gaps. */
    int64_t most_rows =
        input_virtual_tables(input) ? INT64_MAX : input->file.contents.size / FEWEST_BYTES_PER_ROW;
    int64_t rows = is_known ? MIN(last - first + 1, most_rows) : 1;
    int64_t count = is_whole ? 1 : rows / ROWS_PER_PIECE + 1;
    int64_t stride = is_known ? (last - first) / count + 1 : 0;
    for (int64_t i = 0; i < count; i++) {
        Range ids = {i ? first + i * stride : INT64_MIN,
                     i + 1 < count ? first + (i + 1) * stride - 1 : INT64_MAX};
        ARRAY_PUSH(pieces, (RowRange){ids, rows / count + 1});
    }
    return pieces;
}

typedef struct {
    Readers readers;
    size_t count;
    void (*run)(void *context, size_t index, const Database *database, const Error *error);
    void *context;
    atomic_size_t next;
} Queue;

/* A connection serves many pieces, since opening one parses the whole schema. */
static void serve_queue(void *context, size_t thread)
{
    Queue *queue = context;
    (void)thread;
    Database database;
    Error error;
    bool is_open = database_open(&database, queue->readers.input, queue->readers.progress, &error);
    for (size_t i = queue->next++; i < queue->count; i = queue->next++)
        queue->run(queue->context, i, is_open ? &database : NULL, &error);
    database_close(&database);
}

void pieces_run(Readers readers, size_t count,
                void (*run)(void *context, size_t index, const Database *database,
                            const Error *error),
                void *context)
{
    parallel_for(readers.jobs, MIN((size_t)MAX(readers.jobs, 1), count), serve_queue,
                 &(Queue){readers, count, run, context, 0});
}

typedef struct {
    RowRequest request;
    bool (*passes)(const void *context, const Cells *cells);
    RowRanges pieces;
    FoundRows *found; /* for each piece */
} RowSearch;

typedef struct {
    const RowSearch *search;
    FoundRows found;
} PieceSearch;

static bool test_row(void *context, Cells *cells)
{
    PieceSearch *own = context;
    const int64_t *value = cells->value;
    if (own->search->passes(own->search->request.context, cells))
        ARRAY_PUSH(own->found, (FoundRow){(int64_t)cells->position, value[CELL_START],
                                          value[CELL_NAME], value[CELL_THREAD], value[CELL_KEY]});
    return true;
}

static void search_piece(void *context, size_t index, const Database *database, const Error *error)
{
    const RowSearch *search = context;
    (void)error;
    PieceSearch own = {.search = search};
    RowRequest request = search->request;
    request.database = database;
    request.rows = search->pieces.items[index].rows;
    request.take = test_row;
    request.context = &own;
    if (database)
        rows_read(&request);
    search->found[index] = own.found;
}

FoundRows pieces_find(Readers readers, RowRequest request,
                      bool (*passes)(const void *context, const Cells *cells))
{
    FoundRows all = {0};
    request.table = database_table(request.database, request.table);
    if (!request.table)
        return all;
    request.input = readers.input;
    request.progress = readers.progress;
    RowSearch search = {
        request, passes,
        pieces_split(readers.input, request.database, request.table, false, readers.first_rows),
        NULL};
    search.found = memory_zeroed(search.pieces.count, sizeof *search.found);
    pieces_run(readers, search.pieces.count, search_piece, &search);
    for (size_t i = 0; i < search.pieces.count; i++) {
        for (size_t j = 0; j < search.found[i].count; j++)
            ARRAY_PUSH(all, search.found[i].items[j]);
        ARRAY_FREE(search.found[i]);
    }
    memory_free(search.found);
    ARRAY_FREE(search.pieces);
    return all;
}
