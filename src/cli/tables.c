/* What `summary` and `diff` share: choosing views, and printing several tables as one document. */
#include "commands.h"

enum { USUAL_TEXT_ROWS = 15 };

bool parse_views(const Arguments *arguments, const char *fallback, bool is_untimed, ViewList *views)
{
    Text name;
    for (Text rest = text_of(arguments->views ? arguments->views : fallback);
         text_split(&rest, ",", &name);) {
        const View *view = view_find(name, is_untimed);
        if (!view)
            view = view_find(name, false); /* it will say that it has no data */
        bool is_listed = false;
        for (size_t i = 0; i < views->count; i++)
            is_listed |= views->items[i] == view;
        if (view && !is_listed)
            ARRAY_PUSH(*views, view);
        if (view)
            continue;
        Buffer names = {0};
        for (size_t i = 0; view_at(i, false); i++)
            buffer_printf(&names, "%s%s", i ? ", " : "", view_at(i, false)->name);
        print_usage_error(arguments->command, "there is no view \"%.*s\"; the views are %s",
                          (int)name.length, name.bytes, names.bytes);
        buffer_free(&names);
        return false;
    }
    if (arguments->format != FORMAT_CSV || views->count == 1)
        return true;
    print_usage_error(arguments->command,
                      "CSV holds one view at a time; name it, as in --views kernel");
    return false;
}

bool sort_tables(const Arguments *arguments, Table *tables, size_t count)
{
    bool fits_any = !arguments->sort || is_paddle_sort_key(arguments->sort);
    for (size_t i = 0; i < count && arguments->sort; i++)
        fits_any |= table_choose_sort(&tables[i], arguments->sort);
    if (fits_any || !count)
        return true;
    Buffer keys = {0};
    for (int i = 0; i < tables->column_count; i++)
        buffer_printf(&keys, "%s%s", i ? ", " : "", tables->columns[i].key);
    print_usage_error(arguments->command, "no column \"%s\" to sort by; the %s has %s",
                      arguments->sort, count > 1 ? "first view" : "view", keys.bytes);
    buffer_free(&keys);
    return false;
}

/* Sentences read better below a table than squeezed into its last column. */
static void add_prose(Buffer *out, const Table *table, const WriteOptions *options)
{
    Buffer line = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        const Cell *cells = table_cells(table, row);
        if (!cells[table->column_count - 1].is_present)
            continue;
        buffer_truncate(&line, 0);
        buffer_printf(&line, "* %s: %s Worst at %s.", cells[1].text,
                      cells[table->column_count - 1].text,
                      format_instant(table->rows.items[row].target.time.start, MICROSECOND).text);
        write_line(out, options, PLAIN, line.bytes);
    }
    buffer_free(&line);
}

static void add_readable_table(Buffer *out, const View *view, Table *table,
                               const WriteOptions *options)
{
    Column *last = &table->columns[table->column_count - 1];
    bool has_prose = (last->flags & COLUMN_PROSE) && options->format == FORMAT_TEXT;
    write_line(out, options, BOLD, view->title);
    for (size_t i = 0; i < table->notes.count; i++)
        write_line(out, options, PLAIN, table->notes.items[i]);
    if (!table->rows.count) {
        Buffer advice = {0};
        buffer_printf(&advice, "Nothing in this selection. %s", view->advice);
        write_line(out, options, PLAIN, advice.bytes);
        buffer_free(&advice);
    }
    if (has_prose)
        last->flags |= COLUMN_RARE;
    table_write(out, table, options, false);
    if (has_prose)
        add_prose(out, table, options);
    size_t shown = 0;
    for (size_t i = 0; i < table->order.count; i++)
        shown += !table->rows.items[table->order.items[i]].depth;
    if (shown < table->root_count && options->format == FORMAT_MARKDOWN)
        buffer_add(out, "\n");
    if (shown < table->root_count)
        write_line(out, options, FAINT,
                   format_text("… and %s more; --top 0 shows all",
                               format_count((int64_t)(table->root_count - shown)).text)
                       .text);
}

void add_table(Buffer *out, const Arguments *arguments, const View *view, Table *table,
               bool is_first)
{
    WriteOptions options = write_options_for(arguments);
    bool is_readable = options.format == FORMAT_TEXT || options.format == FORMAT_MARKDOWN;
    int64_t usual_limit =
        is_readable && !arguments->views && table->sort_column != UNSORTED ? USUAL_TEXT_ROWS : 0;
    for (size_t i = 0; i < table->rows.count && arguments->expands; i++)
        table->rows.items[i].is_closed = false;
    table_sort(table, view == &overview_view
                          ? 0
                          : (size_t)(arguments->top < 0 ? usual_limit : arguments->top));
    if (is_readable) {
        buffer_add(out, is_first ? "" : "\n");
        add_readable_table(out, view, table, &options);
        return;
    }
    if (options.format == FORMAT_JSON)
        buffer_printf(out, "%s\"%s\": [", is_first ? "{" : ",\n", view->name);
    table_write(out, table, &options, false);
    buffer_add(out, options.format == FORMAT_JSON ? "]" : "");
}

void add_tables_end(Buffer *out, const Arguments *arguments, bool has_any)
{
    if (arguments->format == FORMAT_JSON)
        buffer_add(out, has_any ? "}\n" : "{}\n");
    else if (!has_any)
        buffer_add(out, "No view has anything to show for this selection.\n");
}
