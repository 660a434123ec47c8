/* Usage:
 *   measure run COMMAND       seconds and peak megabytes of a command
 *   measure serial COMMAND    the percent of its processor time in which only one thread could run
 *   measure lanes COMMAND     seconds and megabytes until the browser first shows events
 *   measure screen COMMAND    the same until its first full screen, table included
 *   measure finding COMMAND   the same until it has its finding too
 *   measure heat COMMAND      the same until the heat map of digests
 *   measure frames COMMAND    median and 99th-percentile ms from key to frame; bytes a key
 *   measure filter FILE EXPR  milliseconds to apply a filter to a loaded trace */
#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../support/console.h"
#include "gpuscope/base/limits.h"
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

static int count_runnable_threads(pid_t process)
{
    glob_t threads;
    int count = 0;
    if (glob(format_text("/proc/%d/task/*", (int)process).text, GLOB_NOSORT, NULL, &threads) != 0)
        return 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[128] = "";
        FILE *file = fopen(format_text("%s/stat", threads.gl_pathv[i]).text, "re");
        count += file && fgets(line, sizeof line, file) && strstr(line, ") R ");
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return count;
}

static int64_t processor_time(pid_t process)
{
    clockid_t clock = 0;
    struct timespec time = {0};
    return clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &time) == 0
               ? time.tv_sec * SECOND + time.tv_nsec
               : 0;
}

/* Threads that wait for a core count as able to run, so few cores show what many would. */
static int measure_serial(const char *command)
{
    pid_t process = fork();
    if (!process) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(1);
    }
    int status = 0;
    int64_t used = 0;
    int64_t serial = 0;
    while (waitpid(process, &status, WNOHANG) == 0) {
        int64_t more = MAX(processor_time(process) - used, 0);
        used += more;
        serial += count_runnable_threads(process) < 2 ? more : 0;
        poll(NULL, 0, 1);
    }
    printf("%.1f\n", 100 * ratio(serial, used));
    return status != 0;
}

#define TABLE_SIGN "Total▾"

static bool open_browser(Console *console, const char *command, const char *sign)
{
    console_start(console, 120, 40, command);
    while (!console->has_ended && !console_expect(console, sign))
        continue;
    return !console->has_ended;
}

/* `absent` is a text that must have gone again; may be NULL. */
static int measure_screen(const char *command, const char *sign, const char *absent)
{
    Console console;
    int64_t started = monotonic_nanoseconds();
    bool is_open = open_browser(&console, command, sign);
    while (absent && !console.has_ended && strstr(console_text(&console), absent))
        console_read(&console, 1);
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
    if (!open_browser(&console, command, TABLE_SIGN))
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
    memory_set_up(memory_available());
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
        return measure_screen(words[2], TABLE_SIGN, NULL);
    if (count == 3 && strcmp(words[1], "finding") == 0)
        return measure_screen(words[2], TABLE_SIGN, "Looking for");
    if (count == 3 && strcmp(words[1], "lanes") == 0)
        return measure_screen(words[2], "/cell", NULL);
    if (count == 3 && strcmp(words[1], "heat") == 0)
        return measure_screen(words[2], "Worst by host", NULL);
    if (count == 3 && strcmp(words[1], "serial") == 0)
        return measure_serial(words[2]);
    if (count == 3 && strcmp(words[1], "frames") == 0)
        return measure_frames(words[2]);
    return count == 4 && strcmp(words[1], "filter") == 0 ? measure_filter(words[2], words[3]) : 2;
}
