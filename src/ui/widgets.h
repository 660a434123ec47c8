/* Small things that several panes draw. */
#ifndef GPUSCOPE_UI_WIDGETS_H
#define GPUSCOPE_UI_WIDGETS_H

#include "gpuscope/base/parallel.h"
#include "gpuscope/render/canvas.h"

/* Wraps text within the box, and returns the lines it took. */
int draw_wrapped(Canvas *canvas, Box box, const char *text, Style style);
/* A rule with a title, and a note at its right end. */
void draw_rule(Canvas *canvas, Box box, const char *title, const char *note);
void draw_progress(Canvas *canvas, Box box, const Progress *progress, const char *advice);

static inline bool box_has_line(Box box, int y)
{
    return y >= box.y && y < box.y + box.height;
}

#endif
