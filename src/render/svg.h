/* The few shapes that pictures are made of. Lengths are in pixels, and texts are escaped here. */
#ifndef GPUSCOPE_RENDER_SVG_H
#define GPUSCOPE_RENDER_SVG_H

#include "gpuscope/render/palette.h"

enum { SVG_LINE = 18, SVG_CHARACTER = 7 }; /* the height of a line, and the width of a character */

/* Where a box lies on a line. */
typedef struct {
    double x, width;
    int line;
} SvgBox;

void svg_begin(Buffer *out, int width, int lines, const char *title);
void svg_end(Buffer *out);
/* `tip` shows under the pointer. Either text may be empty. */
void svg_add_box(Buffer *out, SvgBox box, Style style, const char *label, const char *tip);
/* A box that fills only `share` of its line's height, from below. */
void svg_add_column(Buffer *out, SvgBox box, Style style, double share);
void svg_add_text(Buffer *out, double x, int line, const char *text, Style style);
/* A thin upright line through these lines. */
void svg_add_rule(Buffer *out, double x, int first_line, int lines);
/* How many characters fit in a box. */
int svg_room(SvgBox box);

#endif
