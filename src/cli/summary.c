/* `gpuscope summary`: builds the tables of several views, and prints them. */
#include "commands.h"
#include "gpuscope/base/sort.h"

typedef struct {
    const Arguments *arguments;
    Selection selection;
    const Recording *recording;
    ViewList views;
    Grouping by;
    Table *tables;
} Summary;

static void build_tables(void *context, Progress *progress)
{
    Summary *summary = context;
    const Arguments *arguments = summary->arguments;
    ViewRequest request = {.selection = summary->selection,
                           .by = summary->by,
                           .settings = arguments->settings,
                           .jobs = (int)arguments->jobs,
                           .recording = summary->recording};
    request.selection.progress = progress;
    for (size_t i = 0; i < summary->views.count; i++)
        view_build(summary->views.items[i], request, &summary->tables[i]);
}

static ExitStatus print_tables(Summary *summary)
{
    const Arguments *arguments = summary->arguments;
    summary->tables = memory_zeroed(summary->views.count, sizeof(Table));
    run_with_progress(build_tables, summary);
    bool is_sorted = sort_tables(arguments, summary->tables, summary->views.count);
    Buffer out = {0};
    bool has_any = false;
    for (size_t i = 0; i < summary->views.count; i++) {
        bool is_shown = is_sorted && (arguments->views || summary->tables[i].rows.count);
        if (is_shown)
            add_table(&out, arguments, summary->views.items[i], &summary->tables[i], !has_any);
        has_any |= is_shown;
        table_free(&summary->tables[i]);
    }
    free(summary->tables);
    if (!is_sorted)
        return STATUS_USAGE;
    add_tables_end(&out, arguments, has_any);
    return finish_output(&out);
}

static int compare_places(const void *context, uint32_t first, uint32_t second)
{
    const ViewRow *rows = context;
    return COMPARE(rows[first].summary_place, rows[second].summary_place);
}

static bool choose_views(const Arguments *arguments, ViewList *views)
{
    if (arguments->views)
        return parse_views(arguments, arguments->views, views);
    uint32_t *order = sort_sequence(0, timed_views.count, compare_places, timed_views.rows);
    for (size_t i = 0; i < timed_views.count; i++)
        if (timed_views.rows[order[i]].summary_place != ONLY_BY_NAME)
            ARRAY_PUSH(*views, views_at(&timed_views, order[i]));
    free(order);
    return true;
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
    Demand demand = {0};
    for (size_t i = 0; i < summary->views.count; i++)
        demand = demand_union(demand, view_demand(summary->views.items[i], summary->by));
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
    return status;
}
