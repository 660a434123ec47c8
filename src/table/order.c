/* Sorts a table's tree of rows, and reads the keys of --sort. */
#include "gpuscope/table/table.h"

#include <strings.h>

#include "gpuscope/base/sort.h"

bool table_is_descending(const Table *table)
{
    const Column *column = &table->columns[table->sort_column];
    bool ascends = type_is_text(column->type) || column->type == VALUE_ID ||
                   column->type == VALUE_INSTANT || (column->flags & COLUMN_ASCENDS);
    return ascends == table->is_reversed;
}

/* Missing cells come last in either direction. */
static int compare_cells(const Table *table, int column, uint32_t first_row, uint32_t second_row,
                         bool descends)
{
    Value first = table_cell(table, first_row, column);
    Value second = table_cell(table, second_row, column);
    if (!first.is_present || !second.is_present)
        return second.is_present - first.is_present;
    int order = value_compare(first, second, table->columns[column].type);
    return descends ? -order : order;
}

/* Siblings share a number: 0 for the roots, and else their parent's index plus one. */
static uint32_t family_of(const Table *table, size_t row)
{
    return table->rows.items[row].parent + 1;
}

static int compare_rows(const void *context, uint32_t first, uint32_t second)
{
    const Table *table = context;
    int order = COMPARE(family_of(table, first), family_of(table, second));
    if (order || table->sort_column == NO_COLUMN)
        return order;
    order = compare_cells(table, table->sort_column, first, second, table_is_descending(table));
    bool leads_with_names = table->columns[0].type == VALUE_NAME;
    return !order && leads_with_names ? compare_cells(table, 0, first, second, false) : order;
}

/* Where each family starts among the sorted rows, and one more for the end of the last. */
static uint32_t *find_family_starts(const Table *table)
{
    size_t count = table->rows.count;
    uint32_t *starts = memory_zeroed(count + 2, sizeof *starts);
    for (size_t row = 0; row < count; row++)
        starts[family_of(table, row) + 1]++;
    for (size_t family = 0; family <= count; family++)
        starts[family + 1] += starts[family];
    return starts;
}

/* Pushes a family's rows so that the first is on top. */
static void push_family(IndexArray *pending, const uint32_t *sorted, const uint32_t *starts,
                        uint32_t family, size_t limit)
{
    size_t size = starts[family + 1] - starts[family];
    for (size_t i = limit ? MIN(size, limit) : size; i-- > 0;)
        ARRAY_PUSH(*pending, sorted[starts[family] + i]);
}

void table_sort(Table *table, size_t limit)
{
    AUTO_FREE uint32_t *sorted = sort_sequence(0, table->rows.count, compare_rows, table);
    AUTO_FREE uint32_t *starts = find_family_starts(table);
    table->root_count = 0;
    for (uint32_t i = 0; i < starts[1]; i++)
        table->root_count += !table->rows.items[sorted[i]].is_dropped;
    table->order.count = 0;
    AUTO_FREE IndexArray pending = {0};
    push_family(&pending, sorted, starts, 0, limit);
    while (pending.count) {
        uint32_t row = pending.items[--pending.count];
        if (table->rows.items[row].is_dropped)
            continue;
        ARRAY_PUSH(table->order, row);
        if (!table->rows.items[row].is_closed)
            push_family(&pending, sorted, starts, row + 1, limit);
    }
}

/* The better row first, wherever they are in the tree, and a parent before an equal child. */
static int compare_anywhere(const void *context, uint32_t first, uint32_t second)
{
    const Table *table = context;
    int order = table->sort_column == NO_COLUMN ? 0
                                                : compare_cells(table, table->sort_column, first,
                                                                second, table_is_descending(table));
    return order ? order : COMPARE(table->rows.items[first].depth, table->rows.items[second].depth);
}

void table_keep_best(Table *table, size_t limit)
{
    table_sort(table, 0);
    if (!limit || table->order.count <= limit)
        return;
    AUTO_FREE uint32_t *ranked = memory_allocate(table->order.count, sizeof *ranked);
    memcpy(ranked, table->order.items, table->order.count * sizeof *ranked);
    sort_indexes(ranked, table->order.count, compare_anywhere, table);
    AUTO_FREE uint64_t *kept = bitset_new(table->rows.count);
    for (size_t i = 0, count = 0; i < table->order.count && count < limit; i++) {
        uint32_t parent = table->rows.items[ranked[i]].parent;
        if (parent != NO_ROW_INDEX && !bitset_has(kept, parent))
            continue;
        bitset_add(kept, ranked[i]);
        count++;
    }
    size_t count = 0;
    for (size_t i = 0; i < table->order.count; i++)
        if (bitset_has(kept, table->order.items[i]))
            table->order.items[count++] = table->order.items[i];
    table->order.count = count;
}

size_t table_count_left_out(const Table *table)
{
    size_t left_out = table->root_count;
    for (size_t i = 0; i < table->order.count; i++)
        left_out -= table->rows.items[table->order.items[i]].depth == 0;
    return left_out;
}

void table_unfold(Table *table, bool opens_all)
{
    FOR_EACH (TableRow, row, table->rows) {
        row->is_closed &= !opens_all && !row->is_minor;
        row->is_dropped &= !row->is_for_programs;
    }
}

/* Each takes the first of its columns that a table has. For kernels any CPU key means GPUTotal. */
static const struct {
    const char *name, *columns;
    bool is_reversed;
} paddle_keys[] = {
    {"CPUTotal", "cpu total", false},    {"CPUAvg", "cpu_avg total", false},
    {"CPUMax", "cpu_max total", false},  {"CPUMin", "cpu_min total", true},
    {"GPUTotal", "gpu_ns total", false}, {"GPUAvg", "gpu_avg avg", false},
    {"GPUMax", "gpu_max max", false},    {"GPUMin", "gpu_min min", true},
};

static int find_paddle_key(const char *key)
{
    for (int i = 0; i < (int)COUNT_OF(paddle_keys); i++)
        if (strcasecmp(key, paddle_keys[i].name) == 0)
            return i;
    return -1;
}

bool is_paddle_sort_key(const char *key)
{
    return find_paddle_key(key) >= 0;
}

bool table_choose_sort(Table *table, const char *key)
{
    int paddle = find_paddle_key(key);
    Text name;
    for (Text rest = text_of(paddle < 0 ? key : paddle_keys[paddle].columns);
         text_split(&rest, " ", &name);) {
        int column = table_find_column(table, name);
        if (column == NO_COLUMN || (paddle >= 0 && table->sort_column == NO_COLUMN))
            continue;
        table->sort_column = column;
        table->is_reversed =
            paddle >= 0 && paddle_keys[paddle].is_reversed && text_ends(name, "min");
        return true;
    }
    return false;
}
