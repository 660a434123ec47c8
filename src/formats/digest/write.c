/* Writes a digest. */
#include "../sqlite/database.h"
#include "layout.h"
#include <errno.h>

/* Small pages, since most tables have a row or two. There is no side file for a journal. */
#define SETTINGS                                                                                   \
    "PRAGMA page_size = 512; PRAGMA journal_mode = MEMORY; PRAGMA application_id = %d; PRAGMA "    \
    "user_version = %d; "                                                                          \
    "BEGIN; CREATE TABLE packed (name, columns, rows, data)"

static void add_column_names(Buffer *out, const Section *section, const char *separator)
{
    for (size_t i = 0; i < section->column_count; i++)
        buffer_printf(out, "%s%s", i ? separator : "", section->columns[i].name);
}

static bool finish(sqlite3_stmt *insert)
{
    sqlite3_step(insert);
    return insert && sqlite3_finalize(insert) == SQLITE_OK;
}

static void bind_value(sqlite3_stmt *insert, int place, char *row, const StoredColumn *column)
{
    double real = 0;
    if (column_is_text(column)) {
        sqlite3_bind_text(insert, place, *stored_text(row, column), -1, SQLITE_STATIC);
    } else if (column->holds == HOLDS_REAL) {
        memcpy(&real, row + column->offset, sizeof real);
        sqlite3_bind_double(insert, place, real);
    } else {
        sqlite3_bind_int64(insert, place, stored_get(row, column));
    }
}

static bool write_plain(const Database *database, const Section *section, StoredRows rows)
{
    AUTO(buffer_free) Buffer columns = {0};
    AUTO(buffer_free) Buffer marks = {0};
    add_column_names(&columns, section, "\", \"");
    buffer_repeat(&marks, ", ?", (int)section->column_count - 1);
    bool is_written =
        database_run(database, "CREATE TABLE %s (\"%s\")", section->name, columns.bytes);
    for (size_t i = 0; i < rows.count && is_written; i++) {
        sqlite3_stmt *insert = database_prepare(database, "INSERT INTO %s VALUES (?%s)",
                                                section->name, buffer_text(&marks));
        for (size_t column = 0; column < section->column_count; column++)
            bind_value(insert, (int)column + 1, rows.items + i * section->row_size,
                       &section->columns[column]);
        is_written = finish(insert);
    }
    return is_written;
}

/* It frees the data. */
static bool insert_packed(const Database *database, const char *name, const char *columns,
                          size_t count, Buffer *data)
{
    sqlite3_stmt *insert = database_prepare(database, "INSERT INTO packed VALUES (%Q, %Q, %lld, ?)",
                                            name, columns, (long long)count);
    sqlite3_bind_blob64(insert, 1, data->bytes, data->length, SQLITE_STATIC);
    bool is_written = finish(insert);
    buffer_free(data);
    return is_written;
}

static bool write_packed(const Database *database, const Section *section, StoredRows rows)
{
    AUTO(buffer_free) Buffer columns = {0};
    Buffer data = {0};
    add_column_names(&columns, section, " ");
    section_pack(&data, section, rows);
    return insert_packed(database, section->name, columns.bytes, rows.count, &data);
}

static bool write_tables(const Database *database, const Digest *digest)
{
    Buffer text = {0};
    buffer_printf(&text, SETTINGS, DIGEST_APPLICATION_ID, DIGEST_VERSION);
    bool is_written = sqlite3_exec(database->handle, text.bytes, NULL, NULL, NULL) == SQLITE_OK;
    buffer_truncate(&text, 0);
    names_pack(&text, &digest->names);
    is_written &= insert_packed(database, "names", "text", interner_count(&digest->names), &text);
    for (size_t i = 0; i < digest_section_count && is_written; i++) {
        const Section *section = &digest_sections[i];
        is_written = (section->storage == STORED_PACKED ? write_packed : write_plain)(
            database, section, section_rows(section, digest));
    }
    return is_written && database_run(database, "COMMIT");
}

static bool write_database(const Digest *digest, const Output *output, Error *error)
{
    Database database;
    bool is_written =
        database_create(&database, output->descriptor) && write_tables(&database, digest);
    int failure = database_write_failure(&database);
    database_close(&database);
    return (is_written && !failure) || output_fail(output, failure ? failure : EIO, error);
}

bool digest_write(const Digest *digest, const char *path, mode_t mode, Error *error)
{
    Output output;
    bool is_written = output_open(&output, path, mode, true, error) &&
                      write_database(digest, &output, error) && output_finish(&output, error) &&
                      output_commit(&output, error);
    output_close(&output);
    return is_written;
}
