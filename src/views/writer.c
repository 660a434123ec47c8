#include "gpuscope/views/writer.h"

#include <inttypes.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"
#include "gpuscope/views/table_layout.h"

const char *output_format_name(OutputFormat format)
{
    static const char *const names[FORMAT_COUNT] = {"text", "csv", "json", "markdown"};
    return names[format];
}

static void add_exact_number(Buffer *out, Cell cell, ColumnType type)
{
    if (type < COLUMN_PERCENT)
        buffer_printf(out, "%" PRId64, cell.integer);
    else
        buffer_printf(out, "%.*f", type == COLUMN_BANDWIDTH ? 0 : 3, cell.real);
}

static void write_csv(Buffer *out, const Table *table, bool has_header)
{
    for (int column = 0; column < table->column_count && has_header; column++)
        buffer_printf(out, "%s%c", table->columns[column].key,
                      column + 1 < table->column_count ? ',' : '\n');
    for (size_t place = 0; place < table->order.count; place++) {
        const Cell *cells = table_cells(table, table->order.items[place]);
        for (int column = 0; column < table->column_count; column++) {
            ColumnType type = table->columns[column].type;
            if (cells[column].is_present && type <= COLUMN_JSON)
                escape_for_csv(out, cells[column].text);
            else if (cells[column].is_present)
                add_exact_number(out, cells[column], type);
            buffer_add_char(out, column + 1 < table->column_count ? ',' : '\n');
        }
    }
}

static void add_json_cell(Buffer *out, Cell cell, ColumnType type, Buffer *scratch)
{
    if (cell.is_present && type == COLUMN_JSON)
        buffer_set(scratch, cell.text);
    if (!cell.is_present)
        buffer_add(out, "null");
    else if (type == COLUMN_JSON && json_prepare(scratch))
        buffer_add(out, cell.text);
    else if (type <= COLUMN_JSON)
        escape_for_json(out, text_of(cell.text));
    else
        add_exact_number(out, cell, type);
}

static void write_json(Buffer *out, const Table *table, bool is_continuation)
{
    Buffer scratch = {0};
    for (size_t place = 0; place < table->order.count; place++) {
        const Cell *cells = table_cells(table, table->order.items[place]);
        buffer_add(out, place || is_continuation ? ",\n  " : "\n  ");
        for (int column = 0; column < table->column_count; column++) {
            buffer_printf(out, "%s\"%s\": ", column ? ", " : "{", table->columns[column].key);
            add_json_cell(out, cells[column], table->columns[column].type, &scratch);
        }
        buffer_add(out, "}");
    }
    buffer_free(&scratch);
}

static void write_markdown_row(Buffer *out, const TableLayout *layout, size_t place)
{
    const Table *table = layout->table;
    for (const Slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++) {
        if (slot->column < 0)
            continue;
        Cell cell = table_cells(table, table->order.items[place])[slot->column];
        ColumnType type = table->columns[slot->column].type;
        buffer_add(out, "| ");
        if (type == COLUMN_NAME)
            buffer_repeat(out, "&emsp;", table->rows.items[table->order.items[place]].depth);
        if (type == COLUMN_NAME)
            escape_for_markdown(out, layout->labels.items[place]);
        else if (type <= COLUMN_JSON)
            escape_for_markdown(out, cell.is_present ? cell.text : "");
        else
            buffer_add(out, cell_format(cell, type, layout->time_unit).text);
        buffer_add(out, " ");
    }
    buffer_add(out, "|\n");
}

static void write_markdown(Buffer *out, const TableLayout *layout, bool has_header)
{
    for (int line = 0; line < 2 && has_header; line++) {
        for (const Slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++) {
            if (slot->column < 0)
                continue;
            const Column *column = &layout->table->columns[slot->column];
            const char *rule = column->type <= COLUMN_JSON ? "---" : "--:";
            buffer_printf(out, "| %s ", line ? rule : column->title);
        }
        buffer_add(out, "|\n");
    }
    for (size_t place = 0; place < layout->count; place++)
        write_markdown_row(out, layout, place);
}

static void write_text(Buffer *out, const TableLayout *layout, const WriteOptions *options,
                       bool has_header)
{
    Canvas canvas = {.has_colour = options->colours};
    for (size_t line = !has_header; line <= layout->count; line++) {
        canvas_reset(&canvas, layout->width, 1);
        if (line)
            table_draw_row(layout, line - 1, &canvas, 0, 0);
        else
            table_draw_header(layout, &canvas, 0, 0);
        canvas_print(&canvas, out, options->colours, options->is_ascii);
    }
    canvas_free(&canvas);
}

void table_write(Buffer *out, const Table *table, const WriteOptions *options, bool is_continuation)
{
    if (options->format == FORMAT_CSV)
        write_csv(out, table, !is_continuation);
    if (options->format == FORMAT_JSON)
        write_json(out, table, is_continuation);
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
    Canvas canvas = {0};
    do {
        Buffer line = {0};
        buffer_add_bytes(&line, text,
                         options->width ? text_wrap(text, options->width) : strlen(text));
        canvas_reset(&canvas, text_width(line.bytes), 1);
        canvas_text(&canvas, 0, 0, canvas.width, line.bytes, style);
        canvas_print(&canvas, out, options->colours, options->is_ascii);
        text += line.length + (text[line.length] == ' ');
        buffer_free(&line);
    } while (*text);
    canvas_free(&canvas);
}
