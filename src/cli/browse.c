#include <unistd.h>

#include "commands.h"
#include "gpuscope/ui/browser.h"

ExitStatus run_browse(const Arguments *arguments)
{
    if (!isatty(STDOUT_FILENO) || arguments->format != FORMAT_TEXT)
        return run_info(arguments);
    Buffer filter = {0};
    add_whole_filter(&filter, arguments);
    const char *refusal = getenv("NO_COLOR");
    BrowserOptions options = {
        .paths = arguments->paths.items,
        .path_count = arguments->paths.count,
        .load = load_options_for(arguments, (Demand){ALL_KINDS, EVERY_NEED}),
        .criteria = {filter.bytes, arguments->steps},
        .range = arguments->range,
        .batch_size = arguments->batch_size,
        .is_ascii = arguments->is_ascii,
        .has_mouse = !arguments->has_no_mouse,
        .has_colour = arguments->colour == COLOUR_ALWAYS ||
                      (arguments->colour == COLOUR_AUTO && !(refusal && *refusal)),
    };
    Error error;
    bool is_done = browser_run(&options, &error);
    if (!is_done)
        print_note("%s", error.message);
    buffer_free(&filter);
    return is_done ? STATUS_DONE : STATUS_FAILED;
}
