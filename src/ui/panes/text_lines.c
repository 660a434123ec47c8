/* Wraps and draws named lines. */
#include "panes.h"

enum { WIDEST_NAME = 26, NAME_PARTS = 5, GAP = 2, TITLE_PARTS = 4, FARTHEST_TOP = INT32_MAX / 4 };

typedef struct {
    const TextLines *text;
    const TextLook *look;
    Canvas *canvas; /* NULL to only count the lines */
    Box box;
    int name_width;
} Drawing;

void text_lines_clear(TextLines *text)
{
    properties_free(&text->lines);
    text->top = 0;
}

void text_lines_scroll(TextLines *text, int64_t by)
{
    text->top = (int)CLAMP(text->top + by, 0, FARTHEST_TOP);
}

static bool shows(const Drawing *drawing, int y)
{
    return drawing->canvas && box_has_line(drawing->box, y);
}

/* Draws from `y`, which may be above the box, and returns the y after the line. */
static int draw_line(const Drawing *drawing, size_t index, int y)
{
    const Property *line = &drawing->text->lines.items[index];
    const TextLook *look = drawing->look;
    Box box = drawing->box;
    bool is_heading = look->has_headings && !*line->value && *line->name;
    if (shows(drawing, y))
        canvas_text(drawing->canvas, box.x, y, is_heading ? box.width : drawing->name_width,
                    line->name, is_heading ? BOLD : look->name_style);
    int x = box.x + drawing->name_width + GAP;
    int width = box.x + box.width - x;
    bool is_title = index == 0 && look->leads_with_name;
    int last_y =
        is_title && look->shortens_name ? y + MAX(box.height / TITLE_PARTS, 1) - 1 : INT32_MAX;
    const char *rest = line->value;
    do {
        size_t length = y == last_y ? strlen(rest) : text_wrap(rest, width);
        if (shows(drawing, y))
            canvas_printf(drawing->canvas, x, y, width, is_title ? BOLD : PLAIN, "%.*s",
                          (int)length, rest);
        rest += length + (rest[length] == ' ');
        y++;
    } while (*rest);
    return y;
}

static int name_width_of(const Properties *lines, int width)
{
    int widest = 0;
    for (size_t i = 0; i < lines->count; i++)
        if (*lines->items[i].value)
            widest = MAX(widest, text_width(lines->items[i].name));
    return MIN(widest, MIN(WIDEST_NAME, width / NAME_PARTS + GAP));
}

void text_lines_draw(TextLines *text, Canvas *canvas, Box box, const TextLook *look)
{
    Box body = {1, box.y + 1, box.width - 2, box.height - 1};
    Drawing drawing = {text, look, NULL, body, name_width_of(&text->lines, body.width)};
    int total = 0;
    for (size_t i = 0; i < text->lines.count; i++)
        total = draw_line(&drawing, i, total);
    text->top = MIN(text->top, MAX(total - body.height, 0));
    ShortText place = format_text("%d-%d of %d", text->top + 1, text->top + body.height, total);
    draw_rule(canvas, box, look->title, total > body.height ? place.text : "");
    drawing.canvas = canvas;
    int y = body.y - text->top;
    for (size_t i = 0; i < text->lines.count && y < body.y + body.height; i++)
        y = draw_line(&drawing, i, y);
}

const Hint *text_lines_hints(const App *app)
{
    static const Hint hints[] = {
        {"down up", "scroll"}, {"page-down page-up", "page"}, {"escape", "close"}, {0}};
    (void)app;
    return hints;
}
