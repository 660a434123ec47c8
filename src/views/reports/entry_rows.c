/* Turns the entries of a report into rows. */
#include "entry_rows.h"

static void add_known(RowHandle row, const char *key, int64_t amount)
{
    bool is_known = amount != UNKNOWN_TIME;
    if (is_known && table_find_column(row.table, text_of(key)) != NO_COLUMN)
        row_set(
            row, key,
            value_integer(saturating_add(table_get(row.table, row.index, key).integer, amount)));
}

void entry_rows_add_figures(Table *table, uint32_t row, const Entry *entry)
{
    RowHandle handle = table_row(table, row);
    add_known(handle, "total_ns", entry->forward);
    add_known(handle, "total_ns", entry->backward);
    add_known(handle, "forward_ns", entry->forward);
    add_known(handle, "backward_ns", entry->backward);
    add_known(handle, "gpu_forward_ns", entry->gpu_forward);
    add_known(handle, "gpu_backward_ns", entry->gpu_backward);
    add_known(handle, "bytes", entry->bytes);
    add_known(handle, "gradient_bytes", entry->gradient_bytes);
}

uint32_t entry_rows_add_named(Table *table, uint32_t parent, const char *name, size_t entry)
{
    RowHandle row = table_add_row(table, parent);
    row.about->target = (Target){.type = TARGET_ENTRY, .event = (EventId)entry};
    row_set(row, "name", table_keep_text(table, name));
    return row.index;
}

uint32_t entry_rows_add(Table *table, uint32_t parent, const Trace *trace, size_t entry)
{
    const Entry *own = &trace->entries.items[entry];
    uint32_t row = entry_rows_add_named(table, parent, trace_text(trace, own->name), entry);
    const char *text_key = own->type == ENTRY_FACT ? "value" : "stack";
    if (table_find_column(table, text_of(text_key)) != NO_COLUMN)
        row_set(table_row(table, row), text_key, value_known_text(trace_text(trace, own->text)));
    entry_rows_add_figures(table, row, own);
    return row;
}

void entry_rows_add_all(Table *table, const Trace *trace, EntryType type, const char *title)
{
    AUTO_FREE IndexArray ancestors = {0};
    uint32_t top = NO_ROW_INDEX;
    for (size_t i = 0; i < trace->entries.count; i++) {
        const Entry *entry = &trace->entries.items[i];
        if (entry->type != type)
            continue;
        if (title && top == NO_ROW_INDEX) {
            top = entry_rows_add_named(table, NO_ROW_INDEX, title, i);
            table->rows.items[top].target.type = TARGET_NONE;
        }
        ancestors.count = MIN(ancestors.count, (size_t)entry->depth);
        if (title && !ancestors.count)
            entry_rows_add_figures(table, top, entry);
        uint32_t row =
            entry_rows_add(table, ancestors.count ? ARRAY_LAST(ancestors) : top, trace, i);
        ARRAY_PUSH(ancestors, row);
    }
}
