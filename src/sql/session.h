/* One connection to SQLite, and what its virtual tables share. */
#ifndef GPUSCOPE_SQL_SESSION_H
#define GPUSCOPE_SQL_SESSION_H

#include "event_index.h"
#include "gpuscope/sql/query.h"
#include "gpuscope/views/registry.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *database;
    const ViewSet *views;
    ViewRequest request; /* its trace is NULL while a query is only examined */
    QueryNeeds needs;    /* the tables add to them as SQLite plans */
    FieldReader reader;
    EventIndex index;

    int64_t next_memory_check;
    bool is_out_of_memory;
} Session;

/* It must not move. `request` may be NULL. Whatever the result, end with session_close(). */
bool session_open(Session *session, const ViewSet *views, const ViewRequest *request, Error *error);
void session_close(Session *session);
/* The one statement of the text, if it only reads; else NULL. */
sqlite3_stmt *session_prepare(Session *session, const char *text, Error *error);
/* Explains why a statement has stopped. Always false. */
bool session_fail(const Session *session, Error *error);

#endif
