/* A grid of styled cells. Everything is drawn on one, and then goes to curses or to standard
 * output. */
#ifndef GPUSCOPE_RENDER_CANVAS_H
#define GPUSCOPE_RENDER_CANVAS_H

#include "gpuscope/render/palette.h"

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
