/* Rebuilds a table's cells for a choice of its columns. */
#include "gpuscope/table/table.h"

enum {
    HIDING_FLAGS = COLUMN_RARE | COLUMN_IF_VARIED | COLUMN_PROSE | COLUMN_HIDDEN | COLUMN_EARLY
};

static int place_among(const IndexArray *chosen, int column)
{
    for (size_t i = 0; i < chosen->count; i++)
        if ((int)chosen->items[i] == column)
            return (int)i;
    return NO_COLUMN;
}

static IndexArray choose_columns(const Table *table, const char *list)
{
    IndexArray chosen = {0};
    if (strcmp(list, ALL_COLUMNS) == 0) {
        for (int column = 0; column < table->column_count; column++)
            ARRAY_PUSH(chosen, (uint32_t)column);
        return chosen;
    }
    Text key;
    for (Text rest = text_of(list); text_split(&rest, ",", &key);) {
        int column = table_find_column(table, key);
        if (column != NO_COLUMN && place_among(&chosen, column) == NO_COLUMN)
            ARRAY_PUSH(chosen, (uint32_t)column);
    }
    return chosen;
}

static void keep_columns(Table *table, const IndexArray *chosen)
{
    Column *columns = memory_allocate(chosen->count, sizeof *columns);
    Value *cells = memory_allocate(table->rows.count * chosen->count, sizeof *cells);
    for (size_t i = 0; i < chosen->count; i++) {
        columns[i] = table->columns[chosen->items[i]];
        columns[i].flags &= ~(unsigned)HIDING_FLAGS;
        columns[i].drop_order = 0;
        for (size_t row = 0; row < table->rows.count; row++)
            cells[row * chosen->count + i] = table_cell(table, row, (int)chosen->items[i]);
    }
    memory_free(table->columns);
    memory_free(table->cells.items);
    table->columns = columns;
    table->column_count = (int)chosen->count;
    table->cells.items = cells;
    table->cells.count = table->cells.capacity = table->rows.count * chosen->count;
    table->sort_column = place_among(chosen, table->sort_column);
    table->has_stacks = false;
}

void table_project(Table *table, const char *list)
{
    AUTO_FREE IndexArray chosen = choose_columns(table, list);
    if (chosen.count)
        keep_columns(table, &chosen);
}

bool columns_name(const char *list, const char *key)
{
    Text item;
    for (Text rest = list ? text_of(list) : (Text){0}; text_split(&rest, ",", &item);)
        if (text_is_in_any_case(item, key))
            return true;
    return false;
}
