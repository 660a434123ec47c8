/* The changes between two runs, a row a name. */
#include "gpuscope/views/diff.h"

#include <math.h>

#include "gpuscope/analysis/totals.h"
#include "gpuscope/table/table.h"
#include "steps.h"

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
    return compared_in(view) || strcmp(view->name, "step") == 0;
}

static void add_row(const CompareRequest *request, Compared what, const Change *change,
                    Table *table)
{
    const Amount *before = &change->sides[BEFORE];
    const Amount *after = &change->sides[AFTER];
    int64_t difference = after->time - before->time;
    RowHandle row =
        table_add_row(table, change->parent == NO_BRANCH ? NO_ROW_INDEX : change->parent);
    int side = after->is_present ? AFTER : BEFORE;
    if (change->sides[side].example != NO_EVENT)
        row_stand_for(row, request->catalogs[side], change->sides[side].example);
    /* The earlier run is not the one on the screen, so its events lead nowhere. */
    if (side == BEFORE)
        row.about->target.type = TARGET_NONE;
    if (what == COMPARE_MODULES)
        row.about->target.by.variant = VARIANT_SHORT;
    if (what == COMPARE_FAMILIES) {
        row.about->target.by = family_grouping();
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
    Buffer note = {0};
    buffer_add(&note, comparison->is_gpu_time ? "GPU time" : "CPU time");
    if (comparison->is_per_step)
        buffer_printf(&note, " per step (%lld and %lld steps)",
                      (long long)comparison->steps[BEFORE], (long long)comparison->steps[AFTER]);
    buffer_printf(&note, ": %s before, %s after", format_duration(comparison->totals[BEFORE]).text,
                  format_duration(comparison->totals[AFTER]).text);
    if (!isnan(growth))
        buffer_printf(&note, " (%+.1f%%)", growth);
    messages_add(&table->notes, "%s", note.bytes);
    buffer_free(&note);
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

bool diff_build(const CompareRequest *request, const View *view, Grouping by, Table *table,
                double *growth, Error *error)
{
    table_init(table, columns, COUNT_OF(columns));
    table->sort_column = table_find_column(table, TEXT("size_ns"));
    table->is_prediction = request->catalogs[AFTER]->trace->prediction;
    if (!compared_in(view))
        return diff_steps_fill(request, table, growth, error);
    Compared what = *compared_in(view);
    if (what == COMPARE_TREES) {
        table_add_column(table, (Column)DEPTH_COLUMN);
        what = by.field && view_offers(view, by) ? COMPARE_MODULES : what;
    }
    Comparison comparison;
    bool is_built = comparison_make(&comparison, request, what, error);
    *growth = comparison_growth(&comparison);
    for (size_t i = 0; i < comparison.changes.count; i++)
        add_row(request, what, &comparison.changes.items[i], table);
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
    table_sort(table, 0);
    comparison_free(&comparison);
    return is_built;
}
