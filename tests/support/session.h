/* Runs a program on a pseudo-terminal and keeps its screen in libvterm. */
#ifndef GPUSCOPE_TESTS_SUPPORT_SESSION_H
#define GPUSCOPE_TESTS_SUPPORT_SESSION_H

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
} Session;

/* Runs a shell command with TERM=xterm-256color in a UTF-8 locale. It must `exec` what is to be
 * watched. */
void session_start(Session *session, int width, int height, const char *command);
/* Kills the program if it is still there. */
void session_close(Session *session);

/* Reads what has come, waiting that long for the first of it. Returns the bytes read. */
size_t session_read(Session *session, int milliseconds);
/* Waits until the program is asleep with no job running, or has ended. */
void session_settle(Session *session);
void session_send(Session *session, const char *bytes);
/* Words separated by spaces: a key's name (Enter, Esc, Tab, Space, Up, Down, ^U), or text to type.
 * Settles after each. */
void session_keys(Session *session, const char *keys);
void session_resize(Session *session, int width, int height);

/* The screen, a line a row, without spaces at the ends. Valid until the next call. */
const char *session_text(Session *session);
/* False if the text has not appeared after many seconds. */
bool session_expect(Session *session, const char *text);
bool session_await_end(Session *session);
VTermScreenCell session_cell(const Session *session, int x, int y);

#endif
