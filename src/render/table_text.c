/* Tables and lines of prose as text and Markdown. */
#include "gpuscope/render/table_text.h"

#include "gpuscope/base/escape.h"
#include "gpuscope/render/table_layout.h"

const char *output_format_name(OutputFormat format)
{
    static const char *const names[FORMAT_COUNT] = {"text",     "csv",  "json",
                                                    "markdown", "html", "svg"};
    return names[format];
}

static void write_markdown_row(Buffer *out, const TableLayout *layout, size_t place)
{
    const Table *table = layout->table;
    FOR_EACH (const Slot, slot, layout->slots) {
        if (slot->column < 0)
            continue;
        Value cell = table_cell(table, table->order.items[place], slot->column);
        const Column *column = &table->columns[slot->column];
        ValueType type = column->type;
        buffer_add(out, "| ");
        if (type == VALUE_NAME)
            buffer_repeat(out, "&emsp;", table->rows.items[table->order.items[place]].depth);
        if (type == VALUE_NAME)
            escape_for_markdown(out, layout->labels.items[place]);
        else if (type_is_text(type))
            escape_for_markdown(out, cell.is_present ? cell.text : "");
        else
            buffer_add(out, table_layout_figure(layout, cell, column).text);
        buffer_add(out, " ");
    }
    buffer_add(out, "|\n");
}

static void write_markdown(Buffer *out, const TableLayout *layout, bool has_header)
{
    for (int line = 0; line < 2 && has_header; line++) {
        FOR_EACH (const Slot, slot, layout->slots) {
            if (slot->column < 0)
                continue;
            const Column *column = &layout->table->columns[slot->column];
            const char *rule = type_is_text(column->type) ? "---" : "--:";
            buffer_printf(out, "| %s", line ? rule : "");
            escape_for_markdown(out, line ? "" : column->title);
            buffer_add(out, " ");
        }
        buffer_add(out, "|\n");
    }
    for (size_t place = 0; place < layout->count; place++)
        write_markdown_row(out, layout, place);
}

static void write_text(Buffer *out, const TableLayout *layout, const WriteOptions *options,
                       bool has_header)
{
    AUTO(canvas_free) Canvas canvas = {.has_colour = options->colours};
    for (size_t line = !has_header; line <= layout->count; line++) {
        canvas_reset(&canvas, layout->width, 1);
        if (line)
            table_draw_row(layout, line - 1, &canvas, 0, 0);
        else
            table_draw_header(layout, &canvas, 0, 0);
        canvas_print(&canvas, out, options->colours, options->is_ascii);
    }
}

void table_write(Buffer *out, const Table *table, const WriteOptions *options, bool is_continuation)
{
    if (options->format == FORMAT_CSV)
        table_write_csv(out, table, is_continuation);
    if (options->format == FORMAT_JSON)
        table_write_json(out, table, is_continuation);
    if (options->format == FORMAT_CSV || options->format == FORMAT_JSON || !table->order.count)
        return;
    TableLayout layout;
    table_layout(&layout, table, 0, table->order.count,
                 options->format == FORMAT_TEXT ? options->width : 0, options->time_unit);
    if (options->format == FORMAT_TEXT)
        write_text(out, &layout, options, !is_continuation);
    else
        write_markdown(out, &layout, !is_continuation);
    table_layout_free(&layout);
}

void write_line(Buffer *out, const WriteOptions *options, Style style, const char *text)
{
    if (options->format == FORMAT_MARKDOWN) {
        buffer_add(out, style.flags & STYLE_BOLD ? "## " : "");
        escape_for_markdown(out, text);
        buffer_add(out, "\n\n");
        return;
    }
    AUTO(canvas_free) Canvas canvas = {0};
    do {
        AUTO(buffer_free) Buffer line = {0};
        buffer_add_bytes(&line, text,
                         options->width ? text_wrap(text, options->width) : strlen(text));
        canvas_reset(&canvas, text_width(line.bytes), 1);
        canvas_text(&canvas, 0, 0, canvas.width, line.bytes, style);
        canvas_print(&canvas, out, options->colours, options->is_ascii);
        text += line.length + (text[line.length] == ' ');
    } while (*text);
}
