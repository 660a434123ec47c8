/* A scrolling list of named lines, as the details, help and warnings are. */
#ifndef GPUSCOPE_UI_PANES_TEXT_LINES_H
#define GPUSCOPE_UI_PANES_TEXT_LINES_H

#include "../pane.h"
#include "gpuscope/base/properties.h"

typedef struct {
    Properties lines;
    int top; /* the first line of the screen that is shown, after wrapping */
} TextLines;

typedef struct {
    const char *title;
    Style name_style;
    bool has_headings;    /* a name without a value is one */
    bool leads_with_name; /* the first value is bold */
    bool shortens_name;   /* and takes only a part of the box */
} TextLook;

/* Empties it and scrolls to the top. */
void text_lines_clear(TextLines *text);
void text_lines_scroll(TextLines *text, int64_t by);
void text_lines_draw(TextLines *text, Canvas *canvas, Box box, const TextLook *look);
const Hint *text_lines_hints(const App *app);

#endif
