/* `gpuscope info`: what a trace holds. */
#include "commands.h"
#include "info_output.h"

static void add_info(Buffer *out, const Selection *selection, const WriteOptions *options)
{
    Info info = {selection, inventory_take(selection), options, out};
    if (options->format == FORMAT_JSON)
        info_write_json(&info);
    else
        info_write_text(&info);
    inventory_free(&info.inventory);
}

ExitStatus run_info(const Arguments *arguments)
{
    WriteOptions options = write_options_for(arguments);
    if (options.format != FORMAT_TEXT && options.format != FORMAT_JSON)
        return print_usage_error(
            COMMAND_INFO,
            "info is printed as text or json; for a table, use `summary --views device`");
    Opened opened;
    Buffer out = {0};
    bool is_open = open_files(
        &opened, arguments, (Demand)LINKED_DEMAND(ALL_KINDS, NEED_ROW_COUNTS | NEED_SURROUNDINGS));
    if (is_open)
        add_info(&out, &opened.selection, &options);
    close_files(&opened);
    return is_open ? finish_output(&out) : STATUS_FAILED;
}
