/* Drives a program through a pseudo-terminal. */
#include "console.h"

#include <dirent.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpuscope/base/array.h"
#include "gpuscope/io/file.h"

#define PATIENCE (60 * SECOND)

void console_start(Console *console, int width, int height, const char *command)
{
    *console = (Console){
        .width = width, .height = height, .terminal = vterm_new(MAX(height, 2), MAX(width, 2))};
    vterm_set_utf8(console->terminal, 1);
    console->screen = vterm_obtain_screen(console->terminal);
    vterm_screen_enable_altscreen(console->screen, 1);
    vterm_screen_reset(console->screen, 1);
    console->pid = forkpty(
        &console->master, NULL, NULL,
        &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
    if (console->pid)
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

void console_close(Console *console)
{
    if (!console->has_ended) {
        kill(console->pid, SIGKILL);
        waitpid(console->pid, NULL, 0);
    }
    if (console->master >= 0)
        close(console->master);
    vterm_free(console->terminal);
    buffer_free(&console->output);
    buffer_free(&console->text);
}

size_t console_read(Console *console, int milliseconds)
{
    char bytes[1 << 14];
    size_t total = 0;
    struct pollfd readable = {.fd = console->master, .events = POLLIN};
    while (poll(&readable, 1, total ? 0 : milliseconds) > 0) {
        ssize_t count = read(console->master, bytes, sizeof bytes);
        if (count <= 0)
            break;
        buffer_add_bytes(&console->output, bytes, (size_t)count);
        vterm_input_write(console->terminal, bytes, (size_t)count);
        total += (size_t)count;
    }
    if (!console->has_ended)
        console->has_ended = waitpid(console->pid, &console->status, WNOHANG) > 0;
    return total;
}

static bool is_asleep(pid_t pid)
{
    char status[4096] = "";
    FILE *file = fopen(format_text("/proc/%d/status", (int)pid).text, "re");
    if (!file)
        return true;
    status[fread(status, 1, sizeof status - 1, file)] = '\0';
    fclose(file);
    return strstr(status, "Threads:\t1\n") && !strstr(status, "State:\tR") &&
           !strstr(status, "State:\tD");
}

void console_settle(Console *console)
{
    enum { FIRST_MILLISECONDS = 25, QUIET_LOOKS = 3 };
    int64_t deadline = monotonic_nanoseconds() + PATIENCE;
    console_read(console, FIRST_MILLISECONDS);
    for (int quiet = 0;
         quiet < QUIET_LOOKS && !console->has_ended && monotonic_nanoseconds() < deadline;)
        quiet = !console_read(console, 2) && is_asleep(console->pid) ? quiet + 1 : 0;
}

void console_send(Console *console, const char *bytes)
{
    file_write_all(console->master, bytes, strlen(bytes));
}

void console_keys(Console *console, const char *keys)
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
        file_write_all(console->master, bytes.bytes, bytes.length);
        if (text_is(word, "Esc"))
            poll(NULL, 0, 40); /* or the next key would be read as part of a sequence */
        if (word.length)
            console_settle(console);
    }
}

void console_resize(Console *console, int width, int height)
{
    console->width = width;
    console->height = height;
    vterm_set_size(console->terminal, MAX(height, 2), MAX(width, 2));
    ioctl(console->master, TIOCSWINSZ,
          &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
    console_settle(console);
}

VTermScreenCell console_cell(const Console *console, int x, int y)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(console->screen, (VTermPos){y, x}, &cell);
    return cell;
}

const char *console_text(Console *console)
{
    Buffer *text = &console->text;
    buffer_truncate(text, 0);
    for (int y = 0; y < console->height; y++) {
        for (int x = 0; x < console->width; x++) {
            VTermScreenCell cell = console_cell(console, x, y);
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

bool console_expect(Console *console, const char *text)
{
    int64_t deadline = monotonic_nanoseconds() + PATIENCE / 3;
    while (!strstr(console_text(console), text) && monotonic_nanoseconds() < deadline)
        if (!console_read(console, 10) && console->has_ended)
            break;
    return strstr(console_text(console), text);
}

bool console_await_end(Console *console)
{
    int64_t deadline = monotonic_nanoseconds() + PATIENCE;
    while (!console->has_ended && monotonic_nanoseconds() < deadline)
        if (!console_read(console, 10))
            poll(NULL, 0, 1);
    console_read(console, 0);
    return console->has_ended;
}
