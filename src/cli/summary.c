/* `gpuscope summary`: builds the tables of several views, and prints them. */
#include "commands.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/base/limits.h"
#include "gpuscope/render/page.h"

typedef struct {
    const Arguments *arguments;
    Selection selection;
    const Recording *recording;
    ViewList views;
    Grouping by;
    Table *tables;
    Buffer first_line, last_line; /* of a brief one */
    Buffer out;
} Summary;

static bool names_views(const Arguments *arguments)
{
    return arguments->views && strcmp(arguments->views, ALL_VIEWS) != 0;
}

static ViewRequest view_request(const Summary *summary, Progress *progress)
{
    ViewRequest request = {.selection = summary->selection,
                           .by = summary->by,
                           .settings = summary->arguments->settings,
                           .jobs = (int)summary->arguments->jobs,
                           .recording = summary->recording,
                           .columns = summary->arguments->columns};
    request.selection.progress = progress;
    return request;
}

typedef struct {
    Summary *summary;
    Progress *progress;
} SummaryBuild;

static void build_table(void *context, size_t index)
{
    const SummaryBuild *building = context;
    Summary *summary = building->summary;
    view_build(summary->views.items[index], view_request(summary, building->progress),
               &summary->tables[index]);
}

/* Several views are built at once, as far as there is memory for that. */
static void build_tables(void *context, Progress *progress)
{
    enum { MOST_AT_ONCE = 4, BYTES_AN_EVENT = 64 };
    Summary *summary = context;
    uint64_t room =
        memory_available() / BYTES_AN_EVENT / (summary->selection.trace->events.count + 1);
    int jobs = (int)MIN(room, (uint64_t)MIN(summary->arguments->jobs, MOST_AT_ONCE));
    parallel_for(jobs, summary->views.count, build_table, &(SummaryBuild){summary, progress});
}

static void write_page(void *context, Progress *progress)
{
    Summary *summary = context;
    const Arguments *arguments = summary->arguments;
    AUTO(buffer_free) Buffer filter = {0};
    AUTO(buffer_free) Buffer name = {0};
    RunRequest run = run_request_for(arguments, (Demand){0}, &filter);
    run_add_name(&name, &run, summary->selection.trace);
    for (size_t i = 0; i < summary->views.count; i++)
        arrange_table(arguments, summary->views.items[i], &summary->tables[i]);
    page_write(&summary->out,
               &(PageRequest){name.bytes, filter.bytes, view_request(summary, progress),
                              summary->views.items, summary->tables, summary->views.count});
}

static void write_tables(Summary *summary)
{
    const Arguments *arguments = summary->arguments;
    WriteOptions options = write_options_for(arguments);
    bool has_any = summary->first_line.length;
    if (has_any)
        write_line(&summary->out, &options, BOLD, summary->first_line.bytes);
    for (size_t i = 0; i < summary->views.count; i++) {
        if (!names_views(arguments) && !summary->tables[i].rows.count)
            continue;
        add_table(&summary->out, arguments, summary->views.items[i], &summary->tables[i], !has_any);
        has_any = true;
    }
    add_tables_end(&summary->out, arguments, has_any);
    if (!summary->last_line.length)
        return;
    buffer_add(&summary->out, "\n");
    write_line(&summary->out, &options, FAINT, summary->last_line.bytes);
}

static ExitStatus print_tables(Summary *summary)
{
    summary->tables = memory_zeroed(summary->views.count, sizeof(Table));
    run_with_progress(build_tables, summary);
    bool is_sorted = sort_tables(summary->arguments, summary->tables, summary->views.count);
    if (is_sorted && summary->arguments->format == FORMAT_HTML)
        run_with_progress(write_page, summary);
    else if (is_sorted)
        write_tables(summary);
    for (size_t i = 0; i < summary->views.count; i++)
        table_free(&summary->tables[i]);
    memory_free(summary->tables);
    return is_sorted ? finish_output(&summary->out) : STATUS_USAGE;
}

static bool choose_views(const Arguments *arguments, ViewList *views)
{
    if (names_views(arguments))
        return parse_views(arguments, arguments->views, views);
    views_list_for_summary(views, NULL);
    return true;
}

/* Keeps the views of a plain summary, and names the others that have data in its last line. */
static void make_brief(Summary *summary)
{
    const Selection *selection = &summary->selection;
    ContentSet contents = catalog_contents(selection->catalog);
    const ViewSet *own = views_for(selection->trace);
    summary->views.count = 0;
    ViewList all = {0};
    views_list_for_summary(&all, selection->trace);
    for (size_t i = 0; i < all.count; i++)
        for (const ViewRow *row = timed_views.rows; row < timed_views.rows + timed_views.count;
             row++)
            if (row->view == all.items[i] &&
                (row->is_brief || row->view == own->first_for(selection->trace)))
                ARRAY_PUSH(summary->views, row->view);
    ARRAY_FREE(all);
    for (const ViewRow *row = timed_views.rows; row < timed_views.rows + timed_views.count; row++)
        if (!row->is_brief && view_row_has_data(row, contents) &&
            views_find(own, text_of(row->view->name)))
            buffer_printf(
                &summary->last_line, "%s%s",
                summary->last_line.length ? ", " : "More with --views all, or: ", row->view->name);
    headline_add(&summary->first_line, selection->subset);
}

static bool check_grouping(const Summary *summary)
{
    /* Every view's rows are by name in some sense, so that key is never refused. */
    bool is_offered = summary->by.variant == VARIANT_NAME;
    for (size_t i = 0; i < summary->views.count; i++)
        is_offered |= view_offers(summary->views.items[i], summary->by);
    if (!is_offered)
        print_usage_error(COMMAND_SUMMARY, "--by %s does not apply to %s",
                          grouping_name(summary->by), summary->arguments->views);
    return is_offered;
}

static Demand summary_demand(const Summary *summary)
{
    Demand demand =
        summary->arguments->format == FORMAT_HTML ? (Demand){ALL_KINDS, EVERY_NEED} : (Demand){0};
    for (size_t i = 0; i < summary->views.count; i++)
        demand = demand_union(
            demand, view_demand(summary->views.items[i], summary->by, summary->arguments->columns));
    return demand;
}

/* A view that the trace's set has no counterpart of stays, and will say that it has no rows. */
static void use_views_of(const Trace *trace, ViewList *views)
{
    for (size_t i = 0; i < views->count; i++) {
        const View *counterpart = views_find(views_for(trace), text_of(views->items[i]->name));
        if (counterpart)
            views->items[i] = counterpart;
    }
}

static ExitStatus open_and_print(Summary *summary)
{
    Opened opened;
    ExitStatus status = STATUS_FAILED;
    if (open_files(&opened, summary->arguments, summary_demand(summary))) {
        summary->selection = opened.selection;
        summary->recording = opened.shown;
        if (opened.selection.trace->digested && !names_views(summary->arguments)) {
            summary->views.count = 0;
            views_list_for_summary(&summary->views, opened.selection.trace);
        }
        if (is_brief_summary(summary->arguments) &&
            views_for(opened.selection.trace) != &report_views && opened.run.subset->count)
            make_brief(summary);
        use_views_of(opened.selection.trace, &summary->views);
        status = print_tables(summary);
    }
    close_files(&opened);
    return status;
}

ExitStatus run_summary(const Arguments *arguments)
{
    Summary summary = {.arguments = arguments};
    grouping_at((size_t)arguments->by, &summary.by);
    bool is_usable = choose_views(arguments, &summary.views) &&
                     check_table_count(arguments, summary.views.count) && check_grouping(&summary);
    ExitStatus status = is_usable ? open_and_print(&summary) : STATUS_USAGE;
    ARRAY_FREE(summary.views);
    buffer_free(&summary.first_line);
    buffer_free(&summary.last_line);
    return status;
}
