/* The changes between two runs, a row a name. */
#include "gpuscope/views/diff.h"

#include <math.h>

#include "sides.h"

static const Column columns[] = {
    {"name", "Name", VALUE_NAME, 0, 0},
    {"before_ns", "Before", VALUE_DURATION, 0, 0},
    {"after_ns", "After", VALUE_DURATION, 0, 0},
    {"change_ns", "Change", VALUE_DURATION, COLUMN_SIGNED, 0},
    {"change_percent", "Change%", VALUE_PERCENT, COLUMN_SIGNED, 1},
    {"before_count", "Count", VALUE_REAL, 0, 3},
    {"after_count", "Now", VALUE_REAL, 0, 3},
    {"status", "Status", VALUE_TEXT, 0, 2},
    {"size_ns", "Size", VALUE_DURATION, COLUMN_HIDDEN, 0},
};

static const struct {
    const char *view;
    Compared what;
} comparable[] = {{"kernel", COMPARE_KERNELS},
                  {"family", COMPARE_FAMILIES},
                  {"operator", COMPARE_OPERATORS},
                  {"range", COMPARE_RANGES},
                  {"tree", COMPARE_TREES}};

static const Compared *compared_in(const View *view)
{
    for (size_t i = 0; i < COUNT_OF(comparable); i++)
        if (strcmp(view->name, comparable[i].view) == 0)
            return &comparable[i].what;
    return NULL;
}

bool diff_offers(const View *view)
{
    return compared_in(view) || text_is_one_of(text_of(view->name), "step peak");
}

bool diff_groups_by(const View *view, Grouping by)
{
    const Compared *what = compared_in(view);
    return by.field && what && *what != COMPARE_RANGES && *what != COMPARE_FAMILIES &&
           view_offers(view, by);
}

static RowHandle add_row(const CompareRequest *request, Grouping by, const Change *change,
                         uint32_t parent, Table *table)
{
    const Amount *before = &change->sides[BEFORE];
    const Amount *after = &change->sides[AFTER];
    int64_t difference = after->time - before->time;
    RowHandle row = table_add_row(table, parent);
    int shown = request->shown_side;
    int side = change->sides[shown].is_present ? shown : !shown;
    if (change->sides[side].example != NO_EVENT)
        row_stand_for(row, request->catalogs[side], change->sides[side].example);
    /* The other run is not the one on the screen, so its events lead nowhere. */
    if (side != shown)
        row.about->target.type = TARGET_NONE;
    row.about->target.by = by;
    if (by.field) {
        row.about->kind = KIND_COUNT;
        row.about->label = NULL;
    }
    row_set(row, "name", table_keep_text(table, change->name));
    row_set(row, "before_ns", value_integer(before->time));
    row_set(row, "after_ns", value_integer(after->time));
    row_set(row, "change_ns", value_integer(difference));
    row_set(row, "change_percent", value_percent(difference, before->time));
    row_set(row, "before_count", value_real(before->count));
    row_set(row, "after_count", value_real(after->count));
    if (!before->is_present || !after->is_present)
        row_set(row, "status", value_text(after->is_present ? "new" : "gone"));
    row_set(row, "size_ns", value_integer(llabs(difference)));
    if (change->through)
        row_set(row, "through", table_keep_text(table, change->through));
    return row;
}

/* The row that holds all the kernels which were matched through one owner. */
static uint32_t add_joint_row(const CompareRequest *request, const Comparison *comparison,
                              const Change *first, Table *table)
{
    Change sum = {.name = first->through,
                  .sides = {{true, .example = NO_EVENT}, {true, .example = NO_EVENT}}};
    for (const Change *own = first; own < comparison->changes.items + comparison->changes.count;
         own++)
        for (int side = BEFORE; side < SIDE_COUNT && own->through == first->through; side++) {
            sum.sides[side].time = saturating_add(sum.sides[side].time, own->sides[side].time);
            sum.sides[side].count += own->sides[side].count;
        }
    RowHandle row = add_row(request, USUAL_GROUPING, &sum, NO_ROW_INDEX, table);
    int side = first->sides[AFTER].is_present;
    row.about->subject = event_subject(request->catalogs[side], first->sides[side].example);
    const char *status = sum.sides[AFTER].count < sum.sides[BEFORE].count ? "fused" : "renamed";
    AUTO(buffer_free) Buffer name = {0};
    buffer_printf(&name, "%s (%s)", first->through, status);
    row_set(row, "name", table_keep_text(table, name.bytes));
    return row.index;
}

static void add_rows(const CompareRequest *request, const Comparison *comparison, Grouping by,
                     Table *table)
{
    AUTO(number_map_free) NumberMap joints = {0};
    FOR_EACH (const Change, change, comparison->changes) {
        uint32_t parent = change->parent == NO_BRANCH ? NO_ROW_INDEX : change->parent;
        if (change->through && request->joins_renamed) {
            if (number_map_get(&joints, (intptr_t)change->through, -1) < 0)
                number_map_set(&joints, (intptr_t)change->through,
                               add_joint_row(request, comparison, change, table));
            parent = (uint32_t)number_map_get(&joints, (intptr_t)change->through, 0);
        }
        add_row(request, by, change, parent, table);
    }
}

/* What the rows of a comparison stand for. */
static Grouping grouping_of_rows(Compared what, const Field *field)
{
    if (what == COMPARE_FAMILIES)
        return family_grouping();
    if (what == COMPARE_MODULES)
        return (Grouping){NULL, VARIANT_SHORT};
    return (Grouping){field, field && what == COMPARE_KERNELS ? VARIANT_KEY_ALONE : VARIANT_NONE};
}

/* People see a branch of a tree folded unless it changed by this share of the larger total. */
#define LEAST_OPEN_SHARE 0.02

static void fold_small_changes(const Comparison *comparison, Table *table)
{
    int64_t total = MAX(comparison->totals[BEFORE], comparison->totals[AFTER]);
    for (size_t i = 0; i < table->rows.count; i++) {
        TableRow *row = &table->rows.items[i];
        row->is_closed = row->is_minor =
            ratio(table_get(table, i, "size_ns").integer, total) < LEAST_OPEN_SHARE;
    }
}

static void add_totals_note(const Comparison *comparison, Table *table)
{
    double growth = comparison_growth(comparison);
    AUTO(buffer_free) Buffer note = {0};
    buffer_add(&note, comparison->is_gpu_time ? "GPU time" : "CPU time");
    if (comparison->is_per_step)
        buffer_printf(&note, " per step (%lld and %lld steps)",
                      (long long)comparison->steps[BEFORE], (long long)comparison->steps[AFTER]);
    buffer_printf(&note, ": %s before, %s after", format_duration(comparison->totals[BEFORE]).text,
                  format_duration(comparison->totals[AFTER]).text);
    if (!isnan(growth))
        buffer_printf(&note, " (%+.1f%%)", growth);
    messages_add(&table->notes, "%s", note.bytes);
}

static void add_left_out_note(const LeftOut *left_out, const char *run, Table *table)
{
    if (left_out->time)
        messages_add(
            &table->notes,
            "Left out %s: %s of GPU work (%.1f%%) whose launch is in no step, or was not recorded.",
            run, format_duration(left_out->time).text,
            100 * ratio(left_out->time, left_out->all_time));
}

static bool fill_by_name(const CompareRequest *request, const View *view, Grouping by, Table *table,
                         double *growth, Error *error)
{
    Compared what = *compared_in(view);
    const Field *field = diff_groups_by(view, by) ? by.field : NULL;
    if (what == COMPARE_TREES) {
        table_add_column(table, (Column)DEPTH_COLUMN);
        what = field ? COMPARE_MODULES : what;
        field = NULL;
    }
    Comparison comparison;
    bool is_built = comparison_make(&comparison, request, what, field, error);
    if (what == COMPARE_KERNELS && !field) {
        table_add_column(table, (Column)OPTIONAL_COLUMN("through", "Matched through", VALUE_TEXT));
        comparison_match_renamed(&comparison);
    }
    *growth = comparison_growth(&comparison);
    add_rows(request, &comparison, grouping_of_rows(what, field), table);
    fold_small_changes(&comparison, table);
    if (table->rows.count)
        add_totals_note(&comparison, table);
    add_left_out_note(&comparison.left_out[BEFORE], "before", table);
    add_left_out_note(&comparison.left_out[AFTER], "after", table);
    size_t gpus_before = request->catalogs[BEFORE]->trace->gpus.count;
    size_t gpus_after = request->catalogs[AFTER]->trace->gpus.count;
    if (gpus_before != gpus_after)
        messages_add(&table->notes,
                     "The runs have %zu and %zu GPUs, and times are summed over them.", gpus_before,
                     gpus_after);
    comparison_free(&comparison);
    return is_built;
}

bool diff_build(const CompareRequest *request, const View *view, Grouping by, Table *table,
                double *growth, Error *error)
{
    bool is_built = false;
    *growth = NAN;
    if (strcmp(view->name, "peak") == 0) {
        is_built = diff_peak_fill(request, table, growth, error);
    } else {
        table_init(table, columns, COUNT_OF(columns));
        table->sort_column = table_find_column(table, TEXT("size_ns"));
        is_built = compared_in(view) ? fill_by_name(request, view, by, table, growth, error)
                                     : diff_steps_fill(request, table, growth, error);
    }
    table->is_prediction = request->catalogs[request->shown_side]->trace->prediction;
    table_sort(table, 0);
    return is_built;
}

bool diff_summarize(DiffSummary *summary, const CompareRequest *request,
                    const Recording *const recordings[SIDE_COUNT], Error *error)
{
    Table steps;
    double growth = 0;
    *summary = (DiffSummary){0};
    bool is_made =
        diff_build(request, &(View){.name = "step"}, USUAL_GROUPING, &steps, &growth, error);
    summary->notes = steps.notes;
    steps.notes = (Messages){0};
    table_free(&steps);
    Findings sides[SIDE_COUNT] = {0};
    for (int side = BEFORE; side < SIDE_COUNT && is_made; side++) {
        Subset *subset = comparison_subset(request, side, request->criteria[side], error);
        is_made = subset;
        if (!subset)
            break;
        Selection selection = comparison_selection(request, subset);
        sides[side] = findings_collect(&selection, recordings[side], (GivenPeaks){0});
        summary->shares[side] = account_shares(&sides[side].account);
        subset_free(subset);
    }
    if (!isnan(growth))
        diff_add_findings(&summary->notes, sides);
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        findings_free(&sides[side]);
    return is_made;
}

void diff_summary_free(DiffSummary *summary)
{
    messages_free(&summary->notes);
    for (int side = BEFORE; side < SIDE_COUNT; side++)
        ARRAY_FREE(summary->shares[side].list);
}
