/* `gpuscope events`: prints the selected events, a part at a time. */
#include "gpuscope/views/events.h"
#include "commands.h"

static bool print_pages(EventPages *pages, const WriteOptions *options, Buffer *out)
{
    bool has_rows = true;
    for (size_t page = 0; has_rows; page++) {
        Table table;
        has_rows = event_pages_next(pages, &table);
        table_write(out, &table, options, page > 0);
        table_free(&table);
        if (!print_buffer(out))
            return false;
    }
    return true;
}

static ExitStatus print_events(const Selection *selection, const EventColumns *columns,
                               const WriteOptions *options)
{
    bool is_json = options->format == FORMAT_JSON;
    Buffer out = {0};
    buffer_add(&out, is_json ? "[" : "");
    EventPages pages = event_pages_start(selection, columns);
    bool is_written = print_pages(&pages, options, &out);
    event_pages_free(&pages);
    if (!is_written) {
        buffer_free(&out);
        return STATUS_FAILED;
    }
    buffer_add(&out, is_json ? "\n]\n" : "");
    return finish_output(&out);
}

static ExitStatus open_and_print(const Arguments *arguments, const EventColumns *columns)
{
    Error ignored; /* the filter has been checked */
    Filter *filter = filter_parse(arguments->filter, &ignored);
    Demand demand = event_pages_demand(columns, filter_kinds(filter));
    filter_free(filter);
    Opened opened;
    WriteOptions options = write_options_for(arguments);
    ExitStatus status = open_files(&opened, arguments, demand)
                            ? print_events(&opened.selection, columns, &options)
                            : STATUS_FAILED;
    close_files(&opened);
    return status;
}

ExitStatus run_events(const Arguments *arguments)
{
    AUTO_FREE EventColumns columns = {0};
    Error error;
    return event_columns_parse(&columns, arguments->columns, &error)
               ? open_and_print(arguments, &columns)
               : print_usage_error(COMMAND_EVENTS, "%s", error.message);
}