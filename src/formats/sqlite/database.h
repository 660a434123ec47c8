/* A connection to a trace database, hardened against what an untrusted file can hold.
 * Any table or column may be absent, so everything here probes first. One thread at a time. */
#ifndef GPUSCOPE_FORMATS_SQLITE_DATABASE_H
#define GPUSCOPE_FORMATS_SQLITE_DATABASE_H

#include <sqlite3.h>

#include "gpuscope/formats/format.h"

typedef struct {
    sqlite3 *handle;
    const char *schema; /* "main", or "source" where it is attached to an output */
    Messages tables;
    char *suffix; /* what this file appends to every table name, as rocprofv3 does; or "" */
} Database;

static inline const VirtualTables *input_virtual_tables(const Input *input)
{
    return input->format ? input->format->virtual_tables : NULL;
}

/* The probe of every database format: it looks for the format's marker table. */
ProbeResult database_probe(const Format *format, Probe *probe);

/* Whatever the result of these two, end with database_close(). */
bool database_open(Database *database, const Input *input, Progress *progress, Error *error);
/* The slice's source attached to an empty output, which is "main". */
bool database_open_for_copying(Database *database, const FileSlice *slice, int output_descriptor,
                               Error *error);
/* An empty output. */
bool database_create(Database *database, int output_descriptor);
void database_close(Database *database);

/* The table's name in this file, with any suffix; NULL if there is none. */
const char *database_table(const Database *database, const char *name);
/* Whether a table's name, less any suffix, fits one of the GLOBs in a list separated by spaces. */
bool database_table_fits(const Database *database, const char *table, Text globs);
/* The first table that fits, or NULL. */
const char *database_match_table(const Database *database, const char *globs);
void database_columns(const Database *database, const char *table, Messages *columns);
bool columns_have(const Messages *columns, Text name);

/* Formats are sqlite3_mprintf()'s, so %w quotes a name. NULL if the SQL does not fit this file. */
sqlite3_stmt *database_prepare(const Database *database, const char *format, ...);
/* Steps to the next row. At the end, or on NULL or an error, it finalizes the statement and is
 * false. */
bool database_next(sqlite3_stmt *statement);
/* The first value that a query gives, if it gives any. */
int64_t database_number(const Database *database, int64_t fallback, const char *format, ...);
bool database_run(const Database *database, const char *format, ...);
void sql_append(Buffer *out, const char *format, ...);
Text column_text(sqlite3_stmt *statement, int column);

/* Explains the connection's last error. Always false. */
bool database_fail(const Database *database, Error *error);

/* The errno of the last failed write to its output, or 0. */
int database_write_failure(const Database *database);

#define DATABASE_MAGIC "SQLite format 3"

#endif
