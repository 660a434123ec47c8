/* The changes between two runs, a row a name. */
#include "gpuscope/views/diff.h"

#include <math.h>

#include "gpuscope/table/order.h"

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
} comparable[] = {
    {"kernel", COMPARE_KERNELS}, {"operator", COMPARE_OPERATORS}, {"range", COMPARE_RANGES}};

static const Compared *compared_in(const View *view)
{
    for (size_t i = 0; i < COUNT_OF(comparable); i++)
        if (strcmp(view->name, comparable[i].view) == 0)
            return &comparable[i].what;
    return NULL;
}

bool diff_offers(const View *view)
{
    return compared_in(view);
}

static void add_row(const CompareRequest *request, const Change *change, Table *table)
{
    const Amount *before = &change->sides[BEFORE];
    const Amount *after = &change->sides[AFTER];
    int64_t difference = after->time - before->time;
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    if (after->example != NO_EVENT) {
        row_stand_for(row, request->catalogs[AFTER], after->example);
    } else {
        /* The earlier run is not the one on the screen, so its events lead nowhere. */
        row_stand_for(row, request->catalogs[BEFORE], before->example);
        row.about->target.type = TARGET_NONE;
    }
    row_set(row, "name", table_keep_text(table, change->name));
    row_set(row, "before_ns", value_integer(before->time));
    row_set(row, "after_ns", value_integer(after->time));
    row_set(row, "change_ns", value_integer(difference));
    row_set(row, "change_percent", value_percent(difference, before->time));
    row_set(row, "before_count", value_real(before->count));
    row_set(row, "after_count", value_real(after->count));
    if (before->example == NO_EVENT || after->example == NO_EVENT)
        row_set(row, "status", value_text(before->example == NO_EVENT ? "new" : "gone"));
    row_set(row, "size_ns", value_integer(llabs(difference)));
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

bool diff_build(const CompareRequest *request, const View *view, Table *table, double *growth,
                Error *error)
{
    table_init(table, columns, COUNT_OF(columns));
    table->sort_column = table_find_column(table, TEXT("size_ns"));
    Comparison comparison;
    bool is_built = comparison_make(&comparison, request, *compared_in(view), error);
    *growth = comparison_growth(&comparison);
    for (size_t i = 0; i < comparison.changes.count; i++)
        add_row(request, &comparison.changes.items[i], table);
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
