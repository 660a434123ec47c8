/* `gpuscope diff`: compares two runs, and with --fail-over judges the second. */
#include "gpuscope/views/diff.h"

#include <math.h>

#include "commands.h"

typedef struct {
    const Arguments *arguments;
    ViewList views;
    Opened runs[SIDE_COUNT];
    Buffer filters[SIDE_COUNT];
    CompareRequest request;
    const Recording *recordings[SIDE_COUNT];
    Table *tables;   /* for each view */
    double *growths; /* for each view, in percent */
} Diff;

/* A gate that has nothing to measure must not pass. */
static bool can_gate(const Diff *diff, double growth, Error *error)
{
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        const char *partial = trace_partial_path(&diff->recordings[side]->trace);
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

static bool is_for_people(const Arguments *arguments)
{
    WriteOptions options = write_options_for(arguments);
    return options.format != FORMAT_CSV && options.format != FORMAT_JSON;
}

/* With one path, both sides are parts of that run. */
static void make_request(Diff *diff)
{
    const Arguments *arguments = diff->arguments;
    diff->request = (CompareRequest){.range = arguments->range,
                                     .shown_side = AFTER,
                                     .joins_renamed = is_for_people(arguments),
                                     .jobs = (int)arguments->jobs};
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        diff->recordings[side] = diff->runs[arguments->paths.count > 1 ? side : BEFORE].shown;
        diff->request.catalogs[side] = &diff->recordings[side]->catalog;
        diff->request.criteria[side] =
            comparison_narrow((Criteria){buffer_text(&diff->runs[BEFORE].filter), arguments->steps},
                              arguments->parts[side], &diff->filters[side]);
    }
}

/* Time that no kernel takes can change most, so people are always told of the step time first. */
static void add_opening(Buffer *out, const Diff *diff)
{
    WriteOptions options = write_options_for(diff->arguments);
    DiffSummary summary;
    Error ignored;
    diff_summarize(&summary, &diff->request, diff->recordings, &ignored);
    if (diff->views.items[0] == views_find(&timed_views, TEXT("step"))) {
        messages_free(&diff->tables[0].notes);
        diff->tables[0].notes = summary.notes;
        summary.notes = (Messages){0};
    }
    for (size_t i = 0; i < summary.notes.count; i++)
        write_line(out, &options, PLAIN, summary.notes.items[i]);
    buffer_add(out, summary.notes.count && options.format == FORMAT_TEXT ? "\n" : "");
    diff_summary_free(&summary);
}

static bool build_tables(Diff *diff, Error *error)
{
    const Arguments *arguments = diff->arguments;
    Grouping by;
    grouping_at((size_t)arguments->by, &by);
    for (size_t i = 0; i < diff->views.count; i++) {
        if (!diff_build(&diff->request, diff->views.items[i], by, &diff->tables[i],
                        &diff->growths[i], error))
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
        print_note("the %s%s grew by %.2f%%, more than the %g%% allowed",
                   diff->views.items[i]->name,
                   strcmp(diff->views.items[i]->name, "peak") == 0 ? "" : " time", diff->growths[i],
                   (double)allowed / MILLIONTHS);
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
    make_request(diff);
    const Trace *before = &diff->recordings[BEFORE]->trace;
    const Trace *after = &diff->recordings[AFTER]->trace;
    bool has_kernels = before->kind_counts[KIND_KERNEL] || after->kind_counts[KIND_KERNEL];
    bool has_digests = before->digested || after->digested;
    if (!diff->arguments->views && !has_kernels && !has_digests)
        diff->views.items[0] =
            views_find(&timed_views, text_of(trace_is_memory_only(after) ? "peak" : "operator"));
    diff->tables = memory_zeroed(diff->views.count, sizeof *diff->tables);
    diff->growths = memory_zeroed(diff->views.count, sizeof *diff->growths);
    ExitStatus status = print_comparison(diff);
    for (size_t i = 0; i < diff->views.count; i++)
        table_free(&diff->tables[i]);
    memory_free(diff->growths);
    memory_free(diff->tables);
    return status;
}

/* False if no view takes the grouping. */
static bool add_demands(const Diff *diff, Demand *demand)
{
    Grouping by;
    grouping_at((size_t)diff->arguments->by, &by);
    bool is_grouped = !diff->arguments->by;
    for (size_t i = 0; i < diff->views.count; i++) {
        is_grouped |= diff_groups_by(diff->views.items[i], by);
        *demand = demand_union(*demand, view_demand(diff->views.items[i], by, NULL));
    }
    return is_grouped;
}

static bool check_parts(const Arguments *arguments, Demand *demand)
{
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        Error error;
        Filter *filter = filter_parse(arguments->parts[side], &error);
        if (!filter) {
            print_usage_error(COMMAND_DIFF, "--%s: %s", side == BEFORE ? "before" : "after",
                              error.message);
            return false;
        }
        *demand = demand_union(*demand, filter_demand(filter));
        filter_free(filter);
    }
    return true;
}

static ExitStatus open_and_compare(Diff *diff)
{
    const Arguments *arguments = diff->arguments;
    bool has_parts = arguments->parts[BEFORE] && arguments->parts[AFTER];
    if (arguments->paths.count != SIDE_COUNT && !(has_parts && arguments->paths.count == 1))
        return print_usage_error(COMMAND_DIFF,
                                 "expected two runs, BEFORE and AFTER, or one with --before and "
                                 "--after; a run of several files is their directory");
    for (size_t i = 0; i < diff->views.count; i++)
        if (!diff_offers(diff->views.items[i]))
            return print_usage_error(COMMAND_DIFF,
                                     "the views that can be compared are step, "
                                     "kernel, family, operator, range, tree and peak");
    Demand demand = ACCOUNT_DEMAND(NEED_SURROUNDINGS);
    if (!add_demands(diff, &demand))
        return print_usage_error(COMMAND_DIFF, "--by takes a field of kernels or of operators, or "
                                               "module for the tree");
    if (!check_parts(arguments, &demand))
        return STATUS_USAGE;
    if (is_for_people(arguments))
        demand = demand_union(demand, (Demand)REPLAY_DEMAND(NEED_COUNTERS));
    bool are_open = true;
    for (size_t side = BEFORE; side < arguments->paths.count && are_open; side++)
        are_open = open_path(&diff->runs[side], arguments, side, demand);
    ExitStatus status = are_open ? compare(diff) : STATUS_FAILED;
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        buffer_free(&diff->filters[side]);
        close_files(&diff->runs[side]);
    }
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
