/* Moves each chain's last row up to the place of its first. */
#include "gpuscope/meaning/labels.h"
#include "gpuscope/table/table.h"

#include <stdlib.h>

#define PASSED_ON_SHARE 0.99

static bool inherits(const Table *table, uint32_t row, uint32_t parent)
{
    Value own = table_cell(table, row, table->sort_column);
    Value whole = table_cell(table, parent, table->sort_column);
    return own.is_present && whole.is_present && whole.integer > 0 &&
           ratio(own.integer, whole.integer) >= PASSED_ON_SHARE;
}

static void add_name(Buffer *out, const Table *table, uint32_t row)
{
    const TableRow *about = &table->rows.items[row];
    if (about->label)
        buffer_add(out, about->label);
    else
        short_name(out, table_cell(table, row, table_find_names(table)).text, (Kind)about->kind);
}

static const char *chain_label(Table *table, uint32_t head, uint32_t row, bool has_middle)
{
    AUTO(buffer_free) Buffer label = {0};
    add_name(&label, table, head);
    buffer_add(&label, has_middle ? CHAIN_JOINT "…" CHAIN_JOINT : CHAIN_JOINT);
    add_name(&label, table, row);
    return table_keep_text(table, label.bytes).text;
}

/* A table without durations is one of samples, whose counts include the callees'. */
static bool is_inclusive(const Table *table)
{
    bool has_durations = false;
    for (int i = 0; i < table->column_count; i++)
        has_durations |= table->columns[i].type == VALUE_DURATION;
    return table->columns[table->sort_column].type ==
           (has_durations ? VALUE_DURATION : VALUE_COUNT);
}

void table_collapse_chains(Table *table, bool keeps_all)
{
    if (!table->is_call_tree || !is_inclusive(table))
        return;
    TableRow *rows = table->rows.items;
    AUTO_FREE uint32_t *children = memory_zeroed(table->rows.count, sizeof *children);
    AUTO_FREE uint32_t *heads = memory_allocate(table->rows.count, sizeof *heads);
    for (size_t i = 0; i < table->rows.count; i++)
        if (rows[i].parent != NO_ROW_INDEX)
            children[rows[i].parent]++;
    for (uint32_t i = 0; i < table->rows.count; i++) {
        uint32_t parent = rows[i].parent;
        heads[i] = i;
        if (parent == NO_ROW_INDEX)
            continue;
        rows[i].depth = (uint16_t)(rows[parent].depth + 1);
        if (rows[parent].is_dropped || rows[parent].is_closed || kind_is_work(rows[i].kind) ||
            (keeps_all && children[parent] > 1) || !inherits(table, i, parent))
            continue;
        heads[i] = heads[parent];
        rows[i].label = chain_label(table, heads[i], i, heads[i] != parent);
        rows[i].parent = rows[parent].parent;
        rows[i].depth = rows[parent].depth;
        rows[parent].is_dropped = true;
    }
}
