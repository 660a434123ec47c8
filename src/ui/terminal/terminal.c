/* Starts and ends curses, reads keys and the mouse, and shows a canvas. */
#include "terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <unistd.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/versions.h"
#include "gpuscope/io/file.h"
#include "gpuscope/ui/terminfo.h"

enum {
    ESCAPE_MILLISECONDS = 50,
    MOST_PAIRS = 256,
    KEY_MOUSE_REPORT = KEY_MAX + 1000,
    KEY_OLD_MOUSE_REPORT
};

#define MOUSE_ON "\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l"

struct Terminal {
    SCREEN *screen;
    FILE *input;
    bool is_ascii, has_mouse;
    int colours;
    short pairs[MOST_PAIRS][2];
    short pair_count;
    sigset_t usual_signals;
    struct termios modes;
};

static volatile sig_atomic_t wants_to_stop;

void add_curses_version(Buffer *out)
{
    buffer_printf(out, "%s\n", curses_version());
}

static void on_stop(int number)
{
    wants_to_stop = number;
}

static void send_raw(const char *text)
{
    file_write_all(STDOUT_FILENO, text, strlen(text));
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}

/* Padding such as $<2> is for curses to act on, and must not be sent. */
static void remember_reset(const Terminal *terminal)
{
    static const char *const names[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    AUTO(buffer_free) Buffer reset = {0};
    buffer_add(&reset, terminal->has_mouse ? MOUSE_OFF : "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Text sequence = text_before(text_of(capability(names[i])), "$<");
        buffer_add_bytes(&reset, sequence.bytes, sequence.length);
    }
    emergency_remember_terminal(fileno(terminal->input), &terminal->modes, reset.bytes);
}

static void take_screen(const Terminal *terminal)
{
    remember_reset(terminal);
    refresh();
    if (terminal->has_mouse)
        send_raw(MOUSE_ON);
}

static void leave_screen(const Terminal *terminal)
{
    if (terminal->has_mouse)
        send_raw(MOUSE_OFF);
    endwin();
    emergency_forget_terminal();
}

static SCREEN *start_curses(FILE *input, Messages *notes)
{
    static const char *const fallbacks[] = {"xterm-256color", "xterm", BUILT_IN_TERMINAL};
    const char *name = getenv("TERM");
    SCREEN *screen = name && *name ? newterm(name, stdout, input) : NULL;
    for (size_t i = 0; i < COUNT_OF(fallbacks) && !screen; i++) {
        if (i + 1 == COUNT_OF(fallbacks))
            terminfo_use_built_in();
        screen = newterm(fallbacks[i], stdout, input);
        if (screen)
            messages_add(
                notes,
                "this machine does not know the terminal \"%s\", so it is treated as an xterm",
                name ? name : "");
    }
    return screen;
}

/* Terminals send these whatever their description says, PuTTY and tmux among them. */
static void define_keys(void)
{
    static const struct {
        const char *sequence;
        int key;
    } keys[] = {{"\033[A", KEY_UP},
                {"\033[B", KEY_DOWN},
                {"\033[C", KEY_RIGHT},
                {"\033[D", KEY_LEFT},
                {"\033[H", KEY_HOME},
                {"\033[F", KEY_END},
                {"\033OH", KEY_HOME},
                {"\033OF", KEY_END},
                {"\033[1~", KEY_HOME},
                {"\033[4~", KEY_END},
                {"\033[7~", KEY_HOME},
                {"\033[8~", KEY_END},
                {"\033[3~", KEY_DC},
                {"\033[5~", KEY_PPAGE},
                {"\033[6~", KEY_NPAGE},
                {"\033[<", KEY_MOUSE_REPORT},
                {"\033[M", KEY_OLD_MOUSE_REPORT}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        define_key(keys[i].sequence, 0);
        define_key(keys[i].sequence, keys[i].key);
    }
}

static void configure(Terminal *terminal, bool has_colour)
{
    cbreak();
    noecho();
    nonl();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    curs_set(0);
    define_keys();
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    terminal->has_mouse &= *capability("kmous") != '\0';
    if (has_colour && has_colors() && start_color() == OK && use_default_colors() == OK)
        terminal->colours = terminfo_usable_colours(COLORS);
}

/* These two arrive only while waiting, so none can slip in between a look at the input and the
 * wait. */
static void hold_signals(Terminal *terminal)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    sigaddset(&held, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &held, &terminal->usual_signals);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = on_stop}, NULL);
}

Terminal *terminal_open(bool is_ascii, bool has_mouse, bool has_colour, Messages *notes,
                        Error *error)
{
    Terminal *terminal = memory_allocate(1, sizeof *terminal);
    *terminal = (Terminal){.input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re"),
                           .is_ascii = is_ascii,
                           .has_mouse = has_mouse};
    hold_signals(terminal);
    unsetenv("LINES"); /* exported, these would pin the size */
    unsetenv("COLUMNS");
    if (terminal->input && tcgetattr(fileno(terminal->input), &terminal->modes) == 0)
        terminal->screen = start_curses(terminal->input, notes);
    if (!terminal->screen || !*capability("cup")) {
        error_set(error,
                  "%s; use `gpuscope timeline` or `gpuscope summary`, or connect with `ssh -t`",
                  terminal->screen ? "this terminal cannot move its cursor"
                                   : "there is no terminal to read keys from");
        terminal->has_mouse = false;
        terminal_close(terminal);
        return NULL;
    }
    configure(terminal, has_colour);
    take_screen(terminal);
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    if (!terminal)
        return;
    if (terminal->screen) {
        leave_screen(terminal);
        delscreen(terminal->screen);
    }
    if (terminal->input && terminal->input != stdin)
        fclose(terminal->input);
    signal(SIGTSTP, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &terminal->usual_signals, NULL);
    memory_free(terminal);
}

void terminal_begin_frame(const Terminal *terminal, Canvas *canvas)
{
    canvas->has_colour = terminal->colours;
    canvas_reset(canvas, COLS, LINES);
}

static short pair_for(Terminal *terminal, Look look)
{
    if (look.foreground < 0 && look.background < 0)
        return 0;
    for (short pair = 1; pair <= terminal->pair_count; pair++)
        if (terminal->pairs[pair][0] == look.foreground &&
            terminal->pairs[pair][1] == look.background)
            return pair;
    if (terminal->pair_count + 1 >= MIN(COLOR_PAIRS, MOST_PAIRS))
        return 0;
    short pair = ++terminal->pair_count;
    terminal->pairs[pair][0] = look.foreground;
    terminal->pairs[pair][1] = look.background;
    init_pair(pair, look.foreground, look.background);
    return pair;
}

static void convert_cell(Terminal *terminal, const CanvasCell *cell, cchar_t *out)
{
    /* A blank shows no colour of its own, and changing to one costs bytes. */
    bool is_blank = cell->character == ' ' && !(cell->style.flags & ~STYLE_BOLD);
    Look look = style_look(is_blank ? PLAIN : cell->style, terminal->colours);
    attr_t attributes = (look.is_bold ? A_BOLD : 0) | (look.is_dim ? A_DIM : 0) |
                        (look.is_reversed ? A_REVERSE : 0) | (look.is_underlined ? A_UNDERLINE : 0);
    wchar_t text[] = {(wchar_t)cell->character, (wchar_t)cell->accent, 0};
    if (terminal->is_ascii) {
        text[0] = (unsigned char)character_as_ascii(cell->character ? cell->character : '?');
        text[1] = 0;
    }
    setcchar(out, text, attributes, pair_for(terminal, look), NULL);
}

void terminal_show(Terminal *terminal, const Canvas *canvas)
{
    cchar_t *line = memory_zeroed((size_t)canvas->width + 1, sizeof *line);
    for (int y = 0; y < canvas->height; y++) {
        int count = 0;
        for (const CanvasCell *cell = canvas->cells + (ptrdiff_t)y * canvas->width;
             cell < canvas->cells + (ptrdiff_t)(y + 1) * canvas->width; cell++)
            if (cell->character || terminal->is_ascii)
                convert_cell(terminal, cell, &line[count++]);
        mvadd_wchnstr(y, 0, line, count);
    }
    memory_free(line);
    refresh();
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
}

static void suspend(Terminal *terminal)
{
    wants_to_stop = 0;
    leave_screen(terminal);
    signal(SIGTSTP, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &terminal->usual_signals, NULL);
    raise(SIGTSTP);
    hold_signals(terminal);
    take_screen(terminal);
    terminal_repaint();
    ungetch(KEY_RESIZE);
}

bool terminal_wait(Terminal *terminal, int descriptor, int milliseconds)
{
    int input = fileno(terminal->input);
    struct pollfd watched[] = {{.fd = input, .events = POLLIN},
                               {.fd = descriptor, .events = POLLIN}};
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * MILLISECOND};
    ppoll(watched, COUNT_OF(watched), milliseconds < 0 ? NULL : &limit, &terminal->usual_signals);
    if (wants_to_stop)
        suspend(terminal);
    return !(watched[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

enum {
    BUTTON_MASK = 3,
    LEFT_BUTTON = 0,
    WHEEL_UP = 0,
    WHEEL_DOWN = 1,
    NO_BUTTON = 3,
    MOTION = 32,
    WHEEL = 64
};

/* From the button's code and the place, counted from 1. INPUT_RESIZE does nothing but redraw. */
static Keystroke mouse_stroke(const int numbers[3], bool is_release)
{
    Keystroke stroke = {INPUT_RESIZE, numbers[1] - 1, numbers[2] - 1};
    int button = numbers[0] & BUTTON_MASK;
    if ((numbers[0] & WHEEL) && (button == WHEEL_UP || button == WHEEL_DOWN))
        stroke.key = button == WHEEL_DOWN ? INPUT_WHEEL_DOWN : INPUT_WHEEL_UP;
    else if (is_release)
        stroke.key = INPUT_RELEASE;
    else if (button == LEFT_BUTTON)
        stroke.key = numbers[0] & MOTION ? INPUT_DRAG : INPUT_PRESS;
    return stroke;
}

/* The rest of ESC [ < button ; x ; y M, or m for a release. */
static Keystroke read_mouse(void)
{
    enum { LARGEST = 100000 };
    int numbers[3] = {0};
    int next = ERR;
    timeout(ESCAPE_MILLISECONDS * 4);
    for (size_t count = 0;
         count < COUNT_OF(numbers) && ((next = getch()) == ';' || (next >= '0' && next <= '9'));) {
        if (next == ';')
            count++;
        else
            numbers[count] = MIN(numbers[count] * 10 + next - '0', LARGEST);
    }
    nodelay(stdscr, TRUE);
    return next == 'M' || next == 'm' ? mouse_stroke(numbers, next == 'm')
                                      : (Keystroke){.key = INPUT_RESIZE};
}

/* The rest of ESC [ M: the same three numbers as a byte each, plus 32. They are no keys, so curses
 * must not read 127 as Backspace. */
static Keystroke read_old_mouse(void)
{
    int numbers[3];
    timeout(ESCAPE_MILLISECONDS * 4);
    keypad(stdscr, FALSE);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = getch() - ' ';
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    if (numbers[0] < 0 || numbers[1] < 1 || numbers[2] < 1)
        return (Keystroke){.key = INPUT_RESIZE};
    return mouse_stroke(numbers, (numbers[0] & (BUTTON_MASK | MOTION | WHEEL)) == NO_BUTTON);
}

Keystroke terminal_read(void)
{
    static const int keys[][2] = {{KEY_UP, INPUT_UP},
                                  {KEY_DOWN, INPUT_DOWN},
                                  {KEY_LEFT, INPUT_LEFT},
                                  {KEY_RIGHT, INPUT_RIGHT},
                                  {KEY_PPAGE, INPUT_PAGE_UP},
                                  {KEY_NPAGE, INPUT_PAGE_DOWN},
                                  {KEY_HOME, INPUT_HOME},
                                  {KEY_END, INPUT_END},
                                  {KEY_DC, INPUT_DELETE},
                                  {KEY_BTAB, INPUT_BACK_TAB},
                                  {KEY_BACKSPACE, INPUT_BACKSPACE},
                                  {KEY_ENTER, INPUT_ENTER}};
    wint_t character = 0;
    int type = get_wch(&character);
    int key = (int)character;
    if (type == ERR)
        return (Keystroke){.key = INPUT_NONE};
    if (type == OK && (key == '\n' || key == CONTROL('H')))
        key = key == '\n' ? INPUT_ENTER : INPUT_BACKSPACE;
    if (type == OK && key)
        return (Keystroke){.key = key};
    if (key == KEY_MOUSE_REPORT)
        return read_mouse();
    if (key == KEY_OLD_MOUSE_REPORT)
        return read_old_mouse();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == key)
            return (Keystroke){.key = keys[i][1]};
    return (Keystroke){.key = INPUT_RESIZE};
}
