/* What `summary` and `diff` share: choosing views, and printing several tables as one document. */
#include "commands.h"

enum { USUAL_TEXT_ROWS = 15, BRIEF_ROWS = 8 };

static bool refuse_view(const Arguments *arguments, Text name)
{
    AUTO(buffer_free) Buffer names = {0};
    for (size_t i = 0; i < timed_views.count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", views_at(&timed_views, i)->name);
    print_usage_error(arguments->command, "there is no view \"%.*s\"; the views are %s",
                      (int)name.length, name.bytes, names.bytes);
    return false;
}

static bool is_listed(const ViewList *views, const View *view)
{
    for (size_t i = 0; i < views->count; i++)
        if (views->items[i] == view)
            return true;
    return false;
}

bool parse_views(const Arguments *arguments, const char *list, ViewList *views)
{
    Text name;
    for (Text rest = text_of(list); text_split(&rest, ",", &name);) {
        const View *view = views_find(&timed_views, name);
        if (!view)
            return refuse_view(arguments, name);
        if (!is_listed(views, view))
            ARRAY_PUSH(*views, view);
    }
    return true;
}

bool check_table_count(const Arguments *arguments, size_t count)
{
    if (arguments->format != FORMAT_CSV || count == 1)
        return true;
    print_usage_error(arguments->command,
                      "CSV holds one view at a time; name it, as in --views kernel");
    return false;
}

static bool refuse_column(const Arguments *arguments, Text key, const char *purpose,
                          const Table *tables, size_t count)
{
    AUTO(buffer_free) Buffer keys = {0};
    for (int i = 0; i < tables->column_count; i++)
        buffer_printf(&keys, "%s%s", i ? ", " : "", tables->columns[i].key);
    print_usage_error(arguments->command, "no column \"%.*s\" to %s; the %s has %s",
                      (int)key.length, key.bytes, purpose, count > 1 ? "first view" : "view",
                      keys.bytes);
    return false;
}

static bool check_columns(const Arguments *arguments, const Table *tables, size_t count)
{
    if (!arguments->columns || strcmp(arguments->columns, ALL_COLUMNS) == 0)
        return true;
    Text key;
    for (Text rest = text_of(arguments->columns); text_split(&rest, ",", &key);) {
        bool fits_any = false;
        for (size_t i = 0; i < count; i++)
            fits_any |= table_find_column(&tables[i], key) != NO_COLUMN;
        if (!fits_any)
            return refuse_column(arguments, key, "print", tables, count);
    }
    return true;
}

bool sort_tables(const Arguments *arguments, Table *tables, size_t count)
{
    bool fits_any = !arguments->sort || is_paddle_sort_key(arguments->sort);
    for (size_t i = 0; i < count && arguments->sort; i++)
        fits_any |= table_choose_sort(&tables[i], arguments->sort);
    if (!fits_any)
        return refuse_column(arguments, text_of(arguments->sort), "sort by", tables, count);
    return check_columns(arguments, tables, count);
}

static void add_remarks(Buffer *out, const char *remarks, const WriteOptions *options)
{
    AUTO(buffer_free) Buffer line = {0};
    Text part;
    for (Text rest = remarks ? text_of(remarks) : (Text){0}; text_split(&rest, "\n", &part);) {
        buffer_set(&line, "  ");
        buffer_add_bytes(&line, part.bytes, part.length);
        write_line(out, options, PLAIN, line.bytes);
    }
}

/* Sentences read better above a table than squeezed into one of its columns. */
static void add_prose(Buffer *out, const Table *table, int column, const WriteOptions *options)
{
    AUTO(buffer_free) Buffer line = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        Value prose = table_cell(table, row, column);
        if (!prose.is_present || table->rows.items[row].is_dropped)
            continue;
        Value worst_at = table_get(table, row, "start_ns");
        buffer_truncate(&line, 0);
        buffer_printf(&line, "* %s: %s", table_get(table, row, "name").text, prose.text);
        if (worst_at.is_present)
            buffer_printf(&line, " Worst at %s.",
                          format_instant(worst_at.integer, MICROSECOND).text);
        write_line(out, options, PLAIN, line.bytes);
        add_remarks(out, table->rows.items[row].remarks, options);
    }
    buffer_add(out, line.length ? "\n" : "");
}

static void add_heading(Buffer *out, const char *filter, const View *view, const Table *table,
                        const WriteOptions *options)
{
    write_line(out, options, BOLD, view->title);
    for (size_t i = 0; i < table->notes.count; i++)
        write_line(out, options, PLAIN, table->notes.items[i]);
    if (table->rows.count)
        return;
    AUTO(buffer_free) Buffer advice = {0};
    if (filter && *filter)
        buffer_add(&advice, "Nothing here matches the filter.");
    else
        buffer_printf(&advice, "Nothing in this selection. %s", view->advice);
    write_line(out, options, PLAIN, advice.bytes);
}

static void add_count_left_out(Buffer *out, const Table *table, const WriteOptions *options)
{
    size_t left_out = table_count_left_out(table);
    if (!left_out)
        return;
    if (options->format == FORMAT_MARKDOWN)
        buffer_add(out, "\n");
    ShortText line =
        format_text("… and %s more; --top 0 shows all", format_count((int64_t)left_out).text);
    write_line(out, options, FAINT, line.text);
}

static void add_readable_table(Buffer *out, const char *filter, const View *view, Table *table,
                               const WriteOptions *options)
{
    int prose =
        options->format == FORMAT_TEXT ? table_find_flagged(table, COLUMN_PROSE) : NO_COLUMN;
    if (prose != NO_COLUMN)
        table->columns[prose].flags |= COLUMN_RARE;
    add_heading(out, filter, view, table, options);
    if (prose != NO_COLUMN)
        add_prose(out, table, prose, options);
    table_write(out, table, options, false);
    add_count_left_out(out, table, options);
}

static bool is_for_people(const Arguments *arguments)
{
    return arguments->format != FORMAT_CSV && arguments->format != FORMAT_JSON;
}

bool is_brief_summary(const Arguments *arguments)
{
    bool asks_for_more = arguments->views || arguments->by || arguments->sort ||
                         arguments->columns || arguments->expands;
    return arguments->command == COMMAND_SUMMARY && arguments->format == FORMAT_TEXT &&
           !asks_for_more;
}

/* The most rows to print: in all for people, and of each level for programs. 0 for no limit. */
static size_t row_limit(const Arguments *arguments, const View *view, const Table *table)
{
    if (view->ignores_top)
        return 0;
    if (arguments->top != NOT_GIVEN)
        return (size_t)arguments->top;
    if (is_brief_summary(arguments))
        return BRIEF_ROWS;
    bool is_one_of_many =
        is_for_people(arguments) && (!arguments->views || strcmp(arguments->views, ALL_VIEWS) == 0);
    return is_one_of_many && table->sort_column != NO_COLUMN ? USUAL_TEXT_ROWS : 0;
}

void arrange_table(const Arguments *arguments, const View *view, Table *table)
{
    size_t limit = row_limit(arguments, view, table);
    if (arguments->expands || !is_for_people(arguments))
        table_unfold(table, arguments->expands);
    if (is_for_people(arguments)) {
        table_collapse_chains(table, !limit);
        table_keep_best(table, limit);
    } else {
        table_sort(table, limit);
    }
    if (arguments->columns)
        table_project(table, arguments->columns);
}

void add_table(Buffer *out, const Arguments *arguments, const View *view, Table *table,
               bool is_first)
{
    WriteOptions options = write_options_for(arguments);
    arrange_table(arguments, view, table);
    if (is_for_people(arguments)) {
        buffer_add(out, is_first ? "" : "\n");
        add_readable_table(out, arguments->filter, view, table, &options);
    } else if (options.format == FORMAT_JSON) {
        buffer_printf(out, "%s\"%s\": [", is_first ? "{" : ",\n", view->name);
        table_write(out, table, &options, false);
        buffer_add(out, "]");
    } else {
        table_write(out, table, &options, false);
    }
}

void add_tables_end(Buffer *out, const Arguments *arguments, bool has_any)
{
    if (arguments->format == FORMAT_JSON)
        buffer_add(out, has_any ? "}\n" : "{}\n");
    else if (!has_any)
        buffer_add(out, "No view has anything to show for this selection.\n");
}
