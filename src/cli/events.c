#include "commands.h"
#include "gpuscope/views/listing.h"

static ExitStatus print_events(const Selection *selection, const WriteOptions *options)
{
    Chronology chronology = chronology_start(selection);
    Buffer out = {0};
    bool is_written = true;
    buffer_add(&out, options->format == FORMAT_JSON ? "[" : "");
    for (bool has_rows = true, is_continuation = false; has_rows && is_written;
         is_continuation = true) {
        Table table;
        has_rows = event_table_next(&table, &chronology);
        table_write(&out, &table, options, is_continuation);
        table_free(&table);
        is_written = print_buffer(&out);
    }
    chronology_free(&chronology);
    buffer_add(&out, options->format == FORMAT_JSON && is_written ? "\n]\n" : "");
    return finish_output(&out) == STATUS_DONE && is_written ? STATUS_DONE : STATUS_FAILED;
}

ExitStatus run_events(const Arguments *arguments)
{
    Error ignored;
    Filter *filter = filter_parse(arguments->filter ? arguments->filter : "", &ignored);
    KindSet kinds = filter_kinds(filter);
    filter_free(filter);
    /* GPU work shows the shapes of the operator that launched it. */
    Demand demand = kinds & WORK_KINDS
                        ? (Demand)LINKED_DEMAND(kinds, 0)
                        : (Demand){kinds, NEED_PAYLOADS | NEED_TIMELINE | NEED_CLOCK};
    Opened opened;
    WriteOptions options = write_options_for(arguments);
    ExitStatus status =
        open_files(&opened, arguments, arguments->paths.items, arguments->paths.count, demand)
            ? print_events(&opened.selection, &options)
            : STATUS_FAILED;
    close_files(&opened);
    return status;
}
