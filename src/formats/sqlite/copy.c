/* Writes a slice of a database: the source's own schema, and the kept rows unchanged. */
#include <errno.h>
#include <unistd.h>

#include "../mark.h"
#include "../scrub.h"
#include "gpuscope/base/secrets.h"
#include "rows.h"
#include "vfs.h"

/* Kept rows further apart than this are sought, not scanned for. */
enum { LARGEST_SKIP = 64 };
enum { ROWS_PER_INSERTION = 1 << 16, PACK_BYTES = 1 << 16 };

typedef struct {
    const FileSlice *slice;
    const Schema *schema;
    Database database;
    const int64_t *next_position; /* the first kept row that the running scan has not reached */
    int64_t table_position;       /* what the running scan's row ids are added to */
    Scrubber *scrubber;
    Buffer option; /* the last row's value, if a secret may follow it on a command line */
} DatabaseCopy;

static void is_kept(sqlite3_context *call, int count, sqlite3_value **values)
{
    DatabaseCopy *copy = sqlite3_user_data(call);
    const int64_t *end = copy->slice->positions.items + copy->slice->positions.count;
    int64_t position = copy->table_position + sqlite3_value_int64(values[count - 1]);
    while (copy->next_position < end && *copy->next_position < position)
        copy->next_position++;
    sqlite3_result_int(call, copy->next_position < end && *copy->next_position == position);
}

static Text text_of_value(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    const char *bytes =
        type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_blob(value) : NULL;
    return (Text){bytes, bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}

/* scrubbed(label, value) */
static void scrub_value(sqlite3_context *call, int count, sqlite3_value **values)
{
    DatabaseCopy *copy = sqlite3_user_data(call);
    sqlite3_value *value = values[count - 1];
    Text label = text_of_value(values[0]);
    Text text = text_of_value(value);
    bool is_blob = sqlite3_value_type(value) == SQLITE_BLOB;
    /* Nsight Systems gives each word of a command line a row. */
    bool is_word = text_find(label, "ARGUMENT");
    if (is_word && copy->option.length)
        label = text_of_buffer(&copy->option);
    Text clean = is_blob && !environment_is_under(label)
                     ? text
                     : scrubber_clean(copy->scrubber, label, text);
    if (clean.bytes == text.bytes)
        sqlite3_result_value(call, value);
    else
        sqlite3_result_text64(call, clean.bytes, clean.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    if (is_word) {
        buffer_truncate(&copy->option, 0);
        buffer_add_text(&copy->option, secret_may_follow(text) ? text : TEXT(""));
    }
}

static bool write_mark(const DatabaseCopy *copy)
{
    AUTO(buffer_free) Buffer mark = {0};
    mark_add(&mark, copy->slice);
    return database_run(&copy->database, "CREATE TABLE main." MARK_NAME " (mark TEXT)") &&
           database_run(&copy->database, "INSERT INTO main." MARK_NAME " VALUES (%Q)", mark.bytes);
}

static bool create_objects(const DatabaseCopy *copy, const char *condition)
{
    sqlite3_stmt *objects = database_prepare(
        &copy->database,
        "SELECT sql FROM source.sqlite_master WHERE sql LIKE 'CREATE %%' AND name "
        "NOT LIKE 'sqlite!_%%' ESCAPE '!' AND lower(tbl_name) != '" MARK_NAME "' AND %s",
        condition);
    AUTO(messages_free) Messages statements = {0};
    while (database_next(objects))
        messages_add_raw(&statements, column_text(objects, 0).bytes);
    bool is_done = sqlite3_errcode(copy->database.handle) == SQLITE_OK;
    for (size_t i = 0; i < statements.count && is_done; i++)
        is_done = database_run(&copy->database, "%s", statements.items[i]);
    return is_done;
}

static bool create_tables(const DatabaseCopy *copy)
{
    const VirtualTables *virtual = input_virtual_tables(copy->slice->input);
    if (!virtual)
        return create_objects(copy, "type = 'table' AND rootpage > 0");
    bool is_done = true;
    for (size_t i = 0; i < copy->database.tables.count && is_done; i++) {
        AUTO(buffer_free) Buffer sql = {0};
        virtual->define(&sql, copy->database.tables.items[i]);
        is_done = database_run(&copy->database, "%s", sql.bytes);
    }
    return is_done;
}

/* A setting is labelled by its row's name or by its column. The texts of events have no label. */
static void add_column(Buffer *sql, const DatabaseCopy *copy, const char *table, const char *column,
                       const Messages *columns)
{
    bool is_number = database_number(
        &copy->database, 0,
        "SELECT 1 FROM pragma_table_info(%Q, 'source') WHERE name = %Q AND type LIKE '%%INT%%'",
        table, column);
    const char *name_column = NULL;
    for (size_t i = 0; i < columns->count; i++)
        if (text_is_one_of(text_of(columns->items[i]), "name tag key"))
            name_column = columns->items[i];
    if (!copy->scrubber || is_number)
        sql_append(sql, "\"%w\"", column);
    else if (name_column && strcmp(column, "value") == 0)
        sql_append(sql, "scrubbed(\"%w\", value)", name_column);
    else if (text_is_one_of(text_of(column), "value string name key") ||
             schema_find_table(copy->schema, &copy->database, table) >= 0)
        sql_append(sql, "scrubbed(NULL, \"%w\")", column);
    else
        sql_append(sql, "scrubbed(%Q, \"%w\")", column, column);
}

/* "INSERT INTO table SELECT ... FROM source.table WHERE ", with private columns emptied if asked.
 */
static void add_insertion(Buffer *sql, const DatabaseCopy *copy, const char *table,
                          const SliceRule *rule, const Messages *columns)
{
    const char *blanked = copy->slice->options->scrubs && rule ? rule->blanked : NULL;
    /* A row that is an event may also be one that its rule keeps. */
    sql_append(sql, "INSERT %s INTO main.\"%w\" SELECT ", rule && rule->where ? "OR IGNORE" : "",
               table);
    for (size_t i = 0; i < columns->count; i++) {
        const char *column = columns->items[i];
        buffer_add(sql, i ? ", " : "");
        if (blanked && schema_lists_column(&copy->database, blanked, table, column))
            sql_append(sql, "CASE WHEN \"%w\" GLOB '{*' THEN '{}' ELSE '%s' END", column,
                       strcmp(column, "machine_id") == 0 ? "' || rowid || '" : "");
        else
            add_column(sql, copy, table, column, columns);
    }
    sql_append(sql, " FROM source.\"%w\" NOT INDEXED WHERE ", table);
}

static bool copy_events(DatabaseCopy *copy, const char *insertion, int table_index)
{
    const NumberArray *positions = &copy->slice->positions;
    copy->table_position = (int64_t)table_index << ROW_ID_BITS;
    size_t first = sort_count_below(positions->items, positions->count, copy->table_position);
    size_t end = sort_count_below(positions->items, positions->count,
                                  copy->table_position + (INT64_C(1) << ROW_ID_BITS));
    if (first == end)
        return true;
    sqlite3_stmt *insert =
        database_prepare(&copy->database, "%s rowid BETWEEN ? AND ? AND is_kept(rowid)", insertion);
    bool is_done = insert;
    for (size_t last = first; first < end && is_done; first = ++last) {
        while (last + 1 < end && last - first < ROWS_PER_INSERTION &&
               positions->items[last + 1] - positions->items[last] <= LARGEST_SKIP)
            last++;
        copy->next_position = positions->items + first;
        sqlite3_bind_int64(insert, 1, positions->items[first] - copy->table_position);
        sqlite3_bind_int64(insert, 2, positions->items[last] - copy->table_position);
        sqlite3_step(insert);
        is_done = sqlite3_reset(insert) == SQLITE_OK && !progress_cancelled(copy->slice->progress);
        progress_advance(copy->slice->progress,
                         (uint64_t)(ratio((int64_t)(last + 1 - first), (int64_t)positions->count) *
                                    (double)copy->slice->input->file.contents.size));
    }
    return sqlite3_finalize(insert) == SQLITE_OK && is_done;
}

static void add_parent(Buffer *condition, const char *column, const char *parent,
                       const char *parent_column)
{
    buffer_separate(condition, " OR ");
    sql_append(condition, "\"%w\" IN (SELECT \"%w\" FROM main.\"%w\")", column, parent_column,
               parent);
}

/* The parents that the rule lists, and any that declare a foreign key to this table. */
static void add_parents(Buffer *condition, const DatabaseCopy *copy, const char *table,
                        const SliceRule *rule)
{
    const Database *database = &copy->database;
    for (size_t i = 0; i < database->tables.count; i++) {
        const char *parent = database->tables.items[i];
        if (parent == table || !database_number(database, 0, "SELECT 1 FROM main.\"%w\"", parent))
            continue;
        AUTO(messages_free) Messages columns = {0};
        database_columns(database, parent, &columns);
        for (size_t j = 0; j < columns.count; j++)
            if (schema_lists_column(database, rule->parents, parent, columns.items[j]))
                add_parent(condition, rule->column, parent, columns.items[j]);
        for (sqlite3_stmt *key =
                 database_prepare(database, "PRAGMA source.foreign_key_list(\"%w\")", parent);
             database_next(key);)
            if (text_is(column_text(key, 2), table))
                add_parent(condition, rule->column, parent, column_text(key, 3).bytes);
    }
}

static void add_declared_keys(Buffer *condition, const DatabaseCopy *copy, const char *table)
{
    const Database *database = &copy->database;
    for (sqlite3_stmt *key =
             database_prepare(database, "PRAGMA source.foreign_key_list(\"%w\")", table);
         database_next(key);) {
        const char *parent = column_text(key, 2).bytes;
        if (schema_find_table(copy->schema, database, parent) < 0 ||
            !database_table(database, parent))
            continue;
        buffer_separate(condition, " AND ");
        sql_append(condition, "\"%w\" IN (SELECT rowid FROM main.\"%w\")",
                   column_text(key, 3).bytes, parent);
    }
}

/* Which rows to copy other than those of events. Empty for none. */
static void add_condition(Buffer *condition, const DatabaseCopy *copy, const char *table,
                          const SliceRule *rule, const Messages *columns)
{
    bool has_events = schema_find_table(copy->schema, &copy->database, table) >= 0;
    bool follows_parents = rule && rule->column && columns_have(columns, text_of(rule->column));
    if (follows_parents)
        add_parents(condition, copy, table, rule);
    if (rule && rule->follows_keys)
        add_declared_keys(condition, copy, table);
    if (rule && rule->where) {
        sqlite3_stmt *trial = database_prepare(
            &copy->database, "SELECT 1 FROM source.\"%w\" WHERE %s", table, rule->where);
        if (trial)
            buffer_printf(condition, "%s%s", condition->length ? " OR " : "", rule->where);
        sqlite3_finalize(trial);
    }
    if (rule && rule->environment && !copy->scrubber)
        buffer_printf(condition, "%s%s", condition->length ? " OR " : "", rule->environment);
    if (!condition->length && !has_events && !follows_parents &&
        !schema_add_time_condition(condition, columns))
        buffer_add(condition, EVERY_ROW);
}

static bool copy_others(const DatabaseCopy *copy, const char *insertion, const char *condition,
                        const SliceRule *rule)
{
    const char *allowed =
        copy->slice->options->scrubs && rule && rule->scrubbed ? rule->scrubbed : EVERY_ROW;
    sqlite3_stmt *insert =
        database_prepare(&copy->database, "%s (%s) AND (%s)", insertion, condition, allowed);
    if (!insert)
        return false;
    sqlite3_bind_int64(insert, sqlite3_bind_parameter_index(insert, ":from"),
                       copy->slice->window.start);
    sqlite3_bind_int64(insert, sqlite3_bind_parameter_index(insert, ":to"),
                       copy->slice->window.end);
    sqlite3_step(insert);
    return sqlite3_finalize(insert) == SQLITE_OK;
}

static bool has_listed_type(const void *types, const Cells *cells)
{
    const int64_t *type = types;
    while (*type && *type != cells->value[CELL_KEY])
        type++;
    return *type;
}

/* Narrows the condition to the rows that have the rule's types. */
static bool narrow_to_types(Buffer *condition, const DatabaseCopy *copy, const char *table,
                            const SliceRule *rule)
{
    const FileSlice *slice = copy->slice;
    Database source;
    Error ignored; /* the copying will meet it too */
    FoundRows rows = {0};
    RowRequest request = {.database = &source,
                          .table = table,
                          .columns = {[CELL_KEY] = rule->type_column},
                          .window = ALL_TIME,
                          .context = (void *)rule->types};
    if (database_open(&source, slice->input, slice->progress, &ignored))
        rows = pieces_find((Readers){slice->input, slice->jobs, slice->progress, 0}, request,
                           has_listed_type);
    database_close(&source);
    bool is_done = database_run(&copy->database,
                                "CREATE TEMP TABLE IF NOT EXISTS typed (id INTEGER PRIMARY KEY)") &&
                   database_run(&copy->database, "DELETE FROM temp.typed");
    sqlite3_stmt *insert = database_prepare(&copy->database, "INSERT INTO temp.typed VALUES (?)");
    for (size_t i = 0; i < rows.count && is_done; i++) {
        sqlite3_bind_int64(insert, 1, rows.items[i].id);
        sqlite3_step(insert);
        is_done = sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    ARRAY_FREE(rows);
    buffer_add(condition, " AND rowid IN temp.typed");
    return is_done;
}

static bool copy_table(DatabaseCopy *copy, const char *table, const SliceRule *rule)
{
    AUTO(messages_free) Messages columns = {0};
    AUTO(buffer_free) Buffer insertion = {0};
    AUTO(buffer_free) Buffer condition = {0};
    database_columns(&copy->database, table, &columns);
    add_insertion(&insertion, copy, table, rule, &columns);
    add_condition(&condition, copy, table, rule, &columns);
    int table_index = schema_find_table(copy->schema, &copy->database, table);
    bool has_types = condition.length && rule && rule->types;
    return (!has_types || narrow_to_types(&condition, copy, table, rule)) &&
           (table_index < 0 || copy_events(copy, insertion.bytes, table_index)) &&
           (!condition.length || copy_others(copy, insertion.bytes, condition.bytes, rule));
}

static bool copy_tables(DatabaseCopy *copy)
{
    const Messages *tables = &copy->database.tables;
    const SliceRule **rules = memory_allocate(tables->count, sizeof(const SliceRule *));
    for (size_t i = 0; i < tables->count; i++)
        rules[i] = schema_find_rule(copy->schema, &copy->database, tables->items[i]);
    bool is_done = true;
    for (size_t turn = 0; turn <= copy->schema->rule_count; turn++) {
        const SliceRule *rule = turn ? &copy->schema->rules[turn - 1] : NULL;
        for (size_t i = 0; i < tables->count && is_done; i++)
            if (rules[i] == rule && sqlite3_stricmp(tables->items[i], MARK_NAME) != 0)
                is_done = copy_table(copy, tables->items[i], rule);
    }
    memory_free(rules);
    return is_done;
}

static bool write_database(const FileSlice *slice, int descriptor, Error *error)
{
    DatabaseCopy copy = {.slice = slice, .schema = slice->input->format->schema};
    copy.scrubber = scrubber_new(slice);
    Database *database = &copy.database;
    bool is_done = database_open_for_copying(database, slice, descriptor, error);
    if (is_done) {
        sqlite3_create_function(database->handle, "is_kept", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &copy, is_kept, NULL, NULL);
        sqlite3_create_function(database->handle, "scrubbed", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &copy, scrub_value, NULL, NULL);
        is_done = (database_run(database, "BEGIN") && create_tables(&copy) && copy_tables(&copy) &&
                   create_objects(&copy, "type != 'table'") && write_mark(&copy) &&
                   database_run(database, "COMMIT")) ||
                  database_fail(database, error);
    }
    int failure = database_write_failure(database);
    if (failure)
        output_fail(slice->output, failure, error);
    else if (!is_done)
        error_prefix(error, slice->input->file.path);
    database_close(database);
    scrubber_free(copy.scrubber);
    buffer_free(&copy.option);
    return is_done && !failure;
}

static bool pack_file(const FileSlice *slice, int descriptor, Error *error)
{
    char bytes[PACK_BYTES];
    Sink *sink = slice_open_sink(slice);
    ssize_t count = 1;
    for (int64_t offset = 0; count > 0 && sink_drain(sink); offset += count) {
        count = file_read_at(descriptor, bytes, sizeof bytes, offset);
        buffer_add_bytes(sink_buffer(sink), bytes, (size_t)MAX(count, 0));
    }
    return sink_close(sink, error) && (count >= 0 || output_fail(slice->output, EIO, error));
}

bool database_write_slice(const FileSlice *slice, Error *error)
{
    if (!slice->codec)
        return write_database(slice, slice->output->descriptor, error);
    int scratch = file_open_scratch(error);
    if (scratch < 0)
        return false;
    bool is_done = write_database(slice, scratch, error) && pack_file(slice, scratch, error);
    close(scratch);
    return is_done;
}
