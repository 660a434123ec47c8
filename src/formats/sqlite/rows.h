/* Reads chosen columns of a stretch of a table: from its pages where it can, and else through
 * SQLite. */
#ifndef GPUSCOPE_FORMATS_SQLITE_ROWS_H
#define GPUSCOPE_FORMATS_SQLITE_ROWS_H

#include "database.h"
#include "schema.h"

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

/* The first of a column's alternatives that the table has, by its place; or -1. */
int rows_find_column(const Messages *columns, const char *specification);

#endif
