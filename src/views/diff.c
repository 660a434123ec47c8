#include "gpuscope/views/diff.h"

#include <math.h>

#include "analysis.h"

static const Column columns[] = {
    {"name", "Name", COLUMN_NAME, 0, 0},
    {"before_ns", "Before", COLUMN_DURATION, 0, 0},
    {"after_ns", "After", COLUMN_DURATION, 0, 0},
    {"change_ns", "Change", COLUMN_DURATION, COLUMN_SIGNED, 0},
    {"change_percent", "Change%", COLUMN_PERCENT, COLUMN_SIGNED, 1},
    {"before_count", "Count", COLUMN_REAL, 0, 3},
    {"after_count", "Now", COLUMN_REAL, 0, 3},
    {"status", "Status", COLUMN_TEXT, 0, 2},
    {"size_ns", "Size", COLUMN_DURATION, COLUMN_HIDDEN, 0},
};

enum { BEFORE = 1, AFTER, CHANGE, PERCENT, BEFORE_COUNT, AFTER_COUNT, STATUS, SIZE };

typedef struct {
    Table table;
    int64_t steps;
} Side;

bool diff_offers(const View *view)
{
    return view == &kernel_view || view == &operator_view || view == &range_view;
}

static bool build_side(const DiffRequest *request, const Catalog *catalog, const View *view,
                       bool is_per_step, Side *side, Error *error)
{
    Criteria criteria = request->criteria;
    if (is_per_step && range_is_empty(criteria.steps))
        criteria.steps = ALL_TIME;
    Subset *subset = subset_new(catalog, criteria, request->jobs, request->progress, error);
    if (!subset) {
        error_prefix(error, catalog->trace->sources.items[0].path);
        return false;
    }
    Selection selection = selection_of(subset, request->range, request->progress);
    view_build(view, (ViewRequest){.selection = selection, .by = BY_NAME, .jobs = request->jobs},
               &side->table);
    side->steps = !is_per_step;
    for (size_t i = 0; i < catalog->steps.list.count && is_per_step; i++)
        side->steps += selection_has_step(&selection, &catalog->steps.list.items[i]);
    subset_free(subset);
    return true;
}

static int64_t column_total(const Table *table, const char *key)
{
    int column = table_find_column(table, text_of(key));
    int64_t total = 0;
    for (size_t row = 0; row < table->rows.count && column >= 0; row++)
        total = saturating_add(total, table_cells(table, row)[column].integer);
    return total;
}

/* Self times, since only those add up to a total. */
static const char *choose_measure(const View *view, const Side *sides, const char **meaning)
{
    bool has_gpu_time =
        column_total(&sides[0].table, "self_gpu") && column_total(&sides[1].table, "self_gpu");
    *meaning = view == &kernel_view || has_gpu_time ? "GPU time" : "CPU time";
    if (view == &operator_view)
        return has_gpu_time ? "self_gpu" : "self_cpu";
    return view == &kernel_view ? "total" : "cpu";
}

/* Ranges that differ in a trailing number, such as steps, are compared as one. */
static const char *matching_name(const View *view, const char *name, Buffer *scratch)
{
    if (view != &range_view)
        return name;
    buffer_truncate(scratch, 0);
    add_unnumbered_name(scratch, name);
    return scratch->bytes;
}

static void add_side(const View *view, const Side *side, const char *measure, int column,
                     Table *table)
{
    int time_column = table_find_column(&side->table, text_of(measure));
    Buffer scratch = {0};
    for (size_t i = 0; i < side->table.rows.count; i++) {
        const TableRow *source = &side->table.rows.items[i];
        const Cell *figures = table_cells(&side->table, i);
        if (source->depth)
            continue;
        const char *name = matching_name(view, figures[0].text, &scratch);
        uint32_t row = interner_add(&table->texts, name, strlen(name));
        Cell *cells = NULL;
        if (row == table->rows.count)
            table_add_row(table, NO_ROW_INDEX, &cells);
        cells = table_cells(table, row);
        cells[0] = table_keep_text(table, name);
        cells[column] =
            cell_integer(saturating_add(cells[column].integer, figures[time_column].integer));
        cells[column + BEFORE_COUNT - BEFORE] = cell_real(
            cells[column + BEFORE_COUNT - BEFORE].real + ratio(figures[1].integer, side->steps));
        table->rows.items[row].kind = source->kind;
        table->rows.items[row].style = source->style;
        if (column == AFTER)
            table->rows.items[row].target = source->target;
    }
    buffer_free(&scratch);
}

static void finish_row(Cell *cells, const Side *sides)
{
    if (!cells[BEFORE].is_present || !cells[AFTER].is_present)
        cells[STATUS] = cell_text(cells[AFTER].is_present ? "new" : "gone");
    for (int side = 0; side < 2; side++) {
        cells[BEFORE + side] =
            cell_integer(rounded_mean(cells[BEFORE + side].integer, sides[side].steps));
        cells[BEFORE_COUNT + side].is_present = true;
    }
    int64_t change = cells[AFTER].integer - cells[BEFORE].integer;
    cells[CHANGE] = cell_integer(change);
    cells[PERCENT] = cell_percent(change, cells[BEFORE].integer);
    cells[SIZE] = cell_integer(llabs(change));
}

static double compare_sides(const View *view, const Side *sides, bool is_per_step, Table *table)
{
    const char *meaning = NULL;
    const char *measure = choose_measure(view, sides, &meaning);
    add_side(view, &sides[0], measure, BEFORE, table);
    add_side(view, &sides[1], measure, AFTER, table);
    for (size_t row = 0; row < table->rows.count; row++)
        finish_row(table_cells(table, row), sides);
    int64_t before = column_total(table, "before");
    int64_t after = column_total(table, "after");
    double growth = before && after ? 100 * ratio(after - before, before) : NAN;
    ShortText basis = is_per_step
                          ? format_text(" per step (%lld and %lld steps)",
                                        (long long)sides[0].steps, (long long)sides[1].steps)
                          : (ShortText){""};
    if (table->rows.count)
        messages_add(&table->notes, "%s%s: %s before, %s after%s", meaning, basis.text,
                     format_duration(before).text, format_duration(after).text,
                     isnan(growth) ? "" : format_text(" (%+.1f%%)", growth).text);
    return growth;
}

bool diff_build(const DiffRequest *request, const View *view, Table *table, double *growth,
                Error *error)
{
    table_init(table, columns, COUNT_OF(columns));
    table->sort_column = SIZE;
    bool is_per_step = range_is_all(request->range) && request->before->steps.list.count &&
                       request->after->steps.list.count;
    Side sides[2] = {0};
    bool is_built = build_side(request, request->before, view, is_per_step, &sides[0], error) &&
                    build_side(request, request->after, view, is_per_step, &sides[1], error);
    if (is_built)
        *growth = compare_sides(view, sides, is_per_step, table);
    size_t gpu_counts[] = {request->before->trace->gpus.count, request->after->trace->gpus.count};
    if (gpu_counts[0] != gpu_counts[1])
        messages_add(&table->notes,
                     "The runs have %zu and %zu GPUs, and times are summed over them.",
                     gpu_counts[0], gpu_counts[1]);
    table_sort(table, 0);
    table_free(&sides[0].table);
    table_free(&sides[1].table);
    return is_built;
}
