/* The help pane: the keys, and a legend of the colours. */
#include "../app.h"
#include "../pane.h"
#include "gpuscope/ui/key_help.h"
#include "panes.h"

enum { LEGEND_LINES = 2, FEWEST_LINES_FOR_LEGEND = 9 };

static TextLines *state_of(const App *app)
{
    return app->states[PANE_HELP];
}

static void tear_down(App *app)
{
    text_lines_clear(state_of(app));
}

static void move(App *app, int64_t lines)
{
    text_lines_scroll(state_of(app), lines);
}

/* Adds the first key of each action that shares a line, and returns the index after them. */
static size_t add_first_keys(Buffer *keys, size_t index)
{
    KeyHelp key;
    for (size_t first = index; keymap_help(index, &key) && (index == first || !key.help); index++) {
        buffer_separate(keys, " ");
        buffer_add_text(keys, text_before(text_of(key.keys), " "));
        buffer_add(keys, *key.keys == '1' ? "-9" : "");
    }
    return index;
}

static void set_up(App *app)
{
    Properties *lines = &state_of(app)->lines;
    const char *section = "";
    KeyHelp key;
    for (size_t i = 0; keymap_help(i, &key);) {
        if (strcmp(key.section, section) != 0)
            properties_add(lines, key.section, "%s", "");
        section = key.section;
        Buffer keys = {0};
        buffer_add(&keys, " ");
        i = add_first_keys(&keys, i);
        properties_add(lines, keys.bytes, "%s", key.help);
        buffer_free(&keys);
    }
}

static bool open_at_top(App *app)
{
    state_of(app)->top = 0;
    return true;
}

static int height(const App *app, int available)
{
    (void)app;
    return available;
}

static void draw_legend(Canvas *canvas, Box box)
{
    static const struct {
        Hue hue;
        const char *meaning;
    } hues[] = {{HUE_COMPUTE, "compute"},
                {HUE_COMM, "communication"},
                {HUE_MEMORY, "copies and fills"},
                {HUE_HOST, "host"},
                {HUE_OTHER, "other"}};
    int x = 1;
    for (size_t i = 0; i < COUNT_OF(hues); i++) {
        Style style = {(uint8_t)hues[i].hue, 0, 0};
        for (int step = 0; step < 3; step++)
            canvas_put(canvas, x++, box.y, canvas_block(canvas, 0.2 + 0.35 * step, style), style);
        x = canvas_text(canvas, x + 1, box.y, box.width - x - 1, hues[i].meaning, PLAIN) + 2;
    }
    canvas_text(canvas, 1, box.y + 1, box.width - 2,
                "A block's height shows how busy. Beside a GPU: busy %, then compute %.", FAINT);
}

static void draw(App *app, Box box)
{
    if (box.height >= FEWEST_LINES_FOR_LEGEND) {
        box.height -= LEGEND_LINES + 1;
        draw_rule(&app->canvas, (Box){0, box.y + box.height, box.width, 1}, "Legend", "");
        draw_legend(&app->canvas, (Box){0, box.y + box.height + 1, box.width, LEGEND_LINES});
    }
    text_lines_draw(state_of(app), &app->canvas, box,
                    &(TextLook){"Help", ACCENT, .has_headings = true});
}

const Pane help_pane = {
    .context = IN_LIST,
    .state_size = sizeof(TextLines),
    .set_up = set_up,
    .tear_down = tear_down,
    .open = open_at_top,
    .height = height,
    .draw = draw,
    .hints = text_lines_hints,
    .move = move,
    .enter = app_close,
};
