/* Moves each chain's last row up to the place of its first. */
#include "gpuscope/base/arithmetic.h"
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
    short_name(out, table_cell(table, row, table_find_names(table)).text,
               (Kind)table->rows.items[row].kind);
}

static const char *chain_label(Table *table, uint32_t head, uint32_t row, bool has_middle)
{
    Buffer label = {0};
    add_name(&label, table, head);
    buffer_add(&label, has_middle ? CHAIN_JOINT "…" CHAIN_JOINT : CHAIN_JOINT);
    add_name(&label, table, row);
    const char *kept = table_keep_text(table, label.bytes).text;
    buffer_free(&label);
    return kept;
}

void table_collapse_chains(Table *table, bool keeps_all)
{
    if (!table->is_call_tree || table->columns[table->sort_column].type != VALUE_DURATION)
        return;
    TableRow *rows = table->rows.items;
    uint32_t *children = memory_zeroed(table->rows.count, sizeof *children);
    uint32_t *heads = memory_allocate(table->rows.count, sizeof *heads);
    for (size_t i = 0; i < table->rows.count; i++)
        if (rows[i].parent != NO_ROW_INDEX)
            children[rows[i].parent]++;
    for (uint32_t i = 0; i < table->rows.count; i++) {
        uint32_t parent = rows[i].parent;
        heads[i] = i;
        if (parent == NO_ROW_INDEX)
            continue;
        rows[i].depth = (uint16_t)(rows[parent].depth + 1);
        if (rows[parent].is_dropped || rows[parent].is_closed ||
            (keeps_all && children[parent] > 1) || !inherits(table, i, parent))
            continue;
        heads[i] = heads[parent];
        rows[i].label = chain_label(table, heads[i], i, heads[i] != parent);
        rows[i].parent = rows[parent].parent;
        rows[i].depth = rows[parent].depth;
        rows[parent].is_dropped = true;
    }
    free(heads);
    free(children);
}
