/* Draws the table pane: its tabs, notes and rows. */
#include "gpuscope/sql/query.h"
#include "table.h"

/* Column widths and names are worked out for this many rows at a time, so they hold still. */
enum { ROWS_PER_LAYOUT = 500 };
enum { HEADING_LINES = 2, PROSE_LINES = 5, FEWEST_ROW_LINES = 3, SHORT_TABLE = 12 };

/* A table that can be shown whole is given the room; a long one scrolls where it is. */
int table_pane_height(const App *app, int available)
{
    (void)available;
    const Table *table = &table_of(app)->shown.table;
    if (table->order.count > SHORT_TABLE)
        return 0;
    return (int)(table->order.count + table->notes.count) + HEADING_LINES +
           (table->first_notable ? PROSE_LINES : 0);
}

static void add_state(Buffer *out, const App *app)
{
    const ShownTable *shown = &table_of(app)->shown;
    if (!grouping_is(shown->by, USUAL_GROUPING))
        buffer_printf(out, " · by %s", grouping_name(shown->by));
    if (worker_slow_job(&app->worker) == JOB_TABLE)
        buffer_printf(out, " · %.0f%%…", 100 * progress_fraction(&app->worker.task.progress));
    else if (shown->is_built)
        buffer_printf(out, " · %s", format_counted((int64_t)shown->table.root_count, "row").text);
}

/* As many tabs as fit, the current one always among them. */
static void draw_tabs(App *app, int y, int end)
{
    TablePane *pane = table_of(app);
    const View *current = pane->shown.view;
    Style current_style = app->focus == PANE_TABLE
                              ? HIGHLIGHTED
                              : (Style){HUE_PLAIN, 0, STYLE_BOLD | STYLE_UNDERLINE};
    int reserved = text_width(current->title) + (int)strlen(" 1   v all ");
    int x = 1;
    bool is_full = false;
    for (size_t i = 0; app_tab_view(app, i); i++) {
        const View *view = app_tab_view(app, i);
        ShortText label = format_text(" %zu %s ", i + 1, view->title);
        if (view == current)
            reserved = (int)strlen(" v all ");
        is_full |= view != current && x + text_width(label.text) + reserved > end;
        if (is_full && view != current)
            continue;
        int start = x;
        x = canvas_text(&app->canvas, x, y, end - x, label.text,
                        view == current ? current_style : FAINT);
        pane->tabs[i] = (Tab){start, x};
    }
    if (!app_view_key(app, current))
        x = canvas_printf(&app->canvas, x, y, end - x, current_style, " %s ", current->title);
    canvas_text(&app->canvas, x, y, end - x, " v all ", FAINT);
}

static void add_query_title(Buffer *title, const char *text, int room)
{
    enum { MARGINS = 10 };
    AUTO(buffer_free) Buffer line = {0};
    buffer_add(&line, "SQL: ");
    query_add_as_line(&line, text_of(text));
    text_add_fitted(title, line.bytes, MAX(room - MARGINS, MARGINS));
}

static void draw_heading(App *app, Box box, const char *coverage)
{
    TablePane *pane = table_of(app);
    const ShownTable *shown = &pane->shown;
    AUTO(buffer_free) Buffer note = {0};
    AUTO(buffer_free) Buffer title = {0};
    buffer_add(&note, coverage);
    add_state(&note, app);
    if (shown->view == &instances_view)
        buffer_add(&title, shown->instances_of.type == TARGET_EVENT ? "Launched" : "Instances");
    else if (shown->view == &sql_view)
        add_query_title(&title, pane->sql.bytes, box.width - text_width(note.bytes));
    draw_rule(&app->canvas, box, buffer_text(&title), note.bytes);
    memset(pane->tabs, 0, sizeof pane->tabs);
    if (!title.length)
        draw_tabs(app, box.y, box.width - text_width(note.bytes) - 3);
}

static const TableLayout *layout_for(App *app, size_t top, size_t count, int width)
{
    TablePane *pane = table_of(app);
    TableLayout *layout = &pane->layout;
    if (layout->table && pane->layout_width == width && top >= layout->first &&
        top + count <= layout->first + layout->count)
        return layout;
    size_t first = top / ROWS_PER_LAYOUT * ROWS_PER_LAYOUT;
    table_layout_free(layout);
    table_layout(layout, &pane->shown.table, first,
                 MIN(pane->shown.table.order.count - first, ROWS_PER_LAYOUT + count), MAX(width, 1),
                 0);
    pane->layout_width = width;
    return layout;
}

/* A sentence too long for its column is spelled out below the rows, with its remarks. */
static void draw_prose(App *app, Box *box)
{
    const Table *table = &table_of(app)->shown.table;
    int lines = MIN(PROSE_LINES, box->height - FEWEST_ROW_LINES);
    if (!table->first_notable || lines < 1)
        return;
    box->height -= lines;
    uint32_t row = shown_current_row(&table_of(app)->shown);
    Value sentence = table_cell(table, row, table_find_flagged(table, COLUMN_PROSE));
    int y = box->y + box->height;
    int end = y + lines;
    if (sentence.is_present)
        y += draw_wrapped(&app->canvas, (Box){box->x, y, box->width, lines}, sentence.text, BOLD);
    Text part;
    const char *remarks = table->rows.items[row].remarks;
    for (Text rest = remarks ? text_of(remarks) : (Text){0};
         y < end && text_split(&rest, "\n", &part);)
        canvas_printf(&app->canvas, box->x, y++, box->width, PLAIN, "%.*s", (int)part.length,
                      part.bytes);
}

/* Swatches and bars keep their colours. */
static void highlight_line(Canvas *canvas, int y)
{
    CanvasCell *line = canvas->cells + (ptrdiff_t)y * canvas->width;
    for (CanvasCell *cell = line; cell < line + canvas->width; cell++) {
        bool is_bar = cell->character >= L'█' && cell->character <= L'▏';
        if (cell->style.hue <= HUE_FAINT && !is_bar)
            cell->style = REVERSED;
    }
}

static void draw_rows(App *app, Box box)
{
    ShownTable *shown = &table_of(app)->shown;
    int least = MAX(FEWEST_ROW_LINES, MIN((int)shown->table.order.count + 1, box.height * 3 / 4));
    for (size_t i = 0; i < shown->table.notes.count && box.height > (i ? least : FEWEST_ROW_LINES);
         i++, box.y++, box.height--)
        canvas_text(&app->canvas, box.x, box.y, box.width, shown->table.notes.items[i],
                    (Style){HUE_ACCENT, 0, 0});
    scroll_reveal(&shown->scroll, shown->table.order.count, box.height - 1);
    draw_prose(app, &box);
    scroll_reveal(&shown->scroll, shown->table.order.count, box.height - 1);
    size_t count =
        MIN((size_t)MAX(box.height - 1, 0), shown->table.order.count - shown->scroll.top);
    const TableLayout *layout = layout_for(app, shown->scroll.top, count, box.width);
    table_of(app)->rows = (Box){0, box.y + 1, box.width, (int)count};
    table_draw_header(layout, &app->canvas, box.x, box.y);
    for (size_t i = 0; i < count; i++) {
        int y = box.y + 1 + (int)i;
        table_draw_row(layout, shown->scroll.top + i, &app->canvas, box.x, y);
        if (shown->scroll.top + i == shown->scroll.current && app->focus == PANE_TABLE &&
            app->overlay != PANE_HEAT)
            highlight_line(&app->canvas, y);
    }
}

void table_pane_draw(App *app, Box box, const char *coverage, const char *why_empty)
{
    TablePane *pane = table_of(app);
    Box body = {1, box.y + 1, box.width - 2, box.height - 1};
    draw_heading(app, box, coverage);
    pane->rows = (Box){0};
    if (app->loading)
        draw_wrapped(&app->canvas, body, "The tables follow when the whole trace is loaded.",
                     FAINT);
    if (!pane->shown.is_built || body.height < 1)
        return;
    if (pane->shown.table.order.count)
        draw_rows(app, body);
    else
        draw_wrapped(&app->canvas, body, why_empty, FAINT);
    JobId slow = worker_slow_job(&app->worker);
    if (slow == JOB_TABLE || slow == JOB_SUBSET)
        canvas_restyle(&app->canvas, (Box){0, body.y, box.width, body.height}, FAINT);
}
