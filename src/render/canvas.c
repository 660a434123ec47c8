/* Puts text into cells, and prints cells with escape sequences. */
#include "gpuscope/render/canvas.h"

#include <math.h>

void canvas_reset(Canvas *canvas, int width, int height)
{
    canvas->width = MAX(width, 0);
    canvas->height = MAX(height, 0);
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->cells = memory_resize(canvas->cells, count, sizeof *canvas->cells);
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (CanvasCell){' ', 0, PLAIN};
}

void canvas_free(Canvas *canvas)
{
    memory_free(canvas->cells);
    canvas->cells = NULL;
}

static CanvasCell *cell_at(const Canvas *canvas, int x, int y)
{
    return x < 0 || y < 0 || x >= canvas->width || y >= canvas->height
               ? NULL
               : &canvas->cells[y * canvas->width + x];
}

void canvas_put(Canvas *canvas, int x, int y, uint32_t character, Style style)
{
    CanvasCell *cell = cell_at(canvas, x, y);
    if (!cell)
        return;
    /* Half of a wide character cannot stay. */
    if (!cell->character && character && x > 0)
        cell[-1].character = ' ';
    if (x + 1 < canvas->width && !cell[1].character)
        cell[1].character = ' ';
    *cell = (CanvasCell){character, 0, style};
}

void canvas_fill(Canvas *canvas, Box box, uint32_t character, Style style)
{
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            canvas_put(canvas, x, y, character, style);
}

void canvas_restyle(Canvas *canvas, Box box, Style style)
{
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            if (cell_at(canvas, x, y))
                cell_at(canvas, x, y)->style = style;
}

int canvas_text(Canvas *canvas, int x, int y, int width, const char *text, Style style)
{
    width = MIN(width, canvas->width - x);
    if (width <= 0 || x < 0)
        return x;
    bool is_cut = text[text_prefix(text, width)];
    const char *end = text + text_prefix(text, width - is_cut);
    CanvasCell *last = NULL;
    while (text < end) {
        uint32_t character = utf8_next(&text);
        int cells = character_width(character);
        if (!cells && last)
            last->accent = character;
        if (!cells)
            continue;
        canvas_put(canvas, x, y, character < ' ' ? '?' : character, style);
        last = cell_at(canvas, x, y);
        if (cells == 2)
            canvas_put(canvas, x + 1, y, 0, style);
        x += cells;
    }
    if (is_cut)
        canvas_put(canvas, x++, y, L'…', style);
    return x;
}

int canvas_printf(Canvas *canvas, int x, int y, int width, Style style, const char *format, ...)
{
    AUTO(buffer_free) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    x = canvas_text(canvas, x, y, width, buffer_text(&text), style);
    return x;
}

int canvas_text_right(Canvas *canvas, int end, int y, const char *text, Style style)
{
    int start = MAX(end - text_width(text), 0);
    canvas_text(canvas, start, y, end - start, text, style);
    return start;
}

void canvas_bar(Canvas *canvas, Box box, double share, Style style)
{
    int eighths = share > 0 ? (int)MAX(lround(MIN(share, 1) * box.width * 8), 1) : 0;
    for (int x = box.x; eighths > 0; x++, eighths -= 8)
        canvas_put(canvas, x, box.y, L'█' + (uint32_t)(8 - MIN(eighths, 8)), style);
}

uint32_t canvas_block(const Canvas *canvas, double share, Style style)
{
    if (!canvas->has_colour && style.hue == HUE_COMM)
        return share < 0.5 ? '~' : '%';
    if (!canvas->has_colour && style.hue == HUE_MEMORY)
        return share < 0.5 ? '-' : '=';
    return L'▁' - 1 + (uint32_t)lround(CLAMP(share * 8, 1, 8));
}

static void add_colour(Buffer *out, short colour, int base)
{
    if (colour >= 16)
        buffer_printf(out, ";%d;5;%d", base + 8, colour);
    else if (colour >= 0)
        buffer_printf(out, ";%d", colour < 8 ? base + colour : base + 60 + colour - 8);
}

static void add_look(Buffer *out, Look look)
{
    buffer_printf(out, "\033[0%s%s%s%s", look.is_bold ? ";1" : "", look.is_dim ? ";2" : "",
                  look.is_underlined ? ";4" : "", look.is_reversed ? ";7" : "");
    add_colour(out, look.foreground, 30);
    add_colour(out, look.background, 40);
    buffer_add(out, "m");
}

static void print_row(const Canvas *canvas, const CanvasCell *row, Buffer *out, int colours,
                      bool is_ascii)
{
    int end = canvas->width;
    while (end > 0 && row[end - 1].character == ' ' && !(colours && row[end - 1].style.flags))
        end--;
    Style current = PLAIN;
    for (const CanvasCell *cell = row; cell < row + end; cell++) {
        if (colours && memcmp(&cell->style, &current, sizeof current) != 0)
            add_look(out, style_look(current = cell->style, colours));
        if (is_ascii)
            buffer_add_char(out, character_as_ascii(cell->character ? cell->character : '?'));
        else if (cell->character)
            utf8_add(out, cell->character);
        if (cell->accent && !is_ascii)
            utf8_add(out, cell->accent);
    }
    buffer_add(out, current.hue || current.flags ? "\033[0m\n" : "\n");
}

void canvas_print(const Canvas *canvas, Buffer *out, int colours, bool is_ascii)
{
    for (int y = 0; y < canvas->height; y++)
        print_row(canvas, canvas->cells + (ptrdiff_t)y * canvas->width, out, colours, is_ascii);
}
