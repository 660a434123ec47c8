/* Opens trace databases safely, and runs statements on them. */
#include "database.h"

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/versions.h"
#include "rows.h"
#include "vfs.h"

enum { STEPS_BETWEEN_CHECKS = 20000, LONGEST_VALUE = 256 << 20 };

void add_sqlite_version(Buffer *out)
{
    buffer_printf(out, "SQLite %s\n", sqlite3_libversion());
}

static sqlite3_stmt *prepare_listed(const Database *database, const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    if (!sql)
        emergency_out_of_memory();
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL) == SQLITE_NOMEM)
        emergency_out_of_memory();
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *database_prepare(const Database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_listed(database, format, arguments);
    va_end(arguments);
    return statement;
}

bool database_next(sqlite3_stmt *statement)
{
    int status = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if (status == SQLITE_NOMEM)
        emergency_out_of_memory();
    if (status != SQLITE_ROW)
        sqlite3_finalize(statement);
    return status == SQLITE_ROW;
}

int64_t database_number(const Database *database, int64_t fallback, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_listed(database, format, arguments);
    va_end(arguments);
    if (!database_next(statement))
        return fallback;
    int64_t number = sqlite3_column_type(statement, 0) == SQLITE_NULL
                         ? fallback
                         : sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return number;
}

bool database_run(const Database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_listed(database, format, arguments);
    va_end(arguments);
    if (!statement)
        return false;
    sqlite3_step(statement);
    return sqlite3_finalize(statement) == SQLITE_OK;
}

void sql_append(Buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        emergency_out_of_memory();
    buffer_add(out, sql);
    sqlite3_free(sql);
}

Text column_text(sqlite3_stmt *statement, int column)
{
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    return (Text){bytes ? bytes : "", (size_t)sqlite3_column_bytes(statement, column)};
}

bool database_fail(const Database *database, Error *error)
{
    int status = sqlite3_errcode(database->handle);
    if (status == SQLITE_NOMEM)
        emergency_out_of_memory();
    if (status == SQLITE_INTERRUPT)
        return FAIL(error, "cancelled");
    return FAIL(error, "the database cannot be read (%s); copy or export it again",
                sqlite3_errmsg(database->handle));
}

int database_write_failure(const Database *database)
{
    int failure = 0;
    sqlite3_file_control(database->handle, "main", VFS_WRITE_FAILURE, &failure);
    return failure;
}

static int is_cancelled(void *progress)
{
    return progress_cancelled(progress);
}

static bool connect(Database *database, const char *uri, int flags, Progress *progress)
{
    static const int switches[][2] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},       {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
        {SQLITE_DBCONFIG_ENABLE_VIEW, 0},     {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_ENABLE_FKEY, 0},     {SQLITE_DBCONFIG_DQS_DML, 0},
        {SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1}};
    *database = (Database){.schema = "main"};
    if (sqlite3_open_v2(uri, &database->handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return false;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        sqlite3_db_config(database->handle, switches[i][0], switches[i][1], NULL);
    sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    if (progress)
        sqlite3_progress_handler(database->handle, STEPS_BETWEEN_CHECKS, is_cancelled, progress);
    /* In exclusive mode a write-ahead log is indexed in memory, with no -shm file. */
    return sqlite3_exec(database->handle,
                        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY; PRAGMA "
                        "cell_size_check = ON",
                        NULL, NULL, NULL) == SQLITE_OK;
}

static ShortText source_uri(const Input *input)
{
    return input_virtual_tables(input) ? format_text(":memory:") : vfs_source_uri(&input->file);
}

/* The virtual tables that a file defines have no root page, and are no more read than its views. */
static bool list_tables(Database *database, const Input *input)
{
    const VirtualTables *virtual = input_virtual_tables(input);
    if (virtual && !virtual->attach(database, input))
        return false;
    sqlite3_stmt *names = database_prepare(
        database,
        "SELECT name FROM %s.sqlite_master WHERE type = 'table' AND rootpage >= %d "
        "AND name NOT LIKE 'sqlite!_%%' ESCAPE '!'",
        database->schema, !virtual);
    while (database_next(names))
        messages_add_raw(&database->tables, column_text(names, 0).bytes);
    if (sqlite3_errcode(database->handle) != SQLITE_OK &&
        !(input->is_cut && database->tables.count))
        return false;
    const char *marker = input->format ? input->format->marker_table : "";
    const char *marked = strchr(marker, '*') ? database_match_table(database, marker) : NULL;
    database->suffix = memory_copy_text(marked ? marked + strcspn(marker, "*") : "");
    return true;
}

/* Lets SQLite go on with the part of the schema that it can read. Nothing can be written
 * regardless. */
static bool tolerate_lost_schema(const Database *database)
{
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    return sqlite3_db_config(database->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL) ==
           SQLITE_OK;
}

bool database_open(Database *database, const Input *input, Progress *progress, Error *error)
{
    int mode = input_virtual_tables(input) ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    bool is_connected = connect(database, source_uri(input).text, mode, progress);
    if (is_connected && (!input->is_cut || tolerate_lost_schema(database)) &&
        list_tables(database, input)) {
        database_run(database, "PRAGMA cache_size = -512"); /* a scan reads each page once */
        return true;
    }
    if (input->is_cut)
        return FAIL(
            error, "the database is cut short, and even its list of tables is lost; copy it again");
    return database_fail(database, error);
}

bool database_open_for_copying(Database *database, const FileSlice *slice, int output_descriptor,
                               Error *error)
{
    Database source;
    bool is_open = database_open(&source, slice->input, NULL, error);
    AUTO(buffer_free) Buffer settings = {0};
    static const char *const copied[] = {"encoding", "page_size", "user_version", "application_id"};
    buffer_add(&settings, "PRAGMA journal_mode = MEMORY; PRAGMA ignore_check_constraints = ON;");
    for (size_t i = 0; is_open && i < COUNT_OF(copied); i++)
        for (sqlite3_stmt *value = database_prepare(&source, "PRAGMA %s", copied[i]);
             database_next(value);)
            sql_append(&settings, "PRAGMA %s = %Q;", copied[i], column_text(value, 0).bytes);
    database_close(&source);
    sql_append(&settings, "ATTACH %Q AS source", source_uri(slice->input).text);
    bool is_connected = connect(database, vfs_output_uri(output_descriptor).text,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, slice->progress);
    database->schema = "source";
    is_open = is_open &&
              ((is_connected &&
                sqlite3_exec(database->handle, settings.bytes, NULL, NULL, NULL) == SQLITE_OK &&
                list_tables(database, slice->input)) ||
               database_fail(database, error));
    return is_open;
}

bool database_create(Database *database, int output_descriptor)
{
    return connect(database, vfs_output_uri(output_descriptor).text,
                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
}

void database_close(Database *database)
{
    sqlite3_close(database->handle);
    messages_free(&database->tables);
    memory_free(database->suffix);
    *database = (Database){0};
}

const char *database_table(const Database *database, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < database->tables.count; i++) {
        const char *table = database->tables.items[i];
        if (strncmp(table, name, length) == 0 && strcmp(table + length, database->suffix) == 0)
            return table;
    }
    return NULL;
}

bool database_table_fits(const Database *database, const char *table, Text globs)
{
    AUTO(buffer_free) Buffer bare = {0};
    AUTO(buffer_free) Buffer glob = {0};
    buffer_add(&bare, table);
    if (database->suffix && text_ends(text_of(table), database->suffix))
        buffer_truncate(&bare, bare.length - strlen(database->suffix));
    bool fits = false;
    for (Text part; !fits && text_split(&globs, " ", &part);) {
        buffer_truncate(&glob, 0);
        buffer_add_bytes(&glob, part.bytes, part.length);
        fits = sqlite3_strglob(buffer_text(&glob), buffer_text(&bare)) == 0;
    }
    return fits;
}

const char *database_match_table(const Database *database, const char *globs)
{
    for (size_t i = 0; i < database->tables.count; i++)
        if (database_table_fits(database, database->tables.items[i], text_of(globs)))
            return database->tables.items[i];
    return NULL;
}

void database_columns(const Database *database, const char *table, Messages *columns)
{
    for (sqlite3_stmt *info =
             database_prepare(database, "PRAGMA %s.table_info(\"%w\")", database->schema, table);
         database_next(info);)
        messages_add_raw(columns, column_text(info, 1).bytes);
}

bool columns_have(const Messages *columns, Text name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (text_is(name, columns->items[i]))
            return true;
    return false;
}
