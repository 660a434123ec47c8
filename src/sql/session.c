/* Opens a database in memory that can only be read, and explains the errors of its statements. */
#include "gpuscope/base/escape.h"
#include "gpuscope/base/limits.h"
#include "gpuscope/formats/registry.h"
#include "tables.h"

enum { INSTRUCTIONS_BETWEEN_CHECKS = 10000 };
#define TIME_BETWEEN_MEMORY_CHECKS (50 * MILLISECOND)
/* A sort or a join can grow without end, and a shared node must not be driven to kill something. */
#define LEAST_FREE_MEMORY (UINT64_C(128) << 20)

#define ONLY_READS "a query can only read; begin it with SELECT or WITH"

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)context;
    (void)database;
    (void)trigger;
    if (action == SQLITE_FUNCTION)
        return sqlite3_stricmp(second, "load_extension") == 0 ||
                       sqlite3_stricmp(second, "fts3_tokenizer") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    /* Declaring json_each() asks for this, and writes nothing. */
    if (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0)
        return SQLITE_OK;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

static int should_stop(void *context)
{
    Session *session = context;
    int64_t now = monotonic_nanoseconds();
    if (now >= session->next_memory_check) {
        session->is_out_of_memory =
            session->next_memory_check && memory_available() < LEAST_FREE_MEMORY;
        session->next_memory_check = now + TIME_BETWEEN_MEMORY_CHECKS;
    }
    return session->is_out_of_memory || progress_cancelled(session->request.selection.progress);
}

bool session_fail(const Session *session, Error *error)
{
    if (session->is_out_of_memory || sqlite3_errcode(session->database) == SQLITE_NOMEM)
        return FAIL(error, "the query needs more memory than is free; select fewer events");
    return FAIL(error, "%s", sqlite3_errmsg(session->database));
}

bool session_open(Session *session, const ViewSet *views, const ViewRequest *request, Error *error)
{
    *session = (Session){.views = views};
    if (request) {
        session->request = *request;
        session->reader = field_reader_start(request->selection.catalog);
        session->index.selection = &session->request.selection;
    }
    set_up_sqlite();
    bool is_open =
        sqlite3_open_v2(":memory:", &session->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) == SQLITE_OK &&
        (views == &digest_views || events_table_add(session) == SQLITE_OK) &&
        listings_add(session) == SQLITE_OK && functions_add(session->database) == SQLITE_OK &&
        sqlite3_exec(session->database, "pragma temp_store = memory; pragma query_only = on", NULL,
                     NULL, NULL) == SQLITE_OK;
    if (!is_open)
        return session_fail(session, error);
    sqlite3_limit(session->database, SQLITE_LIMIT_ATTACHED, 0);
#ifdef SQLITE_DBCONFIG_DQS_DML
    /* Else a mistyped column in double quotes would pass for a text. */
    sqlite3_db_config(session->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
#endif
    sqlite3_set_authorizer(session->database, authorize, NULL);
    sqlite3_progress_handler(session->database, INSTRUCTIONS_BETWEEN_CHECKS, should_stop, session);
    return true;
}

void session_close(Session *session)
{
    sqlite3_close(session->database);
    field_reader_free(&session->reader);
    event_index_free(&session->index);
}

static void add_columns(Buffer *out, sqlite3 *database, const char *table)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, format_text("select * from %s", table).text, -1, &statement, NULL);
    buffer_printf(out, "; %s has", table);
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        buffer_printf(out, "%s %s", i ? "," : "", sqlite3_column_name(statement, i));
    sqlite3_finalize(statement);
}

/* The columns of each table that the text mentions, or else the tables. */
static void add_schema(Buffer *out, sqlite3 *database, const char *text, bool lists_columns)
{
    AUTO(buffer_free) Buffer tables = {0};
    size_t length = out->length;
    sqlite3_stmt *names = NULL;
    sqlite3_prepare_v2(database, "select name from sqlite_master", -1, &names, NULL);
    while (sqlite3_step(names) == SQLITE_ROW) {
        const char *table = (const char *)sqlite3_column_text(names, 0);
        buffer_printf(&tables, "%s%s", tables.length ? ", " : "", table);
        if (lists_columns && strcasestr(text, table))
            add_columns(out, database, table);
    }
    sqlite3_finalize(names);
    if (out->length == length)
        buffer_printf(out, "; the tables are %s", buffer_text(&tables));
}

/* From 1, in cells of the text as one line. */
static int column_at(const char *text, size_t offset)
{
    AUTO(buffer_free) Buffer before = {0};
    query_add_as_line(&before, (Text){text, offset});
    return text_width(buffer_text(&before)) + 1;
}

/* Where SQLite does not say, the last word of its message is what it missed. -1 if unknown. */
static ptrdiff_t find_error(sqlite3 *database, const char *text)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    if (sqlite3_error_offset(database) >= 0)
        return sqlite3_error_offset(database);
#endif
    Text message = text_of(sqlite3_errmsg(database));
    if (text_is(message, "incomplete input"))
        return (ptrdiff_t)strlen(text);
    Text missed = text_after(message, ": ");
    const char *place = missed.length ? strstr(text, missed.bytes) : NULL;
    return place ? place - text : -1;
}

static void explain_error(Session *session, const char *text, Error *error)
{
    sqlite3 *database = session->database;
    ptrdiff_t offset = find_error(database, text);
    AUTO(buffer_free) Buffer message = {0};
    buffer_add(&message,
               sqlite3_errcode(database) == SQLITE_AUTH ? ONLY_READS : sqlite3_errmsg(database));
    bool lacks_column = text_starts(text_of_buffer(&message), "no such column");
    if (lacks_column || text_starts(text_of_buffer(&message), "no such table"))
        add_schema(&message, database, text, lacks_column);
    if (session->views == &digest_views)
        buffer_add(&message, ", since digests hold only totals");
    error_set(error, "%s", message.bytes);
    error->column = offset < 0 ? 0 : column_at(text, MIN((size_t)offset, strlen(text)));
}

static bool is_blank(sqlite3 *database, const char *text)
{
    sqlite3_stmt *statement = NULL;
    bool is_valid = sqlite3_prepare_v2(database, text, -1, &statement, NULL) == SQLITE_OK;
    sqlite3_finalize(statement);
    return is_valid && !statement;
}

sqlite3_stmt *session_prepare(Session *session, const char *text, Error *error)
{
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(session->database, text, -1, &statement, &rest) != SQLITE_OK) {
        explain_error(session, text, error);
    } else if (!statement || !sqlite3_stmt_readonly(statement) ||
               !sqlite3_column_count(statement)) {
        error_set(error, ONLY_READS);
    } else if (!is_blank(session->database, rest)) {
        error_set(error, "give one statement at a time");
        error->column = column_at(text, (size_t)(rest - text));
    } else {
        return statement;
    }
    sqlite3_finalize(statement);
    return NULL;
}

void query_add_as_line(Buffer *out, Text text)
{
    AUTO(buffer_free) Buffer line = {0};
    for (size_t i = 0; i < text.length; i++)
        buffer_add_bytes(&line, strchr("\t\n\r", text.bytes[i]) ? " " : &text.bytes[i], 1);
    escape_for_terminal(out, text_of_buffer(&line));
}
