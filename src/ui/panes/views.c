/* The pane that lists all views by the question that they answer, to choose one. */
#include "../pane.h"
#include "panes.h"
#include "table/table.h"

enum { NUMBERED_VIEWS = 9, KEY_X = 15, TITLE_X = 17, QUESTION_X = 32 };

static Scroll *scroll_of(const App *app)
{
    return app->states[PANE_VIEWS];
}

/* The list goes theme by theme. */
static const ViewRow *row_at(const App *app, size_t place)
{
    const ViewRow *rows = app->views->rows;
    for (Theme theme = 0; theme < THEME_COUNT; theme++)
        for (const ViewRow *row = rows; row < rows + app->views->count; row++)
            if (row->theme == theme && !place--)
                return row;
    return rows;
}

static bool open_on_present(App *app)
{
    for (size_t place = 0; place < app->views->count; place++)
        if (row_at(app, place)->view == table_view(app))
            scroll_of(app)->current = place;
    return true;
}

static void move(App *app, int64_t lines)
{
    scroll_move(scroll_of(app), lines, app->views->count);
}

static void enter(App *app)
{
    table_visit(app, row_at(app, scroll_of(app)->current)->view);
}

static int views_height(const App *app, int available)
{
    return MIN((int)app->views->count + 1, available);
}

/* A view without data says what to record, in place of its question. */
static const char *words_for(const App *app, const ViewRow *row)
{
    return view_row_has_data(row, app->contents) ? row->view->question : row->view->advice;
}

static void draw_row(App *app, size_t place, Box line)
{
    const ViewRow *row = row_at(app, place);
    size_t index = (size_t)(row - app->views->rows);
    bool has_data = view_row_has_data(row, app->contents);
    if (place == scroll_of(app)->top || row_at(app, place - 1)->theme != row->theme)
        canvas_text(&app->canvas, 1, line.y, KEY_X - 2, theme_title(row->theme), ACCENT);
    if (index < NUMBERED_VIEWS)
        canvas_put(&app->canvas, KEY_X, line.y, '1' + (uint32_t)index, has_data ? ACCENT : FAINT);
    canvas_text(&app->canvas, TITLE_X, line.y, line.width - TITLE_X - 1, row->view->title,
                has_data ? BOLD : FAINT);
    canvas_text(&app->canvas, QUESTION_X, line.y, line.width - QUESTION_X - 1, words_for(app, row),
                has_data ? PLAIN : FAINT);
    if (place == scroll_of(app)->current)
        canvas_restyle(&app->canvas, (Box){KEY_X - 1, line.y, line.width - KEY_X + 1, 1}, REVERSED);
}

static void draw_views(App *app, Box box)
{
    Scroll *scroll = scroll_of(app);
    draw_rule(&app->canvas, box, "Views", "");
    scroll_reveal(scroll, app->views->count, box.height - 1);
    for (int line = 1; line < box.height && scroll->top + (size_t)line <= app->views->count; line++)
        draw_row(app, scroll->top + (size_t)line - 1, (Box){0, box.y + line, box.width, 1});
}

static void describe(const App *app, Buffer *name, Buffer *rest)
{
    const ViewRow *row = row_at(app, scroll_of(app)->current);
    buffer_add(name, view_row_has_data(row, app->contents) ? "" : "No data.");
    buffer_add(rest, words_for(app, row));
}

static const Hint *views_hints(const App *app)
{
    static const Hint hints[] = {{"down up", "move"}, {"enter", "show"}, {"escape", "close"}, {0}};
    (void)app;
    return hints;
}

const Pane views_pane = {
    .context = IN_LIST,
    .state_size = sizeof(Scroll),
    .open = open_on_present,
    .height = views_height,
    .draw = draw_views,
    .hints = views_hints,
    .describe = describe,
    .move = move,
    .enter = enter,
};
