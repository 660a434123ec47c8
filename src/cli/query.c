/* `gpuscope query`: runs SQL over the selection, and prints the rows a part at a time. */
#include "gpuscope/sql/query.h"
#include "commands.h"

enum { ROWS_IN_A_PAGE = 20000 };

typedef struct {
    const Arguments *arguments;
    Opened opened;
    QueryNeeds needs;
    Query *query;
    Error error;
} Asking;

static void start_query(void *context, Progress *progress)
{
    Asking *asking = context;
    Recording *recording = &asking->opened.run.recording;
    if (asking->needs.reads_counters && !asking->opened.prediction &&
        trace_has_unloaded_counters(&recording->trace)) {
        Batches batches = {0};
        bool is_read = recording_read_counters(recording, &batches, progress, &asking->error);
        if (is_read)
            recording_add_counters(recording, &batches);
        batches_free(&batches);
        if (!is_read)
            return;
    }
    const Arguments *arguments = asking->arguments;
    ViewRequest request = {.selection = asking->opened.selection,
                           .settings = arguments->settings,
                           .jobs = (int)arguments->jobs,
                           .recording = asking->opened.shown};
    asking->query = query_start(arguments->sql, request, &asking->error);
}

static ExitStatus print_rows(Query *query, const WriteOptions *options, size_t *rows)
{
    bool is_json = options->format == FORMAT_JSON;
    Buffer out = {0};
    Error error;
    bool is_sound = true;
    buffer_add(&out, is_json ? "[" : "");
    for (size_t number = 0; is_sound && (!number || !query_is_done(query)); number++) {
        Table page;
        is_sound = query_next(query, ROWS_IN_A_PAGE, &page, &error);
        if (is_sound)
            table_write(&out, &page, options, number > 0);
        else
            print_note("the query failed: %s", error.message);
        if (is_sound && !page.rows.count && options->format == FORMAT_TEXT)
            buffer_add(&out, "No rows.\n");
        is_sound = is_sound && print_buffer(&out);
        *rows += page.rows.count;
        table_free(&page);
    }
    if (!is_sound) {
        buffer_free(&out);
        return STATUS_FAILED;
    }
    buffer_add(&out, is_json ? "\n]\n" : "");
    return finish_output(&out);
}

static ExitStatus open_and_print(Asking *asking)
{
    if (!open_files(&asking->opened, asking->arguments, asking->needs.demand))
        return STATUS_FAILED;
    run_with_progress(start_query, asking);
    if (!asking->query) {
        print_note("the query failed: %s", asking->error.message);
        return STATUS_FAILED;
    }
    WriteOptions options = write_options_for(asking->arguments);
    size_t rows = 0;
    ExitStatus status = print_rows(asking->query, &options, &rows);
    if (status != STATUS_DONE || !asking->arguments->fails_if_any)
        return status;
    if (rows) {
        print_note("the query gave %s", format_counted((int64_t)rows, "row").text);
        return STATUS_REGRESSED;
    }
    /* A gate that has not seen everything must not pass. */
    const char *partial = trace_partial_path(asking->opened.selection.trace);
    if (partial)
        print_note("%s: only a part of it could be read, so --fail-if-any cannot judge; copy it "
                   "again",
                   partial);
    return partial ? STATUS_FAILED : STATUS_DONE;
}

ExitStatus run_query(const Arguments *arguments)
{
    if (!arguments->sql)
        return print_usage_error(COMMAND_QUERY, "expected --sql TEXT");
    Asking asking = {.arguments = arguments};
    if (!query_examine(arguments->sql, &asking.needs, &asking.error)) {
        AUTO(buffer_free) Buffer line = {0};
        query_add_as_line(&line, text_of(arguments->sql));
        print_typing_error("query", buffer_text(&line), &asking.error);
        return STATUS_USAGE;
    }
    ExitStatus status = open_and_print(&asking);
    query_free(asking.query);
    close_files(&asking.opened);
    return status;
}
