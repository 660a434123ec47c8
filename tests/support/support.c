/* Scratch directories, shell commands and files for the tests. */
#include "support.h"

#include <ftw.h>
#include <locale.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static Buffer directory;
static Buffer captured_out, captured_errors, file_text;

int support_set_up(void **state)
{
    (void)state;
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("LC_ALL", "C.UTF-8", 1);
    if (!getenv("SOURCE"))
        return -1;
    buffer_printf(&directory, "%s/tests/data", getenv("SOURCE"));
    setenv("DATA", directory.bytes, 1);
    buffer_set(&directory, "/tmp/gpuscope-test-XXXXXX");
    setenv("GPUSCOPE_CACHE_SIZE", "0", 1); /* the tests of the cache turn it on */
    return mkdtemp(directory.bytes) ? chdir(directory.bytes) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

int support_tear_down(void **state)
{
    (void)state;
    buffer_free(&captured_out);
    buffer_free(&captured_errors);
    buffer_free(&file_text);
    int status = nftw(directory.bytes, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    buffer_free(&directory);
    return status;
}

static const char *slurp(Buffer *into, const char *path)
{
    char bytes[1 << 14];
    FILE *file = fopen(path, "re");
    if (!file)
        fail_msg("cannot read %s", path);
    buffer_truncate(into, 0);
    for (size_t count = 1; count;)
        buffer_add_bytes(into, bytes, count = fread(bytes, 1, sizeof bytes, file));
    fclose(file);
    return buffer_text(into);
}

const char *read_file(const char *path)
{
    return slurp(&file_text, path);
}

__attribute__((format(printf, 1, 0))) static Outcome run_listed(const char *format,
                                                                va_list arguments)
{
    Buffer command = {0};
    buffer_add(&command, "{ ");
    buffer_vprintf(&command, format, arguments);
    buffer_add(&command, "\n} </dev/null >.out 2>.errors");
    int status = system(command.bytes); /* NOLINT(cert-env33-c): running commands is the point */
    buffer_free(&command);
    Outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                       slurp(&captured_out, ".out"), slurp(&captured_errors, ".errors")};
    if (strstr(outcome.errors, "Sanitizer") || strstr(outcome.errors, "runtime error"))
        fail_msg("%s", outcome.errors);
    return outcome;
}

Outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Outcome outcome = run_listed(format, arguments);
    va_end(arguments);
    return outcome;
}

const char *output_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Outcome outcome = run_listed(format, arguments);
    va_end(arguments);
    if (outcome.status)
        fail_msg("%s\nexited with %d: %s", format, outcome.status, outcome.errors);
    return outcome.out;
}

void expect_failure(int status, const char *message, const char *command)
{
    Outcome outcome = shell("%s", command);
    if (outcome.status != status || !strstr(outcome.errors, message))
        fail_msg("%s\nexited with %d, not %d with \"%s\": %s", command, outcome.status, status,
                 message, outcome.errors);
}

const char *view_rows(const char *path, const char *options, const char *columns)
{
    /* Commas inside quotes become semicolons, so that awk can split the line. */
    return output_of("gpuscope summary %s --format csv --views %s >.rows && "
                     "awk -F'\"' -v OFS= '{ for (i = 2; i <= NF; i += 2) gsub(/,/, \";\", $i); "
                     "print }' .rows | awk -F, -v wanted=%s '"
                     "NR == 1 { count = split(wanted, keys); for (i = 1; i <= NF; i++) at[$i] = i; "
                     "          for (i = 1; i <= count; i++) if (!at[keys[i]]) exit 1; next }"
                     "{ for (i = 1; i <= count; i++) "
                     "    printf \"%%s%%s\", $at[keys[i]], i < count ? \",\" : \"\\n\" }'",
                     path, options, columns);
}

const char *view_values(const char *path, const char *options, const char *key)
{
    return output_of("gpuscope summary %s --format json --views %s >view.json && sed -n "
                     "'s/.*\"%s\": \\([^,}]*\\).*/\\1/p' view.json | tr '\\n' ' '",
                     path, options, key);
}

const char *view_notes(const char *path, const char *options)
{
    /* They lie between the title and the table, whose columns are two spaces apart. */
    return output_of("gpuscope summary %s --ascii --width 500 --views %s >view.txt && sed -e 1d -e "
                     "'/  /,$d' view.txt",
                     path, options);
}

const char *findings_of(const char *path, const char *options)
{
    return output_of("gpuscope summary %s --views overview --format csv %s >overview.csv && awk "
                     "-F, '$1 == \"finding\" { print $2 \",\" $4 }' overview.csv",
                     path, options);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

void write_json(const char *path, const char *text)
{
    char *copy = memory_copy_text(text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    write_file(path, copy);
    free(copy);
}

void run_sql(const char *path, const char *sql)
{
    sqlite3 *database = NULL;
    sqlite3_open(path, &database);
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
    sqlite3_close(database);
}

int64_t query_number(const char *path, const char *sql)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL);
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    if (sqlite3_step(statement) != SQLITE_ROW)
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
    int64_t number = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return number;
}

void open_whole(Recording *recording, const char *path)
{
    Error error;
    if (!recording_open(
            recording, &path, 1,
            &(LoadOptions){.demand = {ALL_KINDS, EVERY_NEED}, .window = ALL_TIME, .jobs = 2},
            &error))
        fail_msg("%s", error.message);
}

void open_selected(SelectedRun *run, const char *path, Criteria criteria)
{
    Error error;
    open_whole(&run->recording, path);
    run->subset = subset_new(&run->recording.catalog, criteria, 1, NULL, &error);
    subset_index(run->subset, 1);
    run->selection = selection_of(run->subset, ALL_TIME, NULL);
}

void close_selected(SelectedRun *run)
{
    subset_free(run->subset);
    recording_close(&run->recording);
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(next_random(state) % (uint64_t)limit);
}

const char *times_with(const char *path, const char *filter, const char *options)
{
    return output_of(
        "gpuscope events %s -f '%s' --columns start,end --format csv %s >events.csv && "
        "awk -F, 'NR > 1 { printf \"%%s%%g-%%g\", (NR > 2 ? \" \" : \"\"), $1 / 1000, "
        "$2 / 1000 }' events.csv",
        path, filter, options);
}

const char *times_of(const char *filter, const char *what_if)
{
    return times_with("t.json", filter, format_text("--what-if '%s'", what_if).text);
}
