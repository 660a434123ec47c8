/* The panes that are a list of named lines: details, help and warnings; and the list of views. */
#include "app.h"

enum { WIDEST_NAME = 26, MOST_NAME_LINES = 4 };

/* Draws from `y`, which may be above the box, and returns the y after the line. */
static int draw_line(App *app, const Property *line, Box box, int name_width, int y)
{
    bool is_heading = !*line->value && *line->name && app->overlay == &help_pane;
    Style name_style = app->overlay == &help_pane ? ACCENT : FAINT;
    if (y >= box.y && y < box.y + box.height)
        canvas_text(&app->canvas, box.x, y, is_heading ? box.width : name_width, line->name,
                    is_heading ? BOLD : name_style);
    int x = box.x + name_width + 2;
    const char *text = line->value;
    bool is_title = line == app->lines.items && app->overlay == &details_pane;
    int first_y = y;
    do {
        bool is_last =
            is_title && !app->is_zoomed && y - first_y + 1 == MAX(box.height / MOST_NAME_LINES, 1);
        size_t length = is_last ? strlen(text) : text_wrap(text, box.x + box.width - x);
        if (y >= box.y && y < box.y + box.height)
            canvas_printf(&app->canvas, x, y, box.x + box.width - x, is_title ? BOLD : PLAIN,
                          "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
        y++;
    } while (*text);
    return y;
}

static int name_width_of(const App *app, int width)
{
    int widest = 0;
    for (size_t i = 0; i < app->lines.count; i++)
        if (*app->lines.items[i].value)
            widest = MAX(widest, text_width(app->lines.items[i].name));
    return MIN(widest, MIN(WIDEST_NAME, width / 5 + 2));
}

static void draw_lines(App *app, Box box, const char *title)
{
    Box body = {1, box.y + 1, box.width - 2, box.height - 1};
    int name_width = name_width_of(app, body.width);
    int total = 0;
    for (size_t i = 0; i < app->lines.count; i++)
        total = draw_line(app, &app->lines.items[i],
                          (Box){body.x, INT32_MIN / 2, body.width, body.height}, name_width, total);
    int top = (int)MIN(app->line_scroll.top, (size_t)MAX(total - body.height, 0));
    app->line_scroll.top = (size_t)top;
    draw_rule(&app->canvas, box, title,
              total > body.height
                  ? format_text("%d-%d of %d", top + 1, top + body.height, total).text
                  : "");
    for (int i = 0, y = body.y - top; i < (int)app->lines.count && y < body.y + body.height; i++)
        y = draw_line(app, &app->lines.items[i], body, name_width, y);
}

void text_scroll(App *app, int64_t by)
{
    app->line_scroll.top =
        (size_t)CLAMP(saturating_add((int64_t)app->line_scroll.top, by), 0, INT32_MAX / 4);
}

static int whole_height(const App *app, int available)
{
    (void)app;
    return available;
}

static const Hint *reading_hints(const App *app)
{
    static const Hint reading[] = {
        {"down up", "scroll"}, {"page-down page-up", "page"}, {"escape", "close"}, {0}};
    static const Hint details[] = {
        {"launcher", "launcher"}, {"launched", "launched"}, {"previous-event next-event", "event"},
        {"down up", "scroll"},    {"maximize", "enlarge"},  {"copy", "copy name"},
        {"fit", "fit"},           {"escape", "close"},      {0}};
    return app->overlay == &details_pane && !trace_is_untimed(app->trace) ? details : reading;
}

void details_refresh(App *app)
{
    const TableRow *row = sheet_current_row(app);
    properties_free(&app->lines);
    app->line_scroll = (Scroll){0};
    if (trace_is_untimed(app->trace))
        details_of_entry(&app->lines, app->trace, row->target.event);
    else
        details_of_event(&app->lines, &app->recording, app->catalog, app->position.event);
}

void details_open(App *app)
{
    if (!trace_is_untimed(app->trace))
        app->position.event = app_event(app);
    app_open(app, &details_pane);
    app->is_zoomed = false;
    details_refresh(app);
}

static int details_height(const App *app, int available)
{
    return app->is_zoomed ? available : MAX(available / 2, MIN(available - 7, 14));
}

static void draw_details(App *app, Box box)
{
    draw_lines(app, box, "Details");
}

const Pane details_pane = {
    .context = IN_TEXT, .height = details_height, .draw = draw_details, .hints = reading_hints};

static void add_heading(App *app, const char *heading)
{
    if (app->lines.count)
        properties_add(&app->lines, "", "%s", "");
    properties_add(&app->lines, heading, "%s", "");
}

void help_open(App *app, int unused)
{
    (void)unused;
    KeyHelp key;
    FilterHelp term;
    properties_free(&app->lines);
    const char *section = "";
    for (size_t i = 0; browser_key_help(i, &key); i++) {
        if (strcmp(key.section, section) != 0)
            add_heading(app, section = key.section);
        properties_add(&app->lines, key.keys, "%s", key.help);
    }
    add_heading(app, "Filter and search: terms separated by spaces must all hold");
    for (size_t i = 0; filter_help(i, &term); i++)
        properties_add(&app->lines, term.example, "%s", term.meaning);
    app_open(app, &help_pane);
}

static int draw_legend(Canvas *canvas, Box box)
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
    return 2;
}

static void draw_help(App *app, Box box)
{
    int legend = box.height > 8
                     ? draw_legend(&app->canvas, (Box){0, box.y + box.height - 2, box.width, 2}) + 1
                     : 0;
    box.height -= legend;
    if (legend)
        draw_rule(&app->canvas, (Box){0, box.y + box.height, box.width, 1}, "Legend", "");
    draw_lines(app, box, "Help");
}

const Pane help_pane = {
    .context = IN_LIST, .height = whole_height, .draw = draw_help, .hints = reading_hints};

void warnings_open(App *app, int unused)
{
    (void)unused;
    properties_free(&app->lines);
    for (size_t i = 0; i < app->warnings.count; i++)
        properties_add(&app->lines, "·", "%s", app->warnings.items[i]);
    if (app->warnings.count)
        app_open(app, &warnings_pane);
    else
        app_say(app, "There were no warnings.");
}

static int warnings_height(const App *app, int available)
{
    return (int)MIN(3 * app->lines.count + 2, (size_t)MAX(available, 0));
}

static void draw_warnings(App *app, Box box)
{
    draw_lines(app, box, "Warnings");
}

const Pane warnings_pane = {
    .context = IN_LIST, .height = warnings_height, .draw = draw_warnings, .hints = reading_hints};

size_t app_view_count(const App *app)
{
    size_t count = 0;
    while (view_at(count, trace_is_untimed(app->trace)))
        count++;
    return count;
}

static int views_height(const App *app, int available)
{
    return MIN((int)app_view_count(app) + 1, available);
}

static void draw_views(App *app, Box box)
{
    Scroll *scroll = &app->view_scroll;
    draw_rule(&app->canvas, box, "Views", "");
    scroll_reveal(scroll, app_view_count(app), box.height - 1);
    for (size_t i = scroll->top; i < app_view_count(app) && (int)(i - scroll->top) < box.height - 1;
         i++) {
        const View *view = view_at(i, trace_is_untimed(app->trace));
        int y = box.y + 1 + (int)(i - scroll->top);
        if (i < 9)
            canvas_put(&app->canvas, 1, y, '1' + (uint32_t)i, ACCENT);
        canvas_text(&app->canvas, 3, y, box.width - 4, view->title, BOLD);
        canvas_text(&app->canvas, 16, y, box.width - 17, view->question, PLAIN);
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
    .context = IN_LIST, .height = views_height, .draw = draw_views, .hints = views_hints};
