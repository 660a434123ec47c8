/* The list of all views, actions and named places, by the question that each answers. It narrows as
 * one types. */
#include "gpuscope/ui/key_help.h"
#include "panes.h"
#include "table/table.h"

enum { KEY_X = 17, TITLE_X = 21, QUESTION_X = 36 };

/* It has a view, or an action, or else is the named place with that index. */
typedef struct {
    Theme theme;
    const char *title, *words;
    ShortText key;
    const View *view;
    const char *action;
    size_t place;
    bool works;
} MenuItem;

typedef struct {
    Editor editor;
    ARRAY(MenuItem) items; /* those that match */
    Scroll scroll;
} MenuPane;

static MenuPane *state_of(const App *app)
{
    return app->states[PANE_MENU];
}

static void tear_down(App *app)
{
    editor_free(&state_of(app)->editor);
    ARRAY_FREE(state_of(app)->items);
}

/* 0 unless each typed word is somewhere in it; more for a word in its title, or at its start. */
static int score_of(const MenuItem *item, const char *typed)
{
    int score = 1;
    Text word;
    for (Text rest = text_of(typed); text_split(&rest, " ", &word);) {
        ShortText sought = format_text("%.*s", PRINTED(word));
        const char *in_title = strcasestr(item->title, sought.text);
        const char *question = item->view ? item->view->question : item->words;
        if (!in_title && !strcasestr(question, sought.text))
            return 0;
        score += word.length && in_title ? 2 + (in_title == item->title) : 0;
    }
    return 2 * score + item->works;
}

static void offer(MenuPane *pane, MenuItem item, int *best)
{
    int score = score_of(&item, editor_text(&pane->editor));
    if (!score)
        return;
    if (score > *best)
        pane->scroll.current = pane->items.count;
    *best = MAX(*best, score);
    ARRAY_PUSH(pane->items, item);
}

/* A view without data says what to record, in place of its question. */
static MenuItem item_of_view(const App *app, const ViewRow *row)
{
    bool has_data = view_row_has_data(row, app->contents);
    int key = app_view_key(app, row->view);
    return (MenuItem){row->theme,
                      row->view->title,
                      has_data ? row->view->question : row->view->advice,
                      key ? format_text("%c", key) : (ShortText){""},
                      row->view,
                      .works = has_data};
}

static void list_items(App *app)
{
    MenuPane *pane = state_of(app);
    int best = 0;
    pane->items.count = 0;
    pane->scroll = (Scroll){0};
    for (Theme theme = 0; theme < THEME_COUNT; theme++) {
        for (size_t i = 0; i < app->views->count && !app->lists_places; i++)
            if (app->views->rows[i].theme == theme)
                offer(pane, item_of_view(app, &app->views->rows[i]), &best);
        KeyHelp key;
        for (size_t i = 0; keymap_help(i, &key) && !app->lists_places; i++)
            if (key.title && key.theme == theme)
                offer(pane,
                      (MenuItem){theme, key.title, key.purpose,
                                 format_text("%.*s", (int)strcspn(key.keys, " "), key.keys),
                                 .action = key.name, .works = keymap_works(app, key.name)},
                      &best);
        for (size_t i = 0; i < app->places.count && theme == THEME_PLACE; i++)
            offer(pane,
                  (MenuItem){theme,
                             app->places.items[i].name,
                             app->places.items[i].words.text,
                             {"'"},
                             .place = i,
                             .works = true},
                  &best);
    }
}

static bool open_menu(App *app)
{
    MenuPane *pane = state_of(app);
    app_close(app);
    editor_set(&pane->editor, "");
    list_items(app);
    for (size_t place = 0; place < pane->items.count; place++)
        if (pane->items.items[place].view == table_view(app))
            pane->scroll.current = place;
    return true;
}

static void choose(App *app, MenuItem item)
{
    app_close(app);
    if (item.view)
        table_visit(app, item.view);
    else if (item.action)
        keymap_run(app, item.action);
    else
        places_go_to(app, item.place);
}

static void move(App *app, int64_t lines)
{
    scroll_move(&state_of(app)->scroll, lines, state_of(app)->items.count);
}

static void handle(App *app, int key)
{
    MenuPane *pane = state_of(app);
    int page = MAX(app->layout.overlay.height - 3, 1);
    if (key == INPUT_ESCAPE)
        app_close(app);
    else if (key == INPUT_ENTER && pane->items.count)
        choose(app, pane->items.items[pane->scroll.current]);
    else if (key == INPUT_DOWN || key == INPUT_TAB || key == CONTROL('N') || key == INPUT_PAGE_DOWN)
        move(app, key == INPUT_PAGE_DOWN ? page : 1);
    else if (key == INPUT_UP || key == INPUT_BACK_TAB || key == CONTROL('P') ||
             key == INPUT_PAGE_UP)
        move(app, key == INPUT_PAGE_UP ? -page : -1);
    else if (editor_handle(&pane->editor, key))
        list_items(app);
}

static int height(const App *app, int available)
{
    return MIN((int)MAX(state_of(app)->items.count, 1) + 2, available);
}

static void draw_item(App *app, size_t place, Box line)
{
    const MenuPane *pane = state_of(app);
    const MenuItem *item = &pane->items.items[place];
    Canvas *canvas = &app->canvas;
    if (place == pane->scroll.top || item[-1].theme != item->theme)
        canvas_text(canvas, 1, line.y, KEY_X - 2, theme_title(item->theme), ACCENT);
    canvas_text(canvas, KEY_X, line.y, TITLE_X - KEY_X, item->key.text,
                item->works ? ACCENT : FAINT);
    canvas_text(canvas, TITLE_X, line.y, QUESTION_X - TITLE_X - 1, item->title,
                item->works ? BOLD : FAINT);
    canvas_printf(canvas, QUESTION_X, line.y, line.width - QUESTION_X - 1,
                  item->works ? PLAIN : FAINT, "%s%s", item->works || !item->view ? "" : "Empty. ",
                  item->words);
    if (place == pane->scroll.current)
        canvas_restyle(canvas, (Box){KEY_X - 1, line.y, line.width - KEY_X + 1, 1}, REVERSED);
}

/* The line that is typed in is the last, and so stays where it is as the list shrinks. */
static void draw(App *app, Box box)
{
    MenuPane *pane = state_of(app);
    int lines = box.height - 2;
    scroll_reveal(&pane->scroll, pane->items.count, lines);
    ShortText place = format_text("%zu of %zu", pane->scroll.current + 1, pane->items.count);
    draw_rule(&app->canvas, box, app->lists_places ? "Named places" : "Views and actions",
              pane->items.count ? place.text : "");
    for (int line = 0; line < lines && pane->scroll.top + (size_t)line < pane->items.count; line++)
        draw_item(app, pane->scroll.top + (size_t)line, (Box){0, box.y + 1 + line, box.width, 1});
    if (!pane->items.count && lines > 0)
        canvas_text(&app->canvas, 1, box.y + 1, box.width - 2, "Nothing has these words.", FAINT);
    int y = box.y + box.height - 1;
    int x = canvas_text(&app->canvas, 1, y, box.width, "Find: ", ACCENT);
    editor_draw(&pane->editor, &app->canvas, (Box){x, y, box.width - x - 1, 1}, true, 0);
}

static void describe(const App *app, Buffer *name, Buffer *rest)
{
    const MenuPane *pane = state_of(app);
    (void)name;
    buffer_add(rest, pane->items.count ? pane->items.items[pane->scroll.current].words : "");
}

static const Hint *hints(const App *app)
{
    static const Hint all[] = {
        {"=type", "to narrow"}, {"=↑ ↓", "move"}, {"=Enter", "go"}, {"=Esc", "close"}, {0}};
    (void)app;
    return all;
}

const Pane menu_pane = {
    .state_size = sizeof(MenuPane),
    .tear_down = tear_down,
    .open = open_menu,
    .height = height,
    .draw = draw,
    .hints = hints,
    .describe = describe,
    .handle = handle,
    .move = move,
};
