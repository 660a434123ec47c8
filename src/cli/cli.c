/* The table of commands, and the way from the command line to one of them. */
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <sys/resource.h>

#include "commands.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/base/escape.h"

enum { MOST_OPEN_FILES = 1 << 18, MOST_JOBS = 256 };

const Command commands[COMMAND_COUNT] = {
    {"", "FILE...", "browse the timeline and tables; without a terminal, as info",
     "gpuscope report.sqlite\ngpuscope run42/ --step 20", run_browse},
    {"info", "FILE...", "what is in it, and how busy each GPU was",
     "gpuscope info report.sqlite\ngpuscope info report.sqlite --format json", run_info},
    {"summary", "FILE...", "tables that say where the time went",
     "gpuscope summary report.sqlite --views kernel --by grid --top 10", run_summary},
    {"events", "FILE...", "the selected events, a row each",
     "gpuscope events report.sqlite -f 'class:comm dur>1ms' --format csv", run_events},
    {"timeline", "FILE...", "the timeline as text, for a job log",
     "gpuscope timeline report.sqlite --step 20 --width 120", run_timeline},
    {"slice", "FILE...", "write the selection as a small trace of the same format",
     "gpuscope slice report.sqlite --step 20\ngpuscope slice report.sqlite -s 0.5 -e 0.6 --to "
     "chrome -o cut.json.gz",
     run_slice},
    {"truncate", "FILE...", "slice --no-api, over the whole trace",
     "gpuscope truncate report.sqlite -o small.sqlite", run_slice},
    {"diff", "BEFORE AFTER", "compare the steps, kernels or layers of two runs",
     "gpuscope diff before.sqlite after.sqlite --fail-over 5", run_diff},
    {"query", "FILE... --sql TEXT", "ask in SQL, of events, gpus, counters and every view",
     "gpuscope query report.sqlite --sql 'select max(dur_ns) from events'", run_query},
    {"digest", "FILE... -o FOLDER", "write a small file a rank, to open thousands as one",
     "srun gpuscope digest run42/ -o digests/\ngpuscope digests/", run_digest},
    {"completion", "bash|zsh|fish", "print a completion script",
     "gpuscope completion bash > gpuscope.bash", run_completion},
};

/* Shows the text with a mark under the place that is wrong. Always false. */
static bool refuse_typed(const char *what, const char *text, const Error *error)
{
    Buffer shown = {0};
    escape_for_terminal(&shown, text_of(text));
    print_typing_error(what, buffer_text(&shown), error);
    buffer_free(&shown);
    return false;
}

static bool check_filters(const Arguments *arguments)
{
    Error error;
    Demand ignored = {0};
    for (size_t i = 0; i < arguments->what_ifs.count; i++)
        if (!what_if_check(arguments->what_ifs.items[i], &ignored, &error))
            return refuse_typed("what-if", arguments->what_ifs.items[i], &error);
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
    return commands[arguments->command].run(arguments);
}

ExitStatus cli_main(int count, char **words)
{
    memory_tune();
    emergency_install();
    allow_many_files();
    bool is_utf8 = use_locale();
    Arguments arguments;
    Error error;
    bool is_parsed = arguments_parse(&arguments, count, words, &error);
    arguments.is_ascii |= !is_utf8;
    ExitStatus status = is_parsed ? dispatch(&arguments, count ? words[0] : "")
                                  : print_usage_error(arguments.command, "%s", error.message);
    ARRAY_FREE(arguments.paths);
    ARRAY_FREE(arguments.what_ifs);
    return status;
}
