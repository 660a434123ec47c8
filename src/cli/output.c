/* Standard output, standard error and the progress line. */
#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/ui/terminfo.h"

enum {
    QUIET_MILLISECONDS = 400,
    PROGRESS_MILLISECONDS = 100,
    BAR_CELLS = 24,
    PROGRESS_WIDTH = BAR_CELLS + 30
};
enum { LEAST_WIDTH = 20, MOST_WIDTH = 10000, LEAST_COLOURS = 8 };

__attribute__((format(printf, 1, 0))) static void print_listed(const char *format,
                                                               va_list arguments)
{
    AUTO(buffer_free) Buffer raw = {0};
    AUTO(buffer_free) Buffer line = {0};
    buffer_vprintf(&raw, format, arguments);
    escape_for_terminal(&line, text_of_buffer(&raw));
    fprintf(stderr, "gpuscope: %s\n", buffer_text(&line));
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_listed(format, arguments);
    va_end(arguments);
}

ExitStatus print_usage_error(CommandId command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_listed(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try `gpuscope %s%s--help`.\n", commands[command].name, command ? " " : "");
    return STATUS_USAGE;
}

void print_typing_error(const char *what, const char *line, const Error *error)
{
    if (!error->column) {
        print_note("bad %s: %s", what, error->message);
        return;
    }
    print_note("bad %s at column %d: %s", what, error->column, error->message);
    fprintf(stderr, "  %s\n  %*s\n", line, error->column, "^");
}

bool print_buffer(Buffer *out)
{
    bool is_written = file_write_all(STDOUT_FILENO, out->bytes, out->length);
    if (!is_written && errno != EPIPE)
        print_note("cannot write to standard output: %s", strerror(errno));
    buffer_truncate(out, 0);
    return is_written;
}

ExitStatus finish_output(Buffer *out)
{
    bool is_written = print_buffer(out);
    buffer_free(out);
    return is_written ? STATUS_DONE : STATUS_FAILED;
}

bool wants_colour(const Arguments *arguments)
{
    if (arguments->colour != COLOUR_AUTO)
        return arguments->colour == COLOUR_ALWAYS;
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal);
}

static int count_colours(const Arguments *arguments)
{
    if (!wants_colour(arguments))
        return 0;
    int colours = terminfo_colours();
    return arguments->colour == COLOUR_ALWAYS ? MAX(colours, LEAST_COLOURS) : colours;
}

WriteOptions write_options_for(const Arguments *arguments)
{
    static const int64_t units[] = {0, 1, MICROSECOND, MILLISECOND, SECOND};
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    int width =
        arguments->width ? (int)CLAMP(arguments->width, LEAST_WIDTH, MOST_WIDTH) : size.ws_col;
    return (WriteOptions){(OutputFormat)arguments->format, units[arguments->time_unit], width,
                          count_colours(arguments), arguments->is_ascii};
}

typedef struct {
    void (*work)(void *context, Progress *progress);
    void *context;
    Task task;
} Watched;

static void run_watched(void *context)
{
    Watched *watched = context;
    watched->work(watched->context, &watched->task.progress);
}

void run_with_progress(void (*work)(void *context, Progress *progress), void *context)
{
    Watched watched = {.work = work, .context = context};
    const Progress *progress = &watched.task.progress;
    task_start(&watched.task, run_watched, &watched);
    bool is_shown = false;
    while (!task_wait(&watched.task, is_shown ? PROGRESS_MILLISECONDS : QUIET_MILLISECONDS)) {
        if (!isatty(STDERR_FILENO) || !progress->activity)
            continue;
        int filled = (int)(progress_fraction(progress) * BAR_CELLS);
        fprintf(stderr, "\r%-20s [%-*.*s] %3.0f%%", progress->activity, BAR_CELLS, filled,
                "########################", 100 * progress_fraction(progress));
        is_shown = true;
    }
    if (is_shown)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
}
