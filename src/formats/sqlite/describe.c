/* Lists the stored row of one event, with its strings looked up, for the details. */
#include "schema.h"

static void describe_column(const Database *database, const Schema *schema, const char *table,
                            sqlite3_stmt *row, int column, Properties *properties)
{
    const char *name = sqlite3_column_name(row, column);
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL || !name)
        return;
    if (type == SQLITE_BLOB) {
        properties_add(properties, name, "(%s)",
                       format_counted(sqlite3_column_bytes(row, column), "byte").text);
        return;
    }
    sqlite3_stmt *string = NULL;
    if (type == SQLITE_INTEGER &&
        schema_lists_column(database, schema->string_columns, table, name))
        string = database_prepare(database, "SELECT %s FROM \"%w%w\" WHERE %s = %lld",
                                  schema->string_value, schema->strings, database->suffix,
                                  schema->string_id, sqlite3_column_int64(row, column));
    bool has_string = database_next(string);
    properties_add(properties, name, "%s",
                   (has_string ? column_text(string, 0) : column_text(row, column)).bytes);
    if (has_string)
        sqlite3_finalize(string);
}

bool database_describe(const Input *input, uint64_t position, Description *description,
                       Error *error)
{
    Properties *properties = &description->stored;
    const Schema *schema = input->format->schema;
    Database database;
    bool is_read = database_open(&database, input, NULL, error);
    const char *table =
        is_read ? database_table(&database, schema->tables[position >> ROW_ID_BITS].name) : NULL;
    if (table) {
        properties_add(properties, "table", "%s", schema->tables[position >> ROW_ID_BITS].name);
        sqlite3_stmt *row =
            database_prepare(&database, "SELECT * FROM \"%w\" WHERE rowid = %lld", table,
                             (long long)(position & ((UINT64_C(1) << ROW_ID_BITS) - 1)));
        while (database_next(row))
            for (int column = 0; column < sqlite3_column_count(row); column++)
                describe_column(&database, schema, table, row, column, properties);
    }
    for (size_t i = 0; i < properties->count && schema->notable_column; i++)
        if (strcmp(properties->items[i].name, schema->notable_column) == 0)
            properties_add(&description->notable, schema->notable_title, "%s",
                           properties->items[i].value);
    database_close(&database);
    return is_read;
}
