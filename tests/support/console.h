/* Runs a program on a pseudo-terminal and keeps its screen in libvterm. */
#ifndef GPUSCOPE_TESTS_SUPPORT_CONSOLE_H
#define GPUSCOPE_TESTS_SUPPORT_CONSOLE_H

#include <sys/types.h>
#include <vterm.h>

#include "gpuscope/base/buffer.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/base/units.h"

typedef struct {
    pid_t pid;
    int master;
    VTerm *terminal;
    VTermScreen *screen;
    int width, height;
    Buffer output; /* every byte the program has sent */
    Buffer text;
    int status; /* as from waitpid(), once it has ended */
    bool has_ended;
} Console;

/* Runs a shell command with TERM=xterm-256color in a UTF-8 locale. It must `exec` what is to be
 * watched. */
void console_start(Console *console, int width, int height, const char *command);
/* Kills the program if it is still there. */
void console_close(Console *console);

/* Reads what has come, waiting that long for the first of it. Returns the bytes read. */
size_t console_read(Console *console, int milliseconds);
/* Waits until the program is asleep with no job running, or has ended. */
void console_settle(Console *console);
void console_send(Console *console, const char *bytes);
/* Words separated by spaces: a key's name (Enter, Esc, Tab, Space, Up, Down, ^U), or text to type.
 * Settles after each. */
void console_keys(Console *console, const char *keys);
void console_resize(Console *console, int width, int height);

/* The screen, a line a row, without spaces at the ends. Valid until the next call. */
const char *console_text(Console *console);
/* False if the text has not appeared after many seconds. */
bool console_expect(Console *console, const char *text);
bool console_await_end(Console *console);
VTermScreenCell console_cell(const Console *console, int x, int y);

#endif
