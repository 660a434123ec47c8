/* Columns, rows and cells. */
#include "gpuscope/table/table.h"

#include <strings.h>

#include "gpuscope/base/emergency.h"

void table_init(Table *table, const Column *columns, size_t count)
{
    *table = (Table){.sort_column = NO_COLUMN};
    for (size_t i = 0; i < count; i++)
        table_add_column(table, columns[i]);
}

void table_add_column(Table *table, Column column)
{
    if (table->rows.count)
        emergency_bug("a column was added after the first row", column.key);
    table->columns = memory_resize(table->columns, (size_t)table->column_count + 1, sizeof column);
    table->columns[table->column_count++] = column;
}

void table_insert_column(Table *table, const char *key, Column column)
{
    int place = table_find_column(table, text_of(key));
    table_add_column(table, column);
    for (int at = table->column_count - 1; place != NO_COLUMN && at > place; at--) {
        table->columns[at] = table->columns[at - 1];
        table->columns[at - 1] = column;
    }
}

void table_free(Table *table)
{
    memory_free(table->columns);
    ARRAY_FREE(table->rows);
    ARRAY_FREE(table->cells);
    ARRAY_FREE(table->order);
    messages_free(&table->notes);
    interner_free(&table->texts);
    *table = (Table){0};
}

static Value *cell_of(RowHandle row, int column)
{
    return &row.table->cells.items[row.index * (size_t)row.table->column_count + (size_t)column];
}

RowHandle table_row(Table *table, uint32_t index)
{
    return (RowHandle){table, index, &table->rows.items[index]};
}

RowHandle table_add_row(Table *table, uint32_t parent)
{
    TableRow about = {.parent = parent, .kind = KIND_COUNT};
    if (parent != NO_ROW_INDEX) {
        table->rows.items[parent].has_children = true;
        about.depth = (uint16_t)MIN(table->rows.items[parent].depth + 1, UINT16_MAX);
    }
    ARRAY_PUSH(table->rows, about);
    ARRAY_EXTEND(table->cells, table->rows.count * (size_t)table->column_count);
    RowHandle row = table_row(table, (uint32_t)table->rows.count - 1);
    int depth_column = table_find_flagged(table, COLUMN_DEPTH);
    if (depth_column != NO_COLUMN)
        *cell_of(row, depth_column) = value_integer(about.depth);
    return row;
}

/* Looks at the columns after `previous` first. */
static int column_with_key(const Table *table, const char *key, int previous)
{
    for (int tried = 0, column = previous; tried < table->column_count; tried++) {
        column = column + 1 < table->column_count ? column + 1 : 0;
        if (table->columns[column].key == key || strcmp(table->columns[column].key, key) == 0)
            return column;
    }
    emergency_bug("the table has no such column", key);
}

void row_set(RowHandle row, const char *key, Value value)
{
    row.table->last_set = column_with_key(row.table, key, row.table->last_set);
    *cell_of(row, row.table->last_set) = value;
}

void row_set_at(RowHandle row, int column, Value value)
{
    *cell_of(row, column) = value;
}

Value table_keep_text(Table *table, const char *text)
{
    return value_text(
        interner_text(&table->texts, interner_add(&table->texts, text, strlen(text))).bytes);
}

Value table_get(const Table *table, size_t row, const char *key)
{
    return table_cell(table, row, column_with_key(table, key, NO_COLUMN));
}

int table_find_column(const Table *table, Text key)
{
    for (int i = 0; i < table->column_count; i++) {
        const char *own = table->columns[i].key;
        if (strncasecmp(own, key.bytes, key.length) != 0)
            continue;
        if (!own[key.length] || strcmp(own + key.length, "_ns") == 0 ||
            strcmp(own + key.length, "_bytes") == 0)
            return i;
    }
    return NO_COLUMN;
}

int table_find_flagged(const Table *table, unsigned flag)
{
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].flags & flag)
            return i;
    return NO_COLUMN;
}

int table_find_names(const Table *table)
{
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].type == VALUE_NAME)
            return i;
    return NO_COLUMN;
}
