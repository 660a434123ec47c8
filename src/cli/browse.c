/* `gpuscope FILE`: the browser on a terminal, and `info` anywhere else. */
#include <unistd.h>

#include "commands.h"
#include "gpuscope/ui/browser.h"

ExitStatus run_browse(const Arguments *arguments)
{
    bool is_interactive = isatty(STDOUT_FILENO) && arguments->format == FORMAT_TEXT;
    if (!is_interactive && arguments->what_ifs.count)
        return print_usage_error(
            COMMAND_SUMMARY, "without a terminal, a prediction needs a command such as summary");
    if (!is_interactive && arguments->against)
        return print_usage_error(COMMAND_DIFF, "without a terminal, `gpuscope diff` compares runs");
    if (!is_interactive)
        return run_info(arguments);
    AUTO(buffer_free) Buffer filter = {0};
    BrowserOptions options = {
        .run = run_request_for(arguments, (Demand){ALL_KINDS, EVERY_NEED}, &filter),
        .what_ifs = arguments->what_ifs.items,
        .what_if_count = arguments->what_ifs.count,
        .against = arguments->against,
        .settings = arguments->settings,
        .is_ascii = arguments->is_ascii,
        .has_mouse = !arguments->has_no_mouse,
        .has_colour = wants_colour(arguments),
    };
    if (options.run.cache != CACHE_UNUSED)
        options.run.cache = CACHE_FOR_BROWSER;
    Error error;
    bool is_done = browser_run(&options, &error);
    if (!is_done)
        print_note("%s", error.message);
    return is_done ? STATUS_DONE : STATUS_FAILED;
}
