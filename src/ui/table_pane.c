#include "app.h"

/* Column widths and names are worked out for this many rows at a time, so they hold still. */
enum { ROWS_PER_LAYOUT = 500, NUMBERED_TABS = 9, PROSE_LINES = 2 };

static void add_coverage(Buffer *out, const App *app)
{
    const Sheet *sheet = &app->sheet;
    Range shown = viewport_range(app->position.viewport);
    Range covered = range_intersection(sheet->range, app->trace->extent);
    if (sheet->compares)
        buffer_add(out, "whole runs");
    else if (trace_is_untimed(app->trace) || sheet->instances_of.type == TARGET_EVENT)
        buffer_add(out, "all");
    else if (range_is_all(sheet->range))
        buffer_add(out, "in the step");
    else if (memcmp(&sheet->range, &app->position.mark, sizeof(Range)) == 0)
        buffer_add(out, "marked");
    else if (memcmp(&sheet->range, &shown, sizeof(Range)) == 0)
        buffer_add(out, "in view");
    else
        buffer_printf(out, "%s to %s",
                      format_instant(covered.start, range_length(covered) / 10).text,
                      format_instant(covered.end, range_length(covered) / 10).text);
    if (sheet->by)
        buffer_printf(out, " · by %s", grouping_name(sheet->by));
    if (worker_is_slow(app) && app->worker.running == JOB_TABLE)
        buffer_printf(out, " · %.0f%%…", 100 * progress_fraction(&app->worker.task.progress));
    else if (sheet->is_built)
        buffer_printf(out, " · %s", format_counted((int64_t)sheet->table.root_count, "row").text);
}

static ShortText tab_label(size_t index, const View *view)
{
    return index < NUMBERED_TABS ? format_text(" %zu %s ", index + 1, view->title)
                                 : format_text(" %s ", view->title);
}

/* As many tabs as fit, the current one always among them. */
static void draw_tabs(App *app, int y, int end)
{
    bool is_untimed = trace_is_untimed(app->trace);
    Style current_style = app->focus == &table_pane
                              ? HIGHLIGHTED
                              : (Style){HUE_PLAIN, 0, STYLE_BOLD | STYLE_UNDERLINE};
    int reserved = text_width(app->sheet.view->title) + (int)strlen(" 1   v more ");
    int x = 1;
    bool is_full = false;
    for (size_t i = 0; view_at(i, is_untimed); i++) {
        const View *view = view_at(i, is_untimed);
        ShortText label = tab_label(i, view);
        bool is_current = view == app->sheet.view;
        if (is_current)
            reserved = (int)strlen(" v more ");
        is_full |=
            !is_current && (i >= NUMBERED_TABS || x + text_width(label.text) + reserved > end);
        if (is_full && !is_current)
            continue;
        app->tabs[i].start = x;
        app->tabs[i].end = x = canvas_text(&app->canvas, x, y, end - x, label.text,
                                           is_current ? current_style : FAINT);
    }
    if (is_full)
        canvas_text(&app->canvas, x, y, end - x, " v more ", FAINT);
}

static void draw_heading(App *app, Box box)
{
    const Sheet *sheet = &app->sheet;
    Buffer coverage = {0};
    Buffer title = {0};
    add_coverage(&coverage, app);
    if (sheet->compares)
        buffer_printf(&title, "%s, against the other run", sheet->view->title);
    else if (sheet->view == &instances_view)
        buffer_add(&title, sheet->instances_of.type == TARGET_EVENT ? "Launched" : "Instances");
    draw_rule(&app->canvas, box, buffer_text(&title), coverage.bytes);
    memset(app->tabs, 0, sizeof app->tabs);
    if (!title.length)
        draw_tabs(app, box.y, box.width - text_width(coverage.bytes) - 3);
    buffer_free(&title);
    buffer_free(&coverage);
}

static void draw_empty(App *app, Box box)
{
    const Sheet *sheet = &app->sheet;
    Range everything =
        range_is_empty(app->trace->work_extent) ? app->trace->extent : app->trace->work_extent;
    Buffer text = {0};
    if (*app->position.filter)
        buffer_add(&text, "Nothing here matches the filter; & edits it. ");
    else if (sheet->range.start > everything.start || sheet->range.end < everything.end)
        buffer_add(&text, "Nothing in this range; 0 shows the whole trace. ");
    else
        buffer_add(&text, app->trace->gpus.count || trace_is_untimed(app->trace)
                              ? "Nothing to show. "
                              : "There is no GPU work in this trace. ");
    if (!*app->position.filter)
        buffer_add(&text, sheet->view->advice);
    draw_wrapped(&app->canvas, box, text.bytes, FAINT);
    buffer_free(&text);
}

static const TableLayout *layout_for(App *app, size_t top, size_t count, int width)
{
    TableLayout *layout = &app->table_layout;
    if (layout->table && app->table_width == width && top >= layout->first &&
        top + count <= layout->first + layout->count)
        return layout;
    size_t first = top / ROWS_PER_LAYOUT * ROWS_PER_LAYOUT;
    table_layout_free(layout);
    table_layout(layout, &app->sheet.table, first,
                 MIN(app->sheet.table.order.count - first, ROWS_PER_LAYOUT + count), MAX(width, 1),
                 0);
    app->table_width = width;
    return layout;
}

/* A sentence too long for its column is spelled out below the rows. */
static void draw_prose(App *app, Box *box)
{
    const Table *table = &app->sheet.table;
    const TableRow *row = sheet_current_row(app);
    if (!row || !table->first_notable || box->height < PROSE_LINES + 3)
        return;
    box->height -= PROSE_LINES;
    Cell sentence = table_cells(table, (size_t)(row - table->rows.items))[table->column_count - 1];
    if (sentence.is_present)
        draw_wrapped(&app->canvas, (Box){box->x, box->y + box->height, box->width, PROSE_LINES},
                     sentence.text, BOLD);
}

static void draw_rows(App *app, Box box)
{
    Sheet *sheet = &app->sheet;
    for (size_t i = 0; i < sheet->table.notes.count && box.height > 3; i++, box.y++, box.height--)
        canvas_text(&app->canvas, box.x, box.y, box.width, sheet->table.notes.items[i],
                    (Style){HUE_ACCENT, 0, 0});
    scroll_reveal(&sheet->scroll, sheet->table.order.count, box.height - 1);
    draw_prose(app, &box);
    scroll_reveal(&sheet->scroll, sheet->table.order.count, box.height - 1);
    size_t count =
        MIN((size_t)MAX(box.height - 1, 0), sheet->table.order.count - sheet->scroll.top);
    const TableLayout *layout = layout_for(app, sheet->scroll.top, count, box.width);
    app->table_rows = (Box){0, box.y + 1, box.width, (int)count};
    table_draw_header(layout, &app->canvas, box.x, box.y);
    for (size_t i = 0; i < count; i++) {
        int y = box.y + 1 + (int)i;
        table_draw_row(layout, sheet->scroll.top + i, &app->canvas, box.x, y);
        if (sheet->scroll.top + i != sheet->scroll.current || app->focus != &table_pane)
            continue;
        for (CanvasCell *cell = app->canvas.cells + (ptrdiff_t)y * app->canvas.width;
             cell < app->canvas.cells + (ptrdiff_t)(y + 1) * app->canvas.width; cell++)
            if (cell->style.hue <= HUE_FAINT &&
                !(cell->character >= L'█' && cell->character <= L'▏'))
                cell->style = REVERSED;
    }
}

static void draw(App *app, Box box)
{
    Box body = {1, box.y + 1, box.width - 2, box.height - 1};
    draw_heading(app, box);
    app->table_rows = (Box){0};
    if (!app->sheet.is_built || body.height < 1)
        return;
    if (app->sheet.table.order.count)
        draw_rows(app, body);
    else
        draw_empty(app, body);
    if (worker_is_slow(app) &&
        (app->worker.running == JOB_TABLE || app->worker.running == JOB_SUBSET))
        canvas_restyle(&app->canvas, (Box){0, body.y, box.width, body.height}, FAINT);
}

static const Hint *hints(const App *app)
{
    static const Hint instances[] = {{"enter", "go there"},
                                     {"down up", "move"},
                                     {"sort-previous sort-next", "sort"},
                                     {"reverse", "reverse"},
                                     {"switch-pane", "timeline"},
                                     {"save", "save"},
                                     {"escape", "back"},
                                     {0}};
    static const Hint report[] = {{"enter", "details"},    {"down up", "move"},
                                  {"fold", "fold"},        {"sort-previous sort-next", "sort"},
                                  {"list-views", "views"}, {"save", "save"},
                                  {"quit", "quit"},        {0}};
    static const Hint usual[] = {{"enter", "open"},
                                 {"sort-previous sort-next", "sort"},
                                 {"group", "group"},
                                 {"list-views", "views"},
                                 {"maximize", "enlarge"},
                                 {"compare", "compare"},
                                 {"filter-name", "only this"},
                                 {"fold", "expand"},
                                 {"reverse", "reverse"},
                                 {"filter", "filter"},
                                 {"save", "save"},
                                 {"copy", "copy"},
                                 {"quit", "quit"},
                                 {"switch-pane", "timeline"},
                                 {0}};
    if (trace_is_untimed(app->trace))
        return report;
    return app->sheet.view == &instances_view ? instances : usual;
}

const Pane table_pane = {.context = IN_TABLE, .draw = draw, .hints = hints};
