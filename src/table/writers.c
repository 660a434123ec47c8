/* CSV and JSON. */
#include "gpuscope/table/writers.h"

#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"

static void add_exact_number(Buffer *out, Value cell, ValueType type)
{
    if (!type_is_real(type))
        buffer_add_integer(out, cell.integer);
    else
        buffer_printf(out, "%.*f", type == VALUE_BANDWIDTH ? 0 : 3, cell.real);
}

void table_write_csv(Buffer *out, const Table *table, bool is_continuation)
{
    for (int column = 0; column < table->column_count && !is_continuation; column++)
        buffer_printf(out, "%s%c", table->columns[column].key,
                      column + 1 < table->column_count ? ',' : '\n');
    for (size_t place = 0; place < table->order.count; place++) {
        for (int column = 0; column < table->column_count; column++) {
            ValueType type = table->columns[column].type;
            Value cell = table_cell(table, table->order.items[place], column);
            if (cell.is_present && type_is_text(type))
                escape_for_csv(out, cell.text);
            else if (cell.is_present)
                add_exact_number(out, cell, type);
            buffer_add_char(out, column + 1 < table->column_count ? ',' : '\n');
        }
    }
}

static void add_json_cell(Buffer *out, Value cell, ValueType type, Buffer *scratch)
{
    if (cell.is_present && type == VALUE_JSON)
        buffer_set(scratch, cell.text);
    if (!cell.is_present)
        buffer_add(out, "null");
    else if (type == VALUE_JSON && json_prepare(scratch))
        buffer_add(out, cell.text);
    else if (type_is_text(type))
        escape_for_json(out, text_of(cell.text));
    else
        add_exact_number(out, cell, type);
}

void table_write_json(Buffer *out, const Table *table, bool is_continuation)
{
    Buffer scratch = {0};
    for (size_t place = 0; place < table->order.count; place++) {
        buffer_add(out, place || is_continuation ? ",\n  " : "\n  ");
        for (int column = 0; column < table->column_count; column++) {
            buffer_printf(out, "%s\"%s\": ", column ? ", " : "{", table->columns[column].key);
            add_json_cell(out, table_cell(table, table->order.items[place], column),
                          table->columns[column].type, &scratch);
        }
        buffer_add(out, "}");
    }
    buffer_free(&scratch);
}
