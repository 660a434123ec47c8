/* Usage: measure run COMMAND      seconds and peak megabytes of a command
 *        measure screen COMMAND   the same until the browser's first full screen, table included
 *        measure frames COMMAND   median and 99th-percentile milliseconds from a key to its frame,
 * and bytes a key measure filter FILE EXPR milliseconds to apply a filter to a loaded trace */
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/console.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

static void report(int64_t started, int64_t ended)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%.3f %.0f\n", ratio(ended - started, SECOND), (double)usage.ru_maxrss * 1024 / 1e6);
}

static int measure_run(const char *command)
{
    int64_t started = monotonic_nanoseconds();
    int status = system(command); /* NOLINT(cert-env33-c): running it is the point */
    report(started, monotonic_nanoseconds());
    return status != 0;
}

static bool open_browser(Console *console, const char *command)
{
    console_start(console, 120, 40, command);
    while (!console->has_ended && !console_expect(console, "Total▾"))
        continue;
    return !console->has_ended;
}

static int measure_screen(const char *command)
{
    Console console;
    int64_t started = monotonic_nanoseconds();
    bool is_open = open_browser(&console, command);
    int64_t ended = monotonic_nanoseconds();
    console_close(&console);
    report(started, ended);
    return !is_open;
}

static int compare_times(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

/* Curses sends a frame in one piece, so it is finished when its first bytes arrive. Each key comes
 * 30 ms after the last, as a held key does, with the table still being computed behind it. */
static int measure_frames(const char *command)
{
    enum { ROUNDS = 3, ZOOMS = 26, PAUSE_MILLISECONDS = 30 };
    Console console;
    NumberArray times = {0};
    if (!open_browser(&console, command))
        return 1;
    size_t before = console.output.length;
    for (int i = 0; i < ROUNDS * ZOOMS * 6; i++) {
        const char *keys = i / (3 * ZOOMS) % 2 ? "das" : "wda";
        int64_t started = monotonic_nanoseconds();
        console_send(&console, format_text("%c", keys[i % 3]).text);
        if (poll(&(struct pollfd){.fd = console.master, .events = POLLIN}, 1, 250) > 0)
            ARRAY_PUSH(times, monotonic_nanoseconds() - started);
        for (int64_t until = monotonic_nanoseconds() + PAUSE_MILLISECONDS * MILLISECOND;
             monotonic_nanoseconds() < until;)
            console_read(&console, 1);
    }
    ARRAY_SORT(times, compare_times);
    if (times.count)
        printf("%.2f %.2f %zu\n", ratio(times.items[times.count / 2], MILLISECOND),
               ratio(times.items[times.count * 99 / 100], MILLISECOND),
               (console.output.length - before) / times.count);
    console_close(&console);
    ARRAY_FREE(times);
    return 0;
}

static int measure_filter(const char *path, const char *filter)
{
    enum { ROUNDS = 5 };
    Recording recording;
    Error error;
    int jobs = parallel_default_jobs();
    int64_t times[ROUNDS];
    memory_tune();
    if (!recording_open(
            &recording, &path, 1,
            &(LoadOptions){.demand = {ALL_KINDS, EVERY_NEED}, .window = ALL_TIME, .jobs = jobs},
            &error))
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t started = monotonic_nanoseconds();
        Subset *subset =
            subset_new(&recording.catalog, (Criteria){filter, NO_TIME}, jobs, NULL, &error);
        if (!subset)
            return 1;
        subset_index(subset, jobs);
        times[round] = monotonic_nanoseconds() - started;
        subset_free(subset);
    }
    printf("%.0f\n", ratio(sort_median(times, ROUNDS), MILLISECOND));
    recording_close(&recording);
    return 0;
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], "run") == 0)
        return measure_run(words[2]);
    if (count == 3 && strcmp(words[1], "screen") == 0)
        return measure_screen(words[2]);
    if (count == 3 && strcmp(words[1], "frames") == 0)
        return measure_frames(words[2]);
    return count == 4 && strcmp(words[1], "filter") == 0 ? measure_filter(words[2], words[3]) : 2;
}
