/* Splits tables between threads, which have a connection each. */
#ifndef GPUSCOPE_FORMATS_SQLITE_PIECES_H
#define GPUSCOPE_FORMATS_SQLITE_PIECES_H

#include "rows.h"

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

#endif
