#include "gpuscope/views/diff.h"
#include <math.h>

#include "commands.h"

/* A gate that has nothing to measure must not pass. */
static bool can_gate(const Opened *run, double growth, Error *error)
{
    const Trace *trace = &run->recording.trace;
    for (size_t i = 0; i < trace->sources.count; i++)
        if (trace->sources.items[i].is_partial)
            return FAIL(
                error,
                "%s: only a part of it could be read, so --fail-over cannot judge; copy it again",
                trace->sources.items[i].path);
    return !isnan(growth) ||
           FAIL(error, "one of the runs has nothing to compare in this view and selection, so "
                       "--fail-over cannot judge; check --views and the filter");
}

static ExitStatus compare(const Arguments *arguments, const ViewList *views, const Opened *before,
                          const Opened *after)
{
    DiffRequest request = {&before->recording.catalog,
                           &after->recording.catalog,
                           {buffer_text(&before->filter), arguments->steps},
                           arguments->range,
                           (int)arguments->jobs,
                           NULL};
    Table *tables = memory_zeroed(views->count, sizeof *tables);
    double *growths = memory_zeroed(views->count, sizeof *growths);
    ExitStatus status = STATUS_DONE;
    Error error;
    for (size_t i = 0; i < views->count && !status; i++)
        if (!diff_build(&request, views->items[i], &tables[i], &growths[i], &error) ||
            (arguments->fail_over >= 0 &&
             !(can_gate(before, growths[i], &error) && can_gate(after, growths[i], &error))))
            status = STATUS_FAILED;
    if (status)
        print_note("%s", error.message);
    else if (!sort_tables(arguments, tables, views->count))
        status = STATUS_USAGE;
    Buffer out = {0};
    for (size_t i = 0; i < views->count && !status; i++)
        add_table(&out, arguments, views->items[i], &tables[i], i == 0);
    if (!status)
        add_tables_end(&out, arguments, true);
    if (!status)
        status = finish_output(&out);
    for (size_t i = 0; i < views->count; i++) {
        bool is_over = arguments->fail_over >= 0 &&
                       growths[i] * 1e6 > (double)arguments->fail_over &&
                       (!status || status == STATUS_REGRESSED);
        if (is_over)
            print_note("the %s time grew by %.2f%%, more than the %g%% allowed",
                       views->items[i]->name, growths[i], (double)arguments->fail_over / 1e6);
        if (is_over)
            status = STATUS_REGRESSED;
        table_free(&tables[i]);
    }
    free(growths);
    free(tables);
    return status;
}

static ExitStatus check_and_compare(const Arguments *arguments, ViewList *views)
{
    if (arguments->paths.count != 2)
        return print_usage_error(
            arguments->command,
            "expected two runs, BEFORE and AFTER; a run of several files is their directory");
    for (size_t i = 0; i < views->count; i++)
        if (!diff_offers(views->items[i]))
            return print_usage_error(
                arguments->command,
                "the views that can be compared are kernel, operator and range");
    Demand demand = LINKED_DEMAND(0, 0);
    Opened before;
    Opened after = {0};
    bool are_open = open_files(&before, arguments, arguments->paths.items, 1, demand) &&
                    open_files(&after, arguments, arguments->paths.items + 1, 1, demand);
    if (are_open && !arguments->views && !before.recording.trace.kind_counts[KIND_KERNEL] &&
        !after.recording.trace.kind_counts[KIND_KERNEL])
        views->items[0] = &operator_view;
    ExitStatus status = are_open ? compare(arguments, views, &before, &after) : STATUS_FAILED;
    close_files(&after);
    close_files(&before);
    return status;
}

ExitStatus run_diff(const Arguments *arguments)
{
    ViewList views = {0};
    ExitStatus status = parse_views(arguments, "kernel", false, &views)
                            ? check_and_compare(arguments, &views)
                            : STATUS_USAGE;
    ARRAY_FREE(views);
    return status;
}
