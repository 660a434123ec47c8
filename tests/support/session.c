#include "session.h"

#include <dirent.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/file.h"

#define PATIENCE (60 * SECOND)

void session_start(Session *session, int width, int height, const char *command)
{
    *session = (Session){
        .width = width, .height = height, .terminal = vterm_new(MAX(height, 2), MAX(width, 2))};
    vterm_set_utf8(session->terminal, 1);
    session->screen = vterm_obtain_screen(session->terminal);
    vterm_screen_enable_altscreen(session->screen, 1);
    vterm_screen_reset(session->screen, 1);
    session->pid = forkpty(
        &session->master, NULL, NULL,
        &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
    if (session->pid)
        return;
    static const char *const unwanted[] = {"NO_COLOR",       "LC_CTYPE", "LC_ALL",
                                           "SSH_CONNECTION", "USER",     "GPUSCOPE_SCP_HOST"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        unsetenv(unwanted[i]);
    for (int number = 1; number < SIGSYS; number++)
        signal(number, SIG_DFL);
    setenv("TERM", "xterm-256color", 1);
    setenv("LANG", "C.UTF-8", 1);
    setenv("ESCDELAY", "5", 1);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

void session_close(Session *session)
{
    if (!session->has_ended) {
        kill(session->pid, SIGKILL);
        waitpid(session->pid, NULL, 0);
    }
    if (session->master >= 0)
        close(session->master);
    vterm_free(session->terminal);
    buffer_free(&session->output);
    buffer_free(&session->text);
}

size_t session_read(Session *session, int milliseconds)
{
    char bytes[1 << 14];
    size_t total = 0;
    struct pollfd readable = {.fd = session->master, .events = POLLIN};
    while (poll(&readable, 1, total ? 0 : milliseconds) > 0) {
        ssize_t count = read(session->master, bytes, sizeof bytes);
        if (count <= 0)
            break;
        buffer_add_bytes(&session->output, bytes, (size_t)count);
        vterm_input_write(session->terminal, bytes, (size_t)count);
        total += (size_t)count;
    }
    if (!session->has_ended)
        session->has_ended = waitpid(session->pid, &session->status, WNOHANG) > 0;
    return total;
}

static bool is_asleep(pid_t pid)
{
    char status[4096] = "";
    FILE *file = fopen(format_figure("/proc/%d/status", (int)pid).text, "re");
    if (!file)
        return true;
    status[fread(status, 1, sizeof status - 1, file)] = '\0';
    fclose(file);
    return strstr(status, "Threads:\t1\n") && !strstr(status, "State:\tR") &&
           !strstr(status, "State:\tD");
}

void session_settle(Session *session)
{
    enum { FIRST_MILLISECONDS = 25, QUIET_LOOKS = 3 };
    int64_t deadline = monotonic_nanoseconds() + PATIENCE;
    session_read(session, FIRST_MILLISECONDS);
    for (int quiet = 0;
         quiet < QUIET_LOOKS && !session->has_ended && monotonic_nanoseconds() < deadline;)
        quiet = !session_read(session, 2) && is_asleep(session->pid) ? quiet + 1 : 0;
}

void session_send(Session *session, const char *bytes)
{
    file_write_all(session->master, bytes, strlen(bytes));
}

void session_keys(Session *session, const char *keys)
{
    static const char *const names[][2] = {{"Enter", "\r"}, {"Esc", "\033"},  {"Tab", "\t"},
                                           {"Space", " "},  {"Up", "\033[A"}, {"Down", "\033[B"},
                                           {"^U", "\025"},  {"^C", "\003"},   {"^Z", "\032"}};
    Text word;
    for (Text rest = text_of(keys); text_split(&rest, " ", &word);) {
        Text bytes = word;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (text_is(word, names[i][0]))
                bytes = text_of(names[i][1]);
        file_write_all(session->master, bytes.bytes, bytes.length);
        if (text_is(word, "Esc"))
            poll(NULL, 0, 40); /* or the next key would be read as part of a sequence */
        if (word.length)
            session_settle(session);
    }
}

void session_resize(Session *session, int width, int height)
{
    session->width = width;
    session->height = height;
    vterm_set_size(session->terminal, MAX(height, 2), MAX(width, 2));
    ioctl(session->master, TIOCSWINSZ,
          &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
    session_settle(session);
}

VTermScreenCell session_cell(const Session *session, int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(session->screen, (VTermPos){y, x}, &cell);
    return cell;
}

const char *session_text(Session *session)
{
    Buffer *text = &session->text;
    buffer_truncate(text, 0);
    for (int y = 0; y < session->height; y++) {
        for (int x = 0; x < session->width; x++) {
            VTermScreenCell cell = session_cell(session, x, y);
            if (!cell.chars[0])
                buffer_add(text, " ");
            for (size_t i = 0;
                 i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i] && cell.chars[0] != UINT32_MAX; i++)
                utf8_add(text, cell.chars[i]);
        }
        while (text->length && text->bytes[text->length - 1] == ' ')
            buffer_truncate(text, text->length - 1);
        buffer_add(text, "\n");
    }
    return buffer_text(text);
}

bool session_expect(Session *session, const char *text)
{
    int64_t deadline = monotonic_nanoseconds() + PATIENCE / 3;
    while (!strstr(session_text(session), text) && monotonic_nanoseconds() < deadline)
        if (!session_read(session, 10) && session->has_ended)
            break;
    return strstr(session_text(session), text);
}

bool session_await_end(Session *session)
{
    int64_t deadline = monotonic_nanoseconds() + PATIENCE;
    while (!session->has_ended && monotonic_nanoseconds() < deadline)
        if (!session_read(session, 10))
            poll(NULL, 0, 1);
    session_read(session, 0);
    return session->has_ended;
}
