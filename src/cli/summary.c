#include "commands.h"

static const char every_view[] =
    "overview,device,model,distributed,step,kernel,operator,range,memcpy,api,memory,idle,source";

typedef struct {
    const Arguments *arguments;
    Selection selection;
    ViewList views;
    Table *tables;
} Summary;

static void build_tables(void *context, Progress *progress)
{
    Summary *summary = context;
    const Arguments *arguments = summary->arguments;
    ViewRequest request = {.selection = summary->selection,
                           .by = (Grouping)arguments->by,
                           .batch_size = arguments->batch_size,
                           .jobs = (int)arguments->jobs};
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

static bool gather_demand(const Arguments *arguments, const ViewList *views, Demand *demand)
{
    unsigned groupings = GROUPINGS(BY_DEFAULT) | GROUPINGS(BY_NAME);
    *demand = grouping_demand((Grouping)arguments->by);
    for (size_t i = 0; i < views->count; i++) {
        demand->kinds |= views->items[i]->demand.kinds;
        demand->needs |= views->items[i]->demand.needs;
        groupings |= views->items[i]->groupings;
    }
    if (groupings & GROUPINGS(arguments->by))
        return true;
    print_usage_error(arguments->command, "--by %s does not apply to %s",
                      grouping_name((Grouping)arguments->by), arguments->views);
    return false;
}

ExitStatus run_summary(const Arguments *arguments)
{
    Summary summary = {.arguments = arguments};
    Demand demand;
    ExitStatus status = STATUS_USAGE;
    if (parse_views(arguments, every_view, false, &summary.views) &&
        gather_demand(arguments, &summary.views, &demand)) {
        Opened opened;
        status = STATUS_FAILED;
        if (open_files(&opened, arguments, arguments->paths.items, arguments->paths.count,
                       demand)) {
            summary.selection = opened.selection;
            summary.views.count = 0;
            parse_views(arguments, every_view, trace_is_untimed(&opened.recording.trace),
                        &summary.views);
            status = print_tables(&summary);
        }
        close_files(&opened);
    }
    ARRAY_FREE(summary.views);
    return status;
}
