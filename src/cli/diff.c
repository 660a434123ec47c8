/* `gpuscope diff`: compares two runs, and with --fail-over judges the second. */
#include "gpuscope/views/diff.h"

#include <math.h>

#include "commands.h"

typedef struct {
    const Arguments *arguments;
    ViewList views;
    Opened runs[SIDE_COUNT];
    Table *tables;   /* for each view */
    double *growths; /* for each view, in percent */
} Diff;

/* A gate that has nothing to measure must not pass. */
static bool can_gate(const Diff *diff, double growth, Error *error)
{
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        const char *partial = trace_partial_path(diff->runs[side].selection.trace);
        if (partial)
            return FAIL(
                error,
                "%s: only a part of it could be read, so --fail-over cannot judge; copy it again",
                partial);
    }
    return !isnan(growth) ||
           FAIL(error, "one of the runs has nothing to compare in this view and selection, so "
                       "--fail-over cannot judge; check --views and the filter");
}

static CompareRequest request_for(const Diff *diff)
{
    const Arguments *arguments = diff->arguments;
    return (CompareRequest){
        .catalogs = {diff->runs[BEFORE].selection.catalog, diff->runs[AFTER].selection.catalog},
        .criteria = {buffer_text(&diff->runs[BEFORE].filter), arguments->steps},
        .range = arguments->range,
        .jobs = (int)arguments->jobs,
    };
}

static bool is_for_people(const Arguments *arguments)
{
    WriteOptions options = write_options_for(arguments);
    return options.format != FORMAT_CSV && options.format != FORMAT_JSON;
}

static void add_findings(Messages *notes, const Diff *diff)
{
    Findings sides[SIDE_COUNT];
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        sides[side] =
            findings_collect(&diff->runs[side].selection, diff->runs[side].shown, (GivenPeaks){0});
    diff_add_findings(notes, sides);
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        findings_free(&sides[side]);
}

/* Time that no kernel takes can change most, so people are always told of the step time first. */
static void add_opening(Buffer *out, const Diff *diff)
{
    const View *steps = views_find(&timed_views, TEXT("step"));
    WriteOptions options = write_options_for(diff->arguments);
    if (diff->views.items[0] == steps) {
        add_findings(&diff->tables[0].notes, diff);
        return;
    }
    CompareRequest request = request_for(diff);
    Table table;
    double growth = 0;
    Error error;
    diff_build(&request, steps, USUAL_GROUPING, &table, &growth, &error);
    add_findings(&table.notes, diff);
    for (size_t i = 0; i < table.notes.count; i++)
        write_line(out, &options, PLAIN, table.notes.items[i]);
    buffer_add(out, table.notes.count && options.format == FORMAT_TEXT ? "\n" : "");
    table_free(&table);
}

static bool build_tables(Diff *diff, Error *error)
{
    const Arguments *arguments = diff->arguments;
    CompareRequest request = request_for(diff);
    Grouping by;
    grouping_at((size_t)arguments->by, &by);
    for (size_t i = 0; i < diff->views.count; i++) {
        if (!diff_build(&request, diff->views.items[i], by, &diff->tables[i], &diff->growths[i],
                        error))
            return false;
        if (arguments->fail_over != NOT_GIVEN && !can_gate(diff, diff->growths[i], error))
            return false;
    }
    return true;
}

/* Prints a note for each view that grew by more than --fail-over allows. */
static ExitStatus judge(const Diff *diff)
{
    int64_t allowed = diff->arguments->fail_over;
    ExitStatus status = STATUS_DONE;
    for (size_t i = 0; i < diff->views.count && allowed != NOT_GIVEN; i++) {
        if (diff->growths[i] * MILLIONTHS <= (double)allowed)
            continue;
        print_note("the %s time grew by %.2f%%, more than the %g%% allowed",
                   diff->views.items[i]->name, diff->growths[i], (double)allowed / MILLIONTHS);
        status = STATUS_REGRESSED;
    }
    return status;
}

static ExitStatus print_comparison(Diff *diff)
{
    Error error;
    if (!build_tables(diff, &error)) {
        print_note("%s", error.message);
        return STATUS_FAILED;
    }
    if (!sort_tables(diff->arguments, diff->tables, diff->views.count))
        return STATUS_USAGE;
    Buffer out = {0};
    if (is_for_people(diff->arguments))
        add_opening(&out, diff);
    for (size_t i = 0; i < diff->views.count; i++)
        add_table(&out, diff->arguments, diff->views.items[i], &diff->tables[i], i == 0);
    add_tables_end(&out, diff->arguments, true);
    return finish_output(&out) == STATUS_DONE ? judge(diff) : STATUS_FAILED;
}

static ExitStatus compare(Diff *diff)
{
    bool has_kernels = diff->runs[BEFORE].selection.trace->kind_counts[KIND_KERNEL] ||
                       diff->runs[AFTER].selection.trace->kind_counts[KIND_KERNEL];
    bool has_digests =
        diff->runs[BEFORE].selection.trace->digested || diff->runs[AFTER].selection.trace->digested;
    if (!diff->arguments->views && !has_kernels && !has_digests)
        diff->views.items[0] = views_find(&timed_views, text_of("operator"));
    diff->tables = memory_zeroed(diff->views.count, sizeof *diff->tables);
    diff->growths = memory_zeroed(diff->views.count, sizeof *diff->growths);
    ExitStatus status = print_comparison(diff);
    for (size_t i = 0; i < diff->views.count; i++)
        table_free(&diff->tables[i]);
    free(diff->growths);
    free(diff->tables);
    return status;
}

static bool splits_by_module(const Diff *diff)
{
    Grouping by;
    grouping_at((size_t)diff->arguments->by, &by);
    for (size_t i = 0; i < diff->views.count; i++)
        if (diff->views.items[i]->own_key && view_offers(diff->views.items[i], by))
            return true;
    return false;
}

static ExitStatus open_and_compare(Diff *diff)
{
    const Arguments *arguments = diff->arguments;
    if (arguments->paths.count != SIDE_COUNT)
        return print_usage_error(
            COMMAND_DIFF,
            "expected two runs, BEFORE and AFTER; a run of several files is their directory");
    for (size_t i = 0; i < diff->views.count; i++)
        if (!diff_offers(diff->views.items[i]))
            return print_usage_error(COMMAND_DIFF, "the views that can be compared are step, "
                                                   "kernel, family, operator, range and tree");
    if (arguments->by && !splits_by_module(diff))
        return print_usage_error(COMMAND_DIFF, "--by applies only as in --views tree --by module");
    Demand demand = ACCOUNT_DEMAND(NEED_SURROUNDINGS);
    if (is_for_people(arguments))
        demand = demand_union(demand, (Demand)REPLAY_DEMAND(NEED_COUNTERS));
    bool are_open = open_path(&diff->runs[BEFORE], arguments, BEFORE, demand) &&
                    open_path(&diff->runs[AFTER], arguments, AFTER, demand);
    ExitStatus status = are_open ? compare(diff) : STATUS_FAILED;
    close_files(&diff->runs[AFTER]);
    close_files(&diff->runs[BEFORE]);
    return status;
}

ExitStatus run_diff(const Arguments *arguments)
{
    Diff diff = {.arguments = arguments};
    bool is_usable =
        parse_views(arguments, arguments->views ? arguments->views : "kernel", &diff.views) &&
        check_table_count(arguments, diff.views.count);
    ExitStatus status = is_usable ? open_and_compare(&diff) : STATUS_USAGE;
    ARRAY_FREE(diff.views);
    return status;
}
