/* The pane that lists all views, to choose one. */
#include "../app.h"
#include "../scroll.h"
#include "../widgets.h"
#include "panes.h"
#include "table_contents.h"

enum { NUMBERED_VIEWS = 9, TITLE_X = 3, QUESTION_X = 16 };

static Scroll *scroll_of(const App *app)
{
    return app->states[PANE_VIEWS];
}

static bool open_on_present(App *app)
{
    for (size_t i = 0; i < app->views->count; i++)
        if (views_at(app->views, i) == table_view(app))
            scroll_of(app)->current = i;
    return true;
}

static void move(App *app, int64_t lines)
{
    scroll_move(scroll_of(app), lines, app->views->count);
}

static void enter(App *app)
{
    table_choose_tab(app, (int)scroll_of(app)->current);
}

static int views_height(const App *app, int available)
{
    return MIN((int)app->views->count + 1, available);
}

static void draw_views(App *app, Box box)
{
    Scroll *scroll = scroll_of(app);
    draw_rule(&app->canvas, box, "Views", "");
    scroll_reveal(scroll, app->views->count, box.height - 1);
    for (size_t i = scroll->top; i < app->views->count && (int)(i - scroll->top) < box.height - 1;
         i++) {
        const View *view = views_at(app->views, i);
        int y = box.y + 1 + (int)(i - scroll->top);
        if (i < NUMBERED_VIEWS)
            canvas_put(&app->canvas, 1, y, '1' + (uint32_t)i, ACCENT);
        canvas_text(&app->canvas, TITLE_X, y, box.width - TITLE_X - 1, view->title, BOLD);
        canvas_text(&app->canvas, QUESTION_X, y, box.width - QUESTION_X - 1, view->question, PLAIN);
        if (i == scroll->current)
            canvas_restyle(&app->canvas, (Box){0, y, box.width, 1}, REVERSED);
    }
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
    .move = move,
    .enter = enter,
};
