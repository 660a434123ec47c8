/* The terminal: its screen, keys and clipboard. */
#ifndef GPUSCOPE_UI_TERMINAL_TERMINAL_H
#define GPUSCOPE_UI_TERMINAL_TERMINAL_H

#include "gpuscope/render/canvas.h"

/* The terminal: keys in, a canvas out. With terminfo.c, it alone knows curses. */

/* A character, or one of these. */
enum {
    INPUT_NONE = 0,
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 27,
    INPUT_BACKSPACE = 127,
    INPUT_UP = -1,
    INPUT_DOWN = -2,
    INPUT_LEFT = -3,
    INPUT_RIGHT = -4,
    INPUT_PAGE_UP = -5,
    INPUT_PAGE_DOWN = -6,
    INPUT_HOME = -7,
    INPUT_END = -8,
    INPUT_DELETE = -9,
    INPUT_BACK_TAB = -10,
    INPUT_RESIZE = -11,
    INPUT_PRESS = -12,
    INPUT_DRAG = -13,
    INPUT_RELEASE = -14,
    INPUT_WHEEL_UP = -15,
    INPUT_WHEEL_DOWN = -16,
};

#define CONTROL(letter) ((letter)&0x1F)

typedef struct {
    int key;
    int x, y; /* of the mouse */
} Keystroke;

static inline bool keystroke_is_mouse(Keystroke stroke)
{
    return stroke.key <= INPUT_PRESS;
}

/* How many lines a turn of the wheel scrolls down; 0 for anything else. */
static inline int keystroke_wheel_lines(Keystroke stroke)
{
    enum { WHEEL_LINES = 3 };
    return WHEEL_LINES * ((stroke.key == INPUT_WHEEL_DOWN) - (stroke.key == INPUT_WHEEL_UP));
}

typedef struct Terminal Terminal;

/* NULL if there is no usable terminal. Anything worth telling the user is added to `notes`. */
Terminal *terminal_open(bool is_ascii, bool has_mouse, bool has_colour, Messages *notes,
                        Error *error);
void terminal_close(Terminal *terminal);

/* Blanks the canvas at the terminal's present size. */
void terminal_begin_frame(const Terminal *terminal, Canvas *canvas);
/* Sends only what has changed. */
void terminal_show(Terminal *terminal, const Canvas *canvas);
void terminal_repaint(void);

/* Sleeps until there is input, `descriptor` (unless -1) is readable, or the time (unless -1) is up.
 * False once the terminal has gone away. */
bool terminal_wait(Terminal *terminal, int descriptor, int milliseconds);
/* INPUT_NONE when nothing is waiting. */
Keystroke terminal_read(void);

/* The clipboard of the user's own machine. */

/* Sends the text there, and returns a sentence on how far it got. */
const char *clipboard_copy(const char *text);

#endif
