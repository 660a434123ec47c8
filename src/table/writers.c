/* CSV and JSON. */
#include "gpuscope/table/table.h"

#include <float.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"

/* The fewest digits that read back as the same number. */
static void add_all_digits(Buffer *out, double number)
{
    ShortText text = format_text("%.*g", DBL_DIG, number);
    if (strtod(text.text, NULL) != number)
        text = format_text("%.*g", DBL_DECIMAL_DIG, number);
    buffer_add(out, text.text);
}

static void add_exact_number(Buffer *out, Value cell, ValueType type)
{
    bool is_rate = type == VALUE_BANDWIDTH || type == VALUE_FLOP_RATE;
    if (!type_is_real(type))
        buffer_add_integer(out, cell.integer);
    else if (type >= VALUE_EXACT)
        add_all_digits(out, cell.real);
    else
        buffer_printf(out, "%.*f", is_rate ? 0 : 3, cell.real);
}

static void add_csv_cell(Buffer *out, Value cell, ValueType type)
{
    if (cell.is_present && type_is_text(type))
        escape_for_csv(out, cell.text);
    else if (cell.is_present)
        add_exact_number(out, cell, type);
}

/* The header is the line of NO_ROW_INDEX. */
static void add_csv_line(Buffer *out, const Table *table, uint32_t row)
{
    for (int i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (i)
            buffer_add_char(out, ',');
        if (row == NO_ROW_INDEX)
            escape_for_csv(out, column->key);
        else
            add_csv_cell(out, table_cell(table, row, i), column->type);
    }
    if (table->is_prediction)
        buffer_add(out, row == NO_ROW_INDEX ? ",predicted" : ",true");
    buffer_add_char(out, '\n');
}

void table_write_csv(Buffer *out, const Table *table, bool is_continuation)
{
    if (!is_continuation)
        add_csv_line(out, table, NO_ROW_INDEX);
    for (size_t place = 0; place < table->order.count; place++)
        add_csv_line(out, table, table->order.items[place]);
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
    AUTO(buffer_free) Buffer scratch = {0};
    for (size_t place = 0; place < table->order.count; place++) {
        buffer_add(out, place || is_continuation ? ",\n  " : "\n  ");
        for (int column = 0; column < table->column_count; column++) {
            buffer_add(out, column ? ", " : "{");
            escape_for_json(out, text_of(table->columns[column].key));
            buffer_add(out, ": ");
            add_json_cell(out, table_cell(table, table->order.items[place], column),
                          table->columns[column].type, &scratch);
        }
        buffer_add(out, table->is_prediction ? ", \"predicted\": true}" : "}");
    }
}
