/* A grid of styled cells. Everything is drawn on one, and then goes to curses or to standard
 * output. */
#ifndef GPUSCOPE_VIEWS_CANVAS_H
#define GPUSCOPE_VIEWS_CANVAS_H

#include "gpuscope/query/catalog.h"

/* The three after HUE_WARNING are the classes of GPU work, in their order. */
typedef enum {
    HUE_PLAIN,
    HUE_FAINT,
    HUE_ACCENT,
    HUE_WARNING,
    HUE_COMPUTE,
    HUE_COMM,
    HUE_MEMORY,
    HUE_HOST,
    HUE_OTHER,
    HUE_COUNT
} Hue;

enum { SHADE_COUNT = 4 };

enum {
    STYLE_BOLD = 1,
    STYLE_REVERSE = 2,
    STYLE_FILLED = 4 /* dark text on the colour */,
    STYLE_UNDERLINE = 8
};

typedef struct {
    uint8_t hue, shade, flags;
} Style;

#define PLAIN ((Style){HUE_PLAIN, 0, 0})
#define BOLD ((Style){HUE_PLAIN, 0, STYLE_BOLD})
#define FAINT ((Style){HUE_FAINT, 0, 0})
#define ACCENT ((Style){HUE_ACCENT, 0, STYLE_BOLD})
#define WARNING ((Style){HUE_WARNING, 0, STYLE_BOLD})
#define REVERSED ((Style){HUE_PLAIN, 0, STYLE_REVERSE})
#define HIGHLIGHTED ((Style){HUE_PLAIN, 0, STYLE_REVERSE | STYLE_BOLD})

static inline Style class_style(WorkClass work_class)
{
    return (Style){(uint8_t)(HUE_COMPUTE + work_class), 0, 0};
}

/* Hue gives the class and shade the name, alike in every pane and every run. */
Style event_style(const Catalog *catalog, EventId event);

/* A style on a terminal with 256, 16, 8 or 0 colours. Colour -1 is the terminal's own. */
typedef struct {
    short foreground, background;
    bool is_bold, is_dim, is_reversed, is_underlined;
} Look;

Look style_look(Style style, int colours);

typedef struct {
    uint32_t character; /* 0 in the second cell of a wide one */
    uint32_t accent;    /* a combining character, or 0 */
    Style style;
} CanvasCell;

typedef struct {
    int x, y, width, height;
} Box;

/* Drawing outside it is ignored. */
typedef struct {
    int width, height;
    CanvasCell *cells;
    bool has_colour; /* without, classes differ by their characters */
} Canvas;

/* Blanks the canvas, at this size. A zeroed Canvas may be given. */
void canvas_reset(Canvas *canvas, int width, int height);
void canvas_free(Canvas *canvas);

void canvas_put(Canvas *canvas, int x, int y, uint32_t character, Style style);
void canvas_fill(Canvas *canvas, Box box, uint32_t character, Style style);
void canvas_restyle(Canvas *canvas, Box box, Style style);
/* These draw within `width` cells, ending in an ellipsis if need be, and return the x after the
 * text. */
int canvas_text(Canvas *canvas, int x, int y, int width, const char *text, Style style);
int canvas_printf(Canvas *canvas, int x, int y, int width, Style style, const char *format, ...)
    PRINTF_LIKE(6);
/* The text ends just before `end`. Returns where it starts. */
int canvas_text_right(Canvas *canvas, int end, int y, const char *text, Style style);
/* A bar that fills `share` of the width, to an eighth of a cell. */
void canvas_bar(Canvas *canvas, Box box, double share, Style style);

/* A block as high as `share` of the cell, and never blank. Without colour it also shows the hue. */
uint32_t canvas_block(const Canvas *canvas, double share, Style style);

/* Appends the rows as text, with ANSI styles if the canvas has colour. */
void canvas_print(const Canvas *canvas, Buffer *out, int colours, bool is_ascii);

#endif
