/* The pane of the warnings that loading gave. */
#include "panes.h"

enum { LINES_FOR_A_WARNING = 3 };

static TextLines *state_of(const App *app)
{
    return app->states[PANE_WARNINGS];
}

static void tear_down(App *app)
{
    text_lines_clear(state_of(app));
}

static void move(App *app, int64_t lines)
{
    text_lines_scroll(state_of(app), lines);
}

static void set_up(App *app)
{
    for (size_t i = 0; i < app->warnings.count; i++)
        properties_add(&state_of(app)->lines, "·", "%s", app->warnings.items[i]);
}

static bool open_if_any(App *app)
{
    state_of(app)->top = 0;
    if (!app->warnings.count)
        app_say(app, "There were no warnings.");
    return app->warnings.count;
}

static int height(const App *app, int available)
{
    return (int)MIN(LINES_FOR_A_WARNING * app->warnings.count + 2, (size_t)MAX(available, 0));
}

static void draw(App *app, Box box)
{
    text_lines_draw(state_of(app), &app->canvas, box, &(TextLook){"Warnings", .name_style = FAINT});
}

const Pane warnings_pane = {
    .context = IN_LIST,
    .state_size = sizeof(TextLines),
    .set_up = set_up,
    .tear_down = tear_down,
    .open = open_if_any,
    .height = height,
    .draw = draw,
    .hints = text_lines_hints,
    .move = move,
    .enter = app_close,
};
