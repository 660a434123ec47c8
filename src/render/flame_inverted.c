/* Turns a tree of calls over: each leaf becomes a root, with its callers below it. */
#include "parts.h"

typedef struct {
    const Table *calls;
    Table *table;
    Interner places;
    int names;
} Inversion;

static int64_t amount_in(const Table *table, size_t row)
{
    Value amount = table_cell(table, row, table->sort_column);
    return amount.is_present ? amount.integer : 0;
}

static uint32_t find_row(Inversion *inversion, uint32_t parent, uint32_t call)
{
    const Table *calls = inversion->calls;
    Table *table = inversion->table;
    Value name = table_keep_text(table, table_cell(calls, call, inversion->names).text);
    uintptr_t key[] = {parent, (uintptr_t)name.text};
    uint32_t index = interner_add(&inversion->places, key, sizeof key);
    if (index < table->rows.count)
        return index;
    const TableRow *about = &calls->rows.items[call];
    RowHandle row = table_add_row(table, parent);
    row.about->subject = about->subject;
    row.about->kind = about->kind;
    row.about->label = about->label;
    for (int column = 0; column < calls->column_count; column++) {
        Value cell = table_cell(calls, call, column);
        if (cell.is_present && type_is_text(calls->columns[column].type))
            row_set_at(row, column, table_keep_text(table, cell.text));
    }
    return index;
}

Table flame_invert(const Table *calls)
{
    Table table;
    table_init(&table, calls->columns, (size_t)calls->column_count);
    table.sort_column = calls->sort_column;
    Inversion inversion = {calls, &table, .names = table_find_names(calls)};
    AUTO_FREE int64_t *own = memory_zeroed(calls->rows.count, sizeof *own);
    for (size_t call = 0; call < calls->rows.count; call++) {
        uint32_t parent = calls->rows.items[call].parent;
        own[call] = saturating_add(own[call], amount_in(calls, call));
        if (parent != NO_ROW_INDEX)
            own[parent] = saturating_add(own[parent], -amount_in(calls, call));
    }
    for (uint32_t leaf = 0; leaf < calls->rows.count; leaf++) {
        uint32_t row = NO_ROW_INDEX;
        for (uint32_t call = leaf; own[leaf] > 0 && call != NO_ROW_INDEX;
             call = calls->rows.items[call].parent) {
            row = find_row(&inversion, row, call);
            row_set_at(table_row(&table, row), table.sort_column,
                       value_integer(saturating_add(amount_in(&table, row), own[leaf])));
        }
    }
    interner_free(&inversion.places);
    return table;
}
