/* What the tests share. Each test runs in an empty directory of its own, with the program under
 * test on the PATH, $SOURCE naming the project's root and $DATA its tests/data. */
#ifndef GPUSCOPE_TESTS_SUPPORT_SUPPORT_H
#define GPUSCOPE_TESTS_SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../generate/generate.h"
#include "gpuscope/recording/slice.h"
#include "gpuscope/views/registry.h"

int support_set_up(void **state);
int support_tear_down(void **state);

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
#define T(name) cmocka_unit_test_setup_teardown(name, support_set_up, support_tear_down)
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in:\n%s", part, text);                                         \
    } while (0)

/* Starts a command line with a cap on its memory, under which a sanitizer could not start. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MEMORY_CAP ""
#else
#define MEMORY_CAP "ulimit -v 400000 &&"
#endif

typedef struct {
    int status;               /* the exit status, or 128 plus a signal */
    const char *out, *errors; /* valid until the next command */
} Outcome;

Outcome shell(const char *format, ...) PRINTF_LIKE(1);
/* The standard output of a command that must succeed. */
const char *output_of(const char *format, ...) PRINTF_LIKE(1);
/* The command must exit with that status and say that on standard error. */
void expect_failure(int status, const char *message, const char *command);

/* The rows that `summary PATH --views OPTIONS` prints as CSV, cut to these comma-separated columns.
 */
const char *view_rows(const char *path, const char *options, const char *columns);

/* The values of one key in the JSON of `summary PATH --views OPTIONS`, each followed by a space. */
const char *view_values(const char *path, const char *options, const char *key);
/* What one view says above its table, in ASCII, a note a line. */
const char *view_notes(const char *path, const char *options);
/* The overview's findings as "name,time_ns", a line each. */
const char *findings_of(const char *path, const char *options);

/* "start-end" in microseconds of each event that matches, with options such as --what-if. */
const char *times_with(const char *path, const char *filter, const char *options);
/* The same of t.json with one what-if. */
const char *times_of(const char *filter, const char *what_if);

void write_file(const char *path, const char *text);
/* The same with ' for ", which keeps JSON in C strings readable. */
void write_json(const char *path, const char *text);
/* Valid until the next call. */
const char *read_file(const char *path);
void run_sql(const char *path, const char *sql);
int64_t query_number(const char *path, const char *sql);

/* Loads everything; a failure fails the test. */
void open_whole(Recording *recording, const char *path);

/* A whole file, and what the criteria select of all its time. It must not be moved. */
typedef struct {
    Recording recording;
    Subset *subset;
    Selection selection;
} SelectedRun;

void open_selected(SelectedRun *run, const char *path, Criteria criteria);
void close_selected(SelectedRun *run);

int64_t random_below(uint64_t *state, int64_t limit);

#endif
