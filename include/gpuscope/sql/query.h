/* SQL over a selection, run by SQLite on virtual tables that copy no events. It can only read.
 * An error in the text has its column. */
#ifndef GPUSCOPE_SQL_QUERY_H
#define GPUSCOPE_SQL_QUERY_H

#include "gpuscope/views/view.h"

/* What must be there to run a query. */
typedef struct {
    Demand demand;
    bool reads_counters; /* those that are left in the file until they are wanted, too */
} QueryNeeds;

/* Checks the text without any trace. */
bool query_examine(const char *text, QueryNeeds *needs, Error *error);

/* Adds the text as the one line that an error's column counts in. */
void query_add_as_line(Buffer *out, Text text);

typedef struct Query Query;

/* The request is also that of the views which it reads. NULL on an error. */
Query *query_start(const char *text, ViewRequest request, Error *error);
/* Fills a fresh table with up to `limit` more rows, unsorted; free it whatever the result. A row
 * with an `id` leads to that event. False on an error, or if it was cancelled. */
bool query_next(Query *query, size_t limit, Table *table, Error *error);
bool query_is_done(const Query *query);
void query_free(Query *query);

#endif
