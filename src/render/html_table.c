/* Writes the cells that the table's layout chooses. */
#include "gpuscope/base/escape.h"
#include "gpuscope/render/table_layout.h"
#include "parts.h"

void html_add_element(Buffer *out, const char *tag, const char *attributes, const char *text)
{
    buffer_printf(out, "<%s%s%s>", tag, *attributes ? " " : "", attributes);
    escape_for_markup(out, text);
    buffer_printf(out, "</%s>", tag);
}

static void add_name(Buffer *out, const TableLayout *layout, size_t place, const char *whole)
{
    const TableRow *row = &layout->table->rows.items[layout->table->order.items[place]];
    buffer_printf(out, "<td class=\"name\" style=\"padding-left:%.1fem\" title=\"",
                  0.5 + row->depth);
    escape_for_markup(out, whole);
    buffer_add(out, "\">");
    escape_for_markup(out, layout->labels.items[place]);
    buffer_add(out, "</td>");
}

static void add_bar(Buffer *out, Value percent, double full, Subject subject)
{
    buffer_printf(out, "<td class=\"bar\"><i style=\"width:%.1f%%;background:%s\"></i></td>",
                  percent.is_present && full > 0 ? CLAMP(100 * percent.real / full, 0, 100) : 0,
                  style_web_colour(subject_style(subject)).text);
}

static void add_cell(Buffer *out, const TableLayout *layout, size_t place, const Slot *slot)
{
    int column = slot->column;
    const Table *table = layout->table;
    uint32_t row = table->order.items[place];
    if (column == SLOT_BAR) {
        add_bar(out, table_cell(table, row, slot->bar_column), slot->full,
                table->rows.items[row].subject);
        return;
    }
    Value cell = table_cell(table, row, column);
    if (table->columns[column].type == VALUE_NAME)
        add_name(out, layout, place, cell.is_present ? cell.text : "");
    else if (type_is_text(table->columns[column].type))
        html_add_element(out, "td", "class=\"name\"", cell.is_present ? cell.text : "");
    else
        html_add_element(out, "td", "",
                         table_layout_figure(layout, cell, &table->columns[column]).text);
}

static void add_title(Buffer *out, const Table *table, int column)
{
    if (column == SLOT_BAR)
        buffer_add(out, "<th></th>");
    else
        html_add_element(out, "th",
                         type_is_text(table->columns[column].type) ? "class=\"name\"" : "",
                         table->columns[column].title);
}

void html_add_table(Buffer *out, const Table *table)
{
    TableLayout layout;
    table_layout(&layout, table, 0, table->order.count, 0, 0);
    buffer_add(out, "<div class=\"wide\"><table>\n");
    for (size_t line = 0; line <= layout.count; line++) {
        buffer_add(out, "<tr>");
        FOR_EACH (const Slot, slot, layout.slots) {
            if (slot->column != SLOT_STACK && line)
                add_cell(out, &layout, line - 1, slot);
            else if (slot->column != SLOT_STACK)
                add_title(out, table, slot->column);
        }
        buffer_add(out, "</tr>\n");
    }
    buffer_add(out, "</table></div>\n");
    table_layout_free(&layout);
}
