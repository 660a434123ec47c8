/* A text field that edits like a shell line and keeps a history. A zeroed one is empty. */
#ifndef GPUSCOPE_UI_EDITOR_H
#define GPUSCOPE_UI_EDITOR_H

#include "terminal.h"

typedef struct {
    Buffer text;
    size_t caret; /* in bytes */
    Messages history;
    size_t steps_back; /* into the history; 0 for the line being typed */
    Buffer draft;      /* that line, while an older one is shown */
} Editor;

void editor_set(Editor *editor, const char *text);
void editor_remember(Editor *editor);
void editor_free(Editor *editor);

static inline const char *editor_text(const Editor *editor)
{
    return buffer_text(&editor->text);
}

/* Returns whether the text changed. */
bool editor_handle(Editor *editor, int key);
/* Scrolls so that the caret shows. `error_column`, from 1, is marked unless it is 0. */
void editor_draw(const Editor *editor, Canvas *canvas, Box box, bool has_focus, int error_column);

#endif
