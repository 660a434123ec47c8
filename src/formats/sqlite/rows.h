/* Reads the rows of a table, in pieces side by side. */
#ifndef GPUSCOPE_FORMATS_SQLITE_ROWS_H
#define GPUSCOPE_FORMATS_SQLITE_ROWS_H

#include "schema.h"

/* Reads chosen columns of a stretch of a table: from its pages where it can, and else through
 * SQLite. */
typedef struct {
    const Input *input;
    const Database *database;
    const char *table;               /* its name in the file */
    const char *columns[CELL_COUNT]; /* as for an EventTable; NULL for a cell that is not wanted */
    Range rows;                      /* their ids */
    Range window; /* rows that end before it or start after it are passed over; or ALL_TIME */
    const LoadScope *scope; /* if it is set, its narrowing passes over rows too */
    KindSet kinds;          /* of their events, for that */
    const Progress *progress;
    /* A row's position is its id. False ends the reading. */
    bool (*take)(void *context, Cells *cells);
    void *context;
    bool avoids_pages; /* for comparing the two ways */
} RowRequest;

/* Whether a row is wanted, by its times and its correlation alone. */
static inline bool rows_wants(const RowRequest *request, const Cells *cells)
{
    return cells_touch(cells, request->window) &&
           (!request->scope || scope_lets_through(request->scope, request->kinds, cells_time(cells),
                                                  correlation_of(cells->value[CELL_CORRELATION])));
}

/* Whether the table has the column or one of its alternatives. An expression always counts. */
bool rows_have_column(const Messages *columns, const char *specification);

/* False if `take` ended it, or SQLite failed; the connection then has the error. */
bool rows_read(const RowRequest *request);

/* Reads what it can from the pages, and returns the rows that are left. */
Range rows_read_pages(const RowRequest *request);

/* The tables of a file that is no database. */
struct VirtualTables {
    /* Creates them in the database's schema. */
    bool (*attach)(const Database *database, const Input *input);
    /* Adds the statement that creates an ordinary table like one of them. */
    void (*define)(Buffer *sql, const char *table);
    /* Stands in for rows_read_pages(). */
    Range (*read_rows)(const RowRequest *request);
};

/* The first of a column's alternatives that the table has, by its place; or -1. */
int rows_find_column(const Messages *columns, const char *specification);

/* Splits tables between threads, which have a connection each. */
typedef struct {
    Range rows;     /* their ids */
    int64_t weight; /* about how many there are */
} RowRange;

typedef ARRAY(RowRange) RowRanges;

/* The split depends on the file alone, so results are the same for any number of threads. With
 * `first_rows`, it covers only that many. The caller frees it. */
RowRanges pieces_split(const Input *input, const Database *database, const char *table,
                       bool is_whole, int64_t first_rows);

typedef struct {
    const Input *input;
    int jobs;
    Progress *progress;
    int64_t first_rows; /* as in a LoadScope */
} Readers;

static inline Readers readers_of(const Load *load)
{
    return (Readers){load->input, load->jobs, load->progress, load->scope.narrowing.first_rows};
}

/* Calls `run` for each index. It gets no connection if none could be opened, but the error. */
void pieces_run(Readers readers, size_t count,
                void (*run)(void *context, size_t index, const Database *database,
                            const Error *error),
                void *context);

typedef struct {
    int64_t id, start, name, thread, key;
} FoundRow;
typedef ARRAY(FoundRow) FoundRows;

/* Finds the rows that pass a test, in order, as SQL would on one thread. The request gives the
 * table, the columns, the window and the test's context. What cannot be read is left out. */
FoundRows pieces_find(Readers readers, RowRequest request,
                      bool (*passes)(const void *context, const Cells *cells));

/* What a database says about itself, found without scanning it. */

/* Opens the load's database, and gives its source the mark of a slice and a fingerprint. Whatever
 * the result, end with database_close(). */
bool database_open_for_load(Database *database, Load *load);

#endif
