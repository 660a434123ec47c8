/* The way from the command line to a command. */
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <sys/resource.h>

#include "commands.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/limits.h"

enum { MOST_OPEN_FILES = 1 << 18, MOST_JOBS = 256 };

/* Apart from their words, which the commands themselves use for help and errors. */
static ExitStatus (*const runners[COMMAND_COUNT])(const Arguments *arguments) = {
    [COMMAND_BROWSE] = run_browse,         [COMMAND_INFO] = run_info,
    [COMMAND_SUMMARY] = run_summary,       [COMMAND_EVENTS] = run_events,
    [COMMAND_TIMELINE] = run_timeline,     [COMMAND_SLICE] = run_slice,
    [COMMAND_TRUNCATE] = run_slice,        [COMMAND_DIFF] = run_diff,
    [COMMAND_QUERY] = run_query,           [COMMAND_DIGEST] = run_digest,
    [COMMAND_COMPLETION] = run_completion,
};

/* Shows the text with a mark under the place that is wrong. Always false. */
static bool refuse_typed(const char *what, const char *text, const Error *error)
{
    AUTO(buffer_free) Buffer shown = {0};
    escape_for_terminal(&shown, text_of(text));
    print_typing_error(what, buffer_text(&shown), error);
    return false;
}

static bool check_filters(const Arguments *arguments)
{
    Error error;
    Demand ignored = {0};
    for (size_t i = 0; i < arguments->what_ifs.count; i++) {
        if (change_check(arguments->what_ifs.items[i], &ignored, &error))
            continue;
        if (error.column)
            return refuse_typed("what-if", arguments->what_ifs.items[i], &error);
        print_note("%s", error.message);
        return false;
    }
    Filter *filter = filter_parse(arguments->filter, &error);
    filter_free(filter);
    return filter || refuse_typed("filter", arguments->filter, &error);
}

static bool check_format(const Arguments *arguments)
{
    bool is_timeline = arguments->command == COMMAND_TIMELINE;
    const char *problem = NULL;
    if (arguments->format == FORMAT_HTML && arguments->command != COMMAND_SUMMARY)
        problem = "--format html is for summary";
    else if (arguments->format == FORMAT_SVG && !is_timeline)
        problem = "--format svg is for timeline";
    else if (is_timeline && arguments->format != FORMAT_TEXT && arguments->format != FORMAT_SVG)
        problem = "a timeline is text or svg";
    if (problem)
        print_usage_error(arguments->command, "%s", problem);
    return !problem;
}

/* Widths of characters need a UTF-8 locale even where the output is to be ASCII. */
static bool use_locale(void)
{
    bool is_utf8 = setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (!is_utf8)
        setlocale(LC_CTYPE, "C.UTF-8");
    return is_utf8;
}

/* Every file of a run stays open, and a run may have thousands. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, MOST_OPEN_FILES));
    setrlimit(RLIMIT_NOFILE, &files);
}

static ExitStatus dispatch(Arguments *arguments, const char *program)
{
    Buffer out = {0};
    if (arguments->wants_help)
        add_help(&out, arguments->command);
    else if (arguments->wants_version)
        add_version(&out);
    if (out.length)
        return finish_output(&out);
    if (!arguments->paths.count)
        return print_usage_error(arguments->command, "expected %s",
                                 arguments->command == COMMAND_COMPLETION
                                     ? "bash, zsh or fish"
                                     : "a trace file or a directory of them");
    if (!check_filters(arguments) || !check_format(arguments))
        return STATUS_USAGE;
    /* Under the name of the program it replaces, it overwrites as that one does. */
    if (text_ends(text_of(program), "nvprof_tools") && !arguments->slice.path)
        arguments->slice.in_place = true;
    arguments->slice.drops_api |= arguments->command == COMMAND_TRUNCATE;
    arguments->jobs = arguments->jobs ? MIN(arguments->jobs, MOST_JOBS) : parallel_default_jobs();
    return runners[arguments->command](arguments);
}

static void add_change(Arguments *arguments, Buffer *text, const char *kind, const char *value)
{
    if (!value)
        return;
    buffer_printf(text, "%s%s", kind, value);
    ARRAY_PUSH(arguments->what_ifs, text->bytes);
}

ExitStatus cli_main(int count, char **words)
{
    memory_set_up(memory_available());
    emergency_install(count, words);
    allow_many_files();
    bool is_utf8 = use_locale();
    Arguments arguments;
    Error error;
    bool is_parsed = arguments_parse(&arguments, count, words, &error);
    arguments.is_ascii |= !is_utf8;
    AUTO(buffer_free) Buffer gpu = {0};
    AUTO(buffer_free) Buffer batch = {0};
    add_change(&arguments, &gpu, GPU_CHANGE, arguments.on_gpu);
    add_change(&arguments, &batch, BATCH_CHANGE, arguments.batch);
    ExitStatus status = is_parsed ? dispatch(&arguments, count ? words[0] : "")
                                  : print_usage_error(arguments.command, "%s", error.message);
    ARRAY_FREE(arguments.paths);
    ARRAY_FREE(arguments.what_ifs);
    return status;
}
