#include "gpuscope/views/table.h"

#include <strings.h>

#include "gpuscope/base/sort.h"

void table_init(Table *table, const Column *columns, size_t count)
{
    *table = (Table){.sort_column = UNSORTED};
    for (size_t i = 0; i < count; i++)
        table_add_column(table, columns[i]);
}

void table_add_column(Table *table, Column column)
{
    table->columns[table->column_count++] = column;
}

void table_free(Table *table)
{
    ARRAY_FREE(table->rows);
    ARRAY_FREE(table->cells);
    ARRAY_FREE(table->order);
    messages_free(&table->notes);
    interner_free(&table->texts);
}

TableRow *table_add_row(Table *table, uint32_t parent, Cell **cells)
{
    TableRow row = {.parent = parent, .kind = KIND_COUNT};
    if (parent != NO_ROW_INDEX) {
        table->rows.items[parent].has_children = true;
        row.depth = (uint16_t)MIN(table->rows.items[parent].depth + 1, UINT16_MAX);
    }
    ARRAY_PUSH(table->rows, row);
    ARRAY_EXTEND(table->cells, table->rows.count * (size_t)table->column_count);
    *cells = table_cells(table, table->rows.count - 1);
    return &ARRAY_LAST(table->rows);
}

Cell table_keep_text(Table *table, const char *text)
{
    return cell_text(
        interner_text(&table->texts, interner_add(&table->texts, text, strlen(text))).bytes);
}

void row_stand_for(TableRow *row, const Catalog *catalog, EventId event, Grouping by)
{
    row->target = (Target){.type = TARGET_INSTANCES, .event = event, .by = by};
    row->kind = (uint8_t)event_kind(catalog->trace, event);
    row->style = event_style(catalog, event);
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
    return -1;
}

bool table_is_descending(const Table *table)
{
    const Column *column = &table->columns[table->sort_column];
    bool ascends = column->type <= COLUMN_ID || column->type == COLUMN_INSTANT ||
                   (column->flags & COLUMN_ASCENDS);
    return ascends == table->is_reversed;
}

static int compare_cells(const Table *table, int column, uint32_t first_row, uint32_t second_row,
                         bool descends)
{
    Cell first = table_cells(table, first_row)[column];
    Cell second = table_cells(table, second_row)[column];
    ColumnType type = table->columns[column].type;
    if (!first.is_present || !second.is_present)
        return second.is_present - first.is_present;
    int order = COMPARE(first.integer, second.integer);
    if (type <= COLUMN_JSON)
        order = strcmp(first.text, second.text);
    else if (type >= COLUMN_PERCENT)
        order = COMPARE(first.real, second.real);
    return descends ? -order : order;
}

static int compare_rows(const void *context, uint32_t first, uint32_t second)
{
    const Table *table = context;
    uint32_t first_parent = table->rows.items[first].parent + 1; /* the roots first */
    uint32_t second_parent = table->rows.items[second].parent + 1;
    if (first_parent != second_parent || table->sort_column == UNSORTED)
        return COMPARE(first_parent, second_parent);
    int order = compare_cells(table, table->sort_column, first, second, table_is_descending(table));
    return order || table->columns[0].type != COLUMN_NAME
               ? order
               : compare_cells(table, 0, first, second, false);
}

void table_sort(Table *table, size_t limit)
{
    size_t count = table->rows.count;
    uint32_t *sorted = sort_sequence(0, count, compare_rows, table);
    uint32_t *first_child =
        memory_zeroed(count + 2, sizeof *first_child); /* in `sorted`, by parent plus one */
    for (size_t i = 0; i < count; i++)
        first_child[(uint32_t)(table->rows.items[i].parent + 1) + 1]++;
    for (size_t i = 0; i <= count; i++)
        first_child[i + 1] += first_child[i];
    table->root_count = first_child[1];
    table->order.count = 0;
    IndexArray pending = {0};
    for (uint32_t family = 0;; family = ARRAY_LAST(table->order) + 1) {
        size_t children = family && table->rows.items[family - 1].is_closed
                              ? 0
                              : first_child[family + 1] - first_child[family];
        for (size_t i = limit ? MIN(children, limit) : children; i-- > 0;)
            ARRAY_PUSH(pending, sorted[first_child[family] + i]);
        if (!pending.count)
            break;
        pending.count--;
        ARRAY_PUSH(table->order, pending.items[pending.count]);
    }
    ARRAY_FREE(pending);
    free(first_child);
    free(sorted);
}
