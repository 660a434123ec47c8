/* The help pane: all keys, in two columns where there is room. */
#include "gpuscope/ui/key_help.h"
#include "panes.h"

enum { COLUMN_WIDTH = 40, KEYS_WIDTH = 10 };

/* A heading has no help. */
typedef struct {
    ShortText keys;
    const char *help;
} HelpLine;

typedef struct {
    ARRAY(HelpLine) lines;
    int top;
} HelpPane;

static HelpPane *state_of(const App *app)
{
    return app->states[PANE_HELP];
}

static void tear_down(App *app)
{
    ARRAY_FREE(state_of(app)->lines);
}

static void move(App *app, int64_t lines)
{
    HelpPane *pane = state_of(app);
    pane->top = (int)CLAMP(pane->top + lines, 0, (int64_t)pane->lines.count);
}

/* A line has the first key of each action that shares it. */
static void set_up(App *app)
{
    HelpPane *pane = state_of(app);
    const char *section = "";
    KeyHelp key;
    for (size_t i = 0; keymap_help(i, &key); i++) {
        if (strcmp(key.section, section) != 0)
            ARRAY_PUSH(pane->lines, (HelpLine){format_text("%s", key.section), NULL});
        section = key.section;
        if (key.help)
            ARRAY_PUSH(pane->lines, (HelpLine){.help = key.help});
        ShortText *keys = &ARRAY_LAST(pane->lines).keys;
        *keys = format_text("%s %.*s%s", keys->text, (int)strcspn(key.keys, " "), key.keys,
                            *key.keys == '1' ? "-9" : "");
    }
}

static bool open_at_top(App *app)
{
    state_of(app)->top = 0;
    return true;
}

/* The line that starts the second column, which is the heading nearest to the middle. */
static int column_break(const App *app)
{
    const HelpPane *pane = state_of(app);
    int count = (int)pane->lines.count;
    int best = count;
    for (int i = 0; i < count && app->canvas.width >= 2 * COLUMN_WIDTH; i++)
        if (!pane->lines.items[i].help && abs(2 * i - count) < abs(2 * best - count))
            best = i;
    return best;
}

static int column_height(const App *app)
{
    return MAX(column_break(app), (int)state_of(app)->lines.count - column_break(app));
}

static int height(const App *app, int available)
{
    return MIN(column_height(app) + 1, available);
}

static void draw(App *app, Box box)
{
    HelpPane *pane = state_of(app);
    int length = column_height(app);
    int second = column_break(app);
    int width = second < (int)pane->lines.count ? box.width / 2 : box.width;
    pane->top = MIN(pane->top, MAX(length - (box.height - 1), 0));
    draw_rule(&app->canvas, box, "Keys", length >= box.height ? "j k scroll" : "");
    for (int i = 0; i < (int)pane->lines.count; i++) {
        const HelpLine *line = &pane->lines.items[i];
        int x = 1 + (i >= second) * width;
        int y = box.y + 1 + (i >= second ? i - second : i) - pane->top;
        if (y <= box.y || !box_has_line(box, y))
            continue;
        canvas_text(&app->canvas, x, y, width, line->keys.text, line->help ? ACCENT : BOLD);
        if (line->help)
            canvas_text(&app->canvas, x + KEYS_WIDTH, y, width - KEYS_WIDTH - 1, line->help, PLAIN);
    }
}

static void describe(const App *app, Buffer *name, Buffer *rest)
{
    (void)name;
    buffer_add(rest, app->canvas.has_colour
                         ? "A block's height is how busy; its colour is the family, as in the bar."
                         : "▁▄█ compute, ~% communication, -= copies. Height is how busy.");
}

const Pane help_pane = {
    .context = IN_LIST,
    .state_size = sizeof(HelpPane),
    .set_up = set_up,
    .tear_down = tear_down,
    .open = open_at_top,
    .height = height,
    .draw = draw,
    .hints = text_lines_hints,
    .describe = describe,
    .move = move,
    .enter = app_close,
};
