/* The reader of table pages against SQLite, on seeded random databases and on recorded ones.
 * $MORE_DATABASES may name a folder of further ones. */
#include <glob.h>
#include <stdio.h>

#include "../../src/formats/sqlite/rows.h"
#include "../support/support.h"
#include "gpuscope/formats/registry.h"

enum { INTEGER_CELLS = CELL_TEXT };

typedef struct {
    Input input;
    Database database;
} Opened;

static bool open_database(Opened *opened, const char *path)
{
    Error error;
    *opened = (Opened){0};
    set_up_sqlite();
    return input_file_open(&opened->input.file, path, NULL, &error) &&
           database_open(&opened->database, &opened->input, NULL, &error) &&
           opened->database.tables.count;
}

static void close_database(Opened *opened)
{
    database_close(&opened->database);
    input_file_close(&opened->input.file);
}

static bool write_down(void *transcript, Cells *cells)
{
    buffer_add_bytes(transcript, (const char *)&cells->position, sizeof cells->position);
    buffer_add_bytes(transcript, (const char *)&cells->present, sizeof cells->present);
    buffer_add_bytes(transcript, (const char *)cells->value, INTEGER_CELLS * sizeof *cells->value);
    buffer_add(transcript, cells->text.bytes ? "text" : "none");
    buffer_add_bytes(transcript, cells->text.bytes ? cells->text.bytes : "", cells->text.length);
    return true;
}

static RowRequest request_of(const Opened *opened, const char *table)
{
    return (RowRequest){.input = &opened->input,
                        .database = &opened->database,
                        .table = table,
                        .rows = {INT64_MIN, INT64_MAX},
                        .window = ALL_TIME,
                        .take = write_down};
}

/* Returns whether the pages gave every row, without SQLite's help. */
static bool expect_same_rows(RowRequest request)
{
    Buffer transcripts[3] = {{0}};
    request.context = &transcripts[0];
    Range left = rows_read_pages(&request);
    request.context = &transcripts[1];
    bool is_read = rows_read(&request);
    request.context = &transcripts[2];
    request.avoids_pages = true;
    assert_int_equal(rows_read(&request), is_read);
    if (transcripts[1].length != transcripts[2].length ||
        memcmp(buffer_text(&transcripts[1]), buffer_text(&transcripts[2]), transcripts[1].length) !=
            0)
        fail_msg("table %s reads differently from its pages", request.table);
    for (size_t i = 0; i < COUNT_OF(transcripts); i++)
        buffer_free(&transcripts[i]);
    return left.start > left.end;
}

/* An integer of any stored size and either sign, or NULL. */
static void add_value(Buffer *sql, uint64_t *random)
{
    int64_t value = (int64_t)next_random(random) >> random_below(random, 64);
    if (random_below(random, 8))
        buffer_printf(sql, "%lld, ", (long long)value);
    else
        buffer_add(sql, "NULL, ");
}

static void add_rows(Buffer *sql, uint64_t *random, int count, const char *more)
{
    for (int i = 0; i < count; i++) {
        buffer_add(sql, "INSERT INTO t VALUES (");
        add_value(sql, random);
        add_value(sql, random);
        long long length = random_below(random, random_below(random, 20) ? 70 : 70000);
        buffer_printf(sql, i % 3 ? "printf('%%.%lldc', 'x') || %d, " : "zeroblob(%lld + 0 * %d), ",
                      length, i);
        add_value(sql, random);
        buffer_printf(sql, "0%s);", more);
    }
}

/* It has rows on overflow pages, rows from before a column was added, and free pages. */
static void write_random(const char *path, int page_size, uint64_t *random)
{
    Buffer sql = {0};
    buffer_printf(&sql,
                  "PRAGMA page_size = %d; PRAGMA auto_vacuum = %d; BEGIN;"
                  "CREATE TABLE t (start, end INT, text, after, unread);",
                  page_size, (int)random_below(random, 3));
    add_rows(&sql, random, 900, "");
    buffer_add(&sql, "ALTER TABLE t ADD COLUMN added; DELETE FROM t WHERE rowid % 7 = 0 OR rowid "
                     "BETWEEN 200 AND 500;");
    add_rows(&sql, random, 600, ", 77");
    buffer_add(&sql, "UPDATE t SET rowid = -rowid * 1000000007 WHERE rowid % 11 = 0; COMMIT");
    output_of("rm -f %s", path);
    run_sql(path, sql.bytes);
    buffer_free(&sql);
}

static RowRequest request_random(const Opened *opened)
{
    RowRequest request = request_of(opened, "t");
    request.columns[CELL_START] = "start";
    request.columns[CELL_END] = "end";
    request.columns[CELL_NAME] = "absent|after";
    request.columns[CELL_KEY] = "added";
    request.columns[CELL_VALUE] = "absent";
    request.columns[CELL_TEXT] = "text";
    return request;
}

TEST(random_databases_read_as_in_sqlite)
{
    uint64_t random = 1;
    for (int page_size = 512; page_size <= 65536; page_size *= 2) {
        write_random("random", page_size, &random);
        Opened opened;
        assert_true(open_database(&opened, "random"));
        RowRequest request = request_random(&opened);
        assert_true(expect_same_rows(request));
        for (int i = 0; i < 8; i++) {
            request.rows.start = random_below(&random, 1500);
            request.rows.end = request.rows.start + random_below(&random, 400);
            request.window = i % 2 ? (Range){-1000, 1 << 20} : ALL_TIME;
            assert_true(expect_same_rows(request));
        }
        close_database(&opened);
    }
}

TEST(what_is_unusual_is_left_to_sqlite)
{
    static const char *const scripts[] = {
        "CREATE TABLE t (start INTEGER PRIMARY KEY, end); INSERT INTO t VALUES (5, 6)",
        "CREATE TABLE t (start, end); INSERT INTO t VALUES (1, 2), (3.5, '44'), (5, 6)",
        "CREATE TABLE t (start); INSERT INTO t VALUES (1); ALTER TABLE t ADD end DEFAULT 9",
        "CREATE TABLE t (twice AS (2 * start), start, end); INSERT INTO t VALUES (1, 2)",
        "CREATE TABLE t (start, text); INSERT INTO t VALUES (1, 25)",
        "PRAGMA encoding = 'UTF-16'; CREATE TABLE t (start, text); INSERT INTO t VALUES (1, 'a')"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        output_of("rm -f odd");
        run_sql("odd", scripts[i]);
        Opened opened;
        assert_true(open_database(&opened, "odd"));
        assert_false(expect_same_rows(request_random(&opened)));
        close_database(&opened);
    }
}

TEST(a_pending_log_is_left_to_sqlite)
{

    generate(&nsys_writer, "live", &USUAL_RUN);
    run_sql("live", "CREATE TABLE t (start, end); INSERT INTO t VALUES (2, 3)");
    sqlite3 *writer = NULL;
    sqlite3_open("live", &writer);
    sqlite3_exec(writer, "PRAGMA journal_mode = WAL; UPDATE t SET start = 1", NULL, NULL, NULL);
    output_of("mkdir pending && cp live live-wal pending/");
    sqlite3_close(writer);
    Opened opened;
    Error error;
    assert_true(input_open(&opened.input, "pending/live", NULL, &error) &&
                database_open(&opened.database, &opened.input, NULL, &error));
    assert_false(expect_same_rows(request_random(&opened)));
    close_database(&opened);
}

static void overwrite(const char *path, long offset, size_t size, int byte)
{
    FILE *file = fopen(path, "r+e");
    fseek(file, offset, SEEK_SET);
    for (size_t i = 0; i < size; i++)
        fputc(byte, file);
    fclose(file);
}

/* A lost page ends both ways of reading at the same row. Stray bytes may leave records that only
 * one of them refuses, so there the sanitizers are the judge. */
TEST(damage_ends_the_reading)
{
    enum { PAGE = 1024, PAGES = 400, FIRST = 4 };
    uint64_t random = 3;
    write_random("whole", PAGE, &random);
    int stopped = 0;
    for (int round = 0; round < 60; round++) {
        output_of("cp whole damaged");
        long page = FIRST + random_below(&random, PAGES);
        bool is_lost = round % 2;
        for (int i = 0; i < 200 && !is_lost; i++)
            overwrite("damaged",
                      (FIRST + random_below(&random, PAGES)) * PAGE + random_below(&random, 40), 1,
                      (int)random_below(&random, 256));
        overwrite("damaged", page * PAGE, is_lost ? PAGE : 0, 0);
        Opened opened;
        assert_true(open_database(&opened, "damaged"));
        Buffer transcript = {0};
        RowRequest request = request_random(&opened);
        request.context = &transcript;
        if (is_lost)
            stopped += !expect_same_rows(request);
        else
            rows_read(&request);
        buffer_free(&transcript);
        close_database(&opened);
    }
    assert_true(stopped > 10);
}

/* Returns how many columns came from the pages. */
static int compare_columns(const Opened *opened, const char *table)
{
    Messages columns = {0};
    int from_pages = 0;
    database_columns(&opened->database, table, &columns);
    for (size_t i = 0; i < columns.count; i++) {
        RowRequest as_integer = request_of(opened, table);
        RowRequest as_text = as_integer;
        as_integer.columns[CELL_VALUE] = as_text.columns[CELL_TEXT] = columns.items[i];
        from_pages += expect_same_rows(as_integer) || expect_same_rows(as_text);
    }
    messages_free(&columns);
    return from_pages;
}

TEST(recorded_databases_read_as_in_sqlite)
{
    generate(&nsys_writer, "generated.sqlite", &USUAL_RUN);
    output_of("ln -s \"$DATA\" data && ln -s \"${MORE_DATABASES:-none}\" more");
    glob_t files;
    glob("{.,data,data/*,more/*,more/*/*}/*.{sql,db,prof,nvprof,nvvp,rpd}*", GLOB_BRACE, NULL,
         &files);
    int databases = 0;
    int from_pages = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Opened opened;
        databases += open_database(&opened, files.gl_pathv[i]);
        for (size_t j = 0; j < opened.database.tables.count; j++)
            from_pages += compare_columns(&opened, opened.database.tables.items[j]);
        close_database(&opened);
    }
    print_message("%d columns of %d databases came from their pages\n", from_pages, databases);
    assert_true(from_pages > 50);
    globfree(&files);
}

RUN_TESTS(T(random_databases_read_as_in_sqlite), T(what_is_unusual_is_left_to_sqlite),
          T(a_pending_log_is_left_to_sqlite), T(damage_ends_the_reading),
          T(recorded_databases_read_as_in_sqlite))
