/* The virtual tables and functions of a session, and what they share. */
#ifndef GPUSCOPE_SQL_TABLES_H
#define GPUSCOPE_SQL_TABLES_H

#include "session.h"

/* Each registers its tables or functions, and gives SQLite's result code. */
int events_table_add(Session *session);
int listings_add(Session *session);
int functions_add(sqlite3 *database);

/* Makes a table of this name, whose module gets `context`. */
int virtual_table_add(Session *session, const char *name, const sqlite3_module *module,
                      void *context, void (*release)(void *context));
/* Tells SQLite the columns of a table that is being connected. */
int virtual_table_declare(sqlite3 *database, const Column *columns, size_t count);
/* A text must last as long as the statement. */
void result_value(sqlite3_context *context, Value value, ValueType type);

#endif
