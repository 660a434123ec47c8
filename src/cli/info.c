#include "commands.h"
#include "gpuscope/views/listing.h"

ExitStatus run_info(const Arguments *arguments)
{
    WriteOptions options = write_options_for(arguments);
    if (options.format != FORMAT_TEXT && options.format != FORMAT_JSON)
        return print_usage_error(
            COMMAND_INFO,
            "info is printed as text or json; for a table, use `summary --views device`");
    Opened opened;
    Buffer out = {0};
    bool is_open = open_files(&opened, arguments, arguments->paths.items, arguments->paths.count,
                              (Demand)LINKED_DEMAND(ALL_KINDS, NEED_ROW_COUNTS));
    if (is_open)
        info_write(&out, &opened.selection, &options);
    close_files(&opened);
    return is_open ? finish_output(&out) : STATUS_FAILED;
}
