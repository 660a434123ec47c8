/* Drives the real program through a pseudo-terminal.
 *
 * A file in tests/screens is a size, a command and keys, a line each, and then the screen they must
 * give. `make screens` writes the screens anew; look at the difference before keeping it. */
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "../support/session.h"
#include "../support/support.h"

#define expect_shown(session, text)                                                                \
    do {                                                                                           \
        if (!session_expect(session, text))                                                        \
            fail_msg("\"%s\" is not on the screen:\n%s", text, session_text(session));             \
    } while (0)

static void start(Session *session, int width, int height, const char *command)
{
    session_start(session, width, height, command);
    expect_shown(session, " · ");
    session_settle(session);
}

static void expect_clean_exit(Session *session)
{
    session_keys(session, "Esc Esc");
    session_send(session, "qqqq");
    assert_true(session_await_end(session));
    if (session->status)
        fail_msg("status %d:\n%s", session->status, session_text(session));
    session_close(session);
}

static void check_script(const char *path)
{
    char *script = memory_copy_text(read_file(path));
    char *expected = script;
    const char *size = strsep(&expected, "\n");
    const char *command = strsep(&expected, "\n");
    const char *keys = strsep(&expected, "\n");
    Session session;
    session_start(&session, (int)strtol(size, NULL, 10),
                  (int)strtol(strchr(size, 'x') + 1, NULL, 10), command);
    expect_shown(&session, "help");
    session_settle(&session);
    session_keys(&session, keys);
    if (getenv("UPDATE_SCREENS")) {
        Buffer text = {0};
        buffer_printf(&text, "%s\n%s\n%s\n%s", size, command, keys, session_text(&session));
        write_file(path, text.bytes);
        buffer_free(&text);
    } else if (!*expected || !session_expect(&session, expected)) {
        fail_msg("%s differs:\n%s", path, session_text(&session));
    }
    expect_clean_exit(&session);
    free(script);
}

TEST(saved_screens)
{
    generate(&nsys_writer, "run.sqlite", &USUAL_RUN);
    generate(&nsys_writer, "before.sqlite", &(Run){.gpus = 2, .steps = 4});
    generate(&pytorch_writer, "ranks", &USUAL_RUN);
    generate(&pytorch_writer, "many", &(Run){.gpus = 64, .steps = 1});
    write_json("wide.json",
               "[{'ph': 'X', 'cat': 'kernel', 'name': '行列の積', 'ts': 1, 'dur': 9, 'pid': 0, "
               "'tid': 7}, {'ph': 'X', 'cat': 'kernel', 'name': 'de\\u0301ja\\u0300\\u001b[2J', "
               "'ts': 10, 'dur': 5, 'pid': 0, 'tid': 7},,]");
    write_json("empty.json", "{'traceEvents': []}");
    Buffer pattern = {0};
    buffer_printf(&pattern, "%s/tests/screens/*.txt", getenv("SOURCE"));
    glob_t scripts;
    assert_int_equal(glob(pattern.bytes, 0, NULL, &scripts), 0);
    for (size_t i = 0; i < scripts.gl_pathc; i++)
        check_script(scripts.gl_pathv[i]);
    globfree(&scripts);
    buffer_free(&pattern);
}

/* The colour of the swatch before a name in the table; -1 for the terminal's own. */
static int swatch_colour(Session *session, const char *name)
{
    const char *text = session_text(session);
    const char *found = strstr(strstr(text, "Name\n"), name);
    const char *line = found;
    int y = 0;
    while (line[-1] != '\n')
        line--;
    for (const char *at = text; at < line; at++)
        y += *at == '\n';
    VTermScreenCell cell = session_cell(session, text_width(line) - text_width(found) - 2, y);
    return VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? -1 : cell.fg.indexed.idx;
}

TEST(classes_are_told_apart_on_every_terminal)
{
    static const struct {
        const char *setting;
        int most;
    } terminals[] = {
        {"TERM=xterm-256color", 255}, {"TERM=xterm-16color", 15}, {"TERM=xterm", 7},
        {"TERM=vt100", -1},           {"NO_COLOR=1", -1},         {"TERM=xterm-unheard-of", 255}};
    for (size_t i = 0; i < COUNT_OF(terminals); i++) {
        Session session;
        start(&session, 120, 40,
              format_figure("%s exec gpuscope run.sqlite", terminals[i].setting).text);
        expect_shown(&session, "flash_fwd_kernel");
        int comm = swatch_colour(&session, "ncclDev");
        int compute = swatch_colour(&session, "flash_fwd_kernel");
        assert_true(comm <= terminals[i].most && compute <= terminals[i].most);
        if (terminals[i].most < 0)
            expect_shown(&session, "% ncclDev");
        else
            assert_true(comm >= 0 && compute >= 0 && comm != compute);
        expect_clean_exit(&session);
    }
    Session session;
    session_start(&session, 80, 24, "TERM=dumb exec gpuscope run.sqlite");
    expect_shown(&session, "cannot move its cursor");
    session_close(&session);
}

TEST(every_pane_survives_every_size)
{
    static const char *const panes[] = {"", "Enter", "&", "x", "?", "v", "2", "t"};
    static const int sizes[][2] = {{1, 1},  {2, 2},  {3, 30},  {200, 1},  {9, 3},
                                   {17, 5}, {30, 9}, {61, 14}, {300, 90}, {80, 24}};
    Session session;
    start(&session, 80, 24, "COLUMNS=40 exec gpuscope ranks");
    for (size_t pane = 0; pane < COUNT_OF(panes); pane++) {
        session_keys(&session, ".");
        session_keys(&session, panes[pane]);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            session_resize(&session, sizes[i][0], sizes[i][1]);
        expect_shown(&session, "? help\n");
        session_keys(&session, "Esc");
    }
    expect_clean_exit(&session);
}

TEST(random_keys_do_no_harm)
{
    static const char keys[] =
        "wwwssadhjjjklHLJKgGf0,,..(){}[[]]tnNmMM&@xu\t\t123456789v<>Ibe\r\r\r\r\r  zy!?/c\025";
    static const char *const files[] = {"ranks", "run.sqlite", "empty.json", "wide.json"};
    uint64_t random = getenv("SEED") ? strtoull(getenv("SEED"), NULL, 10) : 5;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Session session;
        start(&session, 100, 30,
              format_figure("mkdir -p keys; cd keys; exec gpuscope ../%s", files[i]).text);
        for (int burst = 0; burst < (i < 2 ? 130 : 40) && !session.has_ended; burst++) {
            for (int count = 0; count < 9; count++)
                session_send(
                    &session,
                    format_figure("%c", keys[random_below(&random, sizeof keys - 1)]).text);
            int button = (const int[]){0, 32, 64, 65}[random_below(&random, 4)];
            session_send(&session,
                         format_figure("\033[<%d;%d;%d%c", button, (int)random_below(&random, 110),
                                       (int)random_below(&random, 33), burst % 5 ? 'M' : 'm')
                             .text);
            session_keys(&session, "Esc");
        }
        assert_false(session.has_ended);
        expect_clean_exit(&session);
    }
}

TEST(the_mouse_marks_and_chooses)
{
    Session session;
    start(&session, 100, 30, "exec gpuscope run.sqlite");
    session_send(&session, "\033[<0;30;6M\033[<32;50;6M\033[<0;50;6m");
    expect_shown(&session, " marked ");
    expect_clean_exit(&session);
    start(&session, 100, 30, "exec gpuscope run.sqlite --no-mouse");
    assert_null(strstr(session.output.bytes, "[?1002h"));
    expect_clean_exit(&session);
}

TEST(the_terminal_is_restored_however_it_ends)
{
    static const int signals[] = {0, SIGINT, SIGTERM, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        Session session;
        start(&session, 80, 24, "ulimit -c 0; exec gpuscope run.sqlite");
        size_t before = session.output.length;
        if (signals[i])
            kill(session.pid, signals[i]);
        else
            session_send(&session, "q");
        assert_true(session_await_end(&session));
        struct termios modes;
        assert_true(tcgetattr(session.master, &modes) == 0 && (modes.c_lflag & ECHO) &&
                    (modes.c_lflag & ICANON));
        assert_contains(session.output.bytes + before, "\033[?1049l");
        assert_contains(session.output.bytes + before, "\033[?1002l");
        session_close(&session);
    }
}

TEST(a_dropped_connection_ends_the_process)
{
    Session session;
    start(&session, 80, 24, "trap '' HUP; exec gpuscope run.sqlite");
    close(session.master);
    session.master = -1;
    assert_true(session_await_end(&session));
    session_close(&session);
}

TEST(stopping_and_resuming_repaints)
{
    Session session;
    start(&session, 80, 24,
          "set -m; cat run.sqlite | gpuscope -; echo suspended; read -r line; fg");
    session_keys(&session, "^Z");
    expect_shown(&session, "suspended");
    assert_null(strstr(session_text(&session), "stream 7"));
    session_keys(&session, "Enter");
    expect_shown(&session, "stream 7");
    expect_clean_exit(&session);
}

static size_t average_bytes(Session *session, const char *keys)
{
    size_t before = session->output.length;
    session_keys(session, keys);
    return (session->output.length - before) / (strlen(keys) / 2 + 1);
}

TEST(little_is_sent_and_nothing_while_idle)
{
    Session session;
    start(&session, 120, 40, "exec gpuscope ranks");
    assert_int_equal(session_read(&session, 400), 0);
    assert_true(average_bytes(&session, "l l l j l l j h h k") < 1000);
    assert_true(average_bytes(&session, "w w d w a w d w d w s s a s s") < 8000);
    size_t before = session.output.length;
    for (int i = 0; i < 5; i++)
        session_send(&session, "wswswswswswswswswswswswswswswswswswswsws");
    session_settle(&session);
    assert_true(session.output.length - before < 20 * (size_t)8000); /* 200 keys, in a few frames */
    expect_clean_exit(&session);
}

TEST(a_marked_range_is_written_and_its_command_repeats_it)
{
    Session session;
    start(&session, 160, 40, "exec gpuscope run.sqlite");
    session_keys(&session, "Tab Enter Enter [ m L m x ^U cut.sqlite Enter");
    expect_shown(&session, "wrote cut.sqlite");
    Text command =
        text_before(text_after(text_of(session_text(&session)), "\ngpuscope slice"), "\n");
    output_of("mv cut.sqlite first && gpuscope slice %.*s && cmp first cut.sqlite",
              (int)command.length, command.bytes);
    session_keys(&session, "y Esc x Enter");
    assert_contains(session.output.bytes, "\033]52;c;c2Nw"); /* "scp" */
    expect_shown(&session, "Replace it?");
    session_keys(&session, "n Esc e Enter");
    assert_contains(read_file("kernel.csv"), "name,count,total_ns");
    expect_clean_exit(&session);
}

RUN_TESTS(T(saved_screens), T(classes_are_told_apart_on_every_terminal),
          T(every_pane_survives_every_size), T(random_keys_do_no_harm),
          T(the_mouse_marks_and_chooses), T(the_terminal_is_restored_however_it_ends),
          T(a_dropped_connection_ends_the_process), T(stopping_and_resuming_repaints),
          T(little_is_sent_and_nothing_while_idle),
          T(a_marked_range_is_written_and_its_command_repeats_it))
