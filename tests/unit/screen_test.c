/* Drives the real program through a pseudo-terminal.
 *
 * A file in tests/screens is a size, a command and keys, a line each, and then the screen they must
 * give. `make screens` writes the screens anew; look at the difference before keeping it. */
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "../support/console.h"
#include "../support/spans.h"
#include "../support/support.h"

#define expect_shown(console, text)                                                                \
    do {                                                                                           \
        if (!console_expect(console, text))                                                        \
            fail_msg("\"%s\" is not on the screen:\n%s", text, console_text(console));             \
    } while (0)

static void write_traces(void)
{
    generate(&nsys_writer, "run.sqlite", &USUAL_RUN);
    generate(&pytorch_writer, "ranks", &USUAL_RUN);
    write_json("wide.json",
               "[{'ph': 'X', 'cat': 'kernel', 'name': '行列の積', 'ts': 1, 'dur': 9, 'pid': 0, "
               "'tid': 7}, {'ph': 'X', 'cat': 'kernel', 'name': 'de\\u0301ja\\u0300\\u001b[2J', "
               "'ts': 10, 'dur': 5, 'pid': 0, 'tid': 7},,]");
    output_of("cp \"$SOURCE/tests/demo/resnet.json.xz\" \"$DATA/h200/gpt-stacks-step2.json.gz\" .");
    write_json("empty.json", "{'traceEvents': []}");
}

static void start(Console *console, int width, int height, const char *command)
{
    console_start(console, width, height, command);
    expect_shown(console, " · ");
    console_settle(console);
}

static void expect_clean_exit(Console *console)
{
    console_keys(console, "Esc Esc");
    console_send(console, "qqqqqq");
    assert_true(console_await_end(console));
    if (console->status)
        fail_msg("status %d:\n%s", console->status, console_text(console));
    console_close(console);
}

static void check_script(const char *path)
{
    char *script = memory_copy_text(read_file(path));
    char *expected = script;
    const char *size = strsep(&expected, "\n");
    const char *command = strsep(&expected, "\n");
    const char *keys = strsep(&expected, "\n");
    Console console;
    console_start(&console, (int)strtol(size, NULL, 10),
                  (int)strtol(strchr(size, 'x') + 1, NULL, 10), command);
    expect_shown(&console, "help");
    console_settle(&console);
    console_keys(&console, keys);
    if (getenv("UPDATE_SCREENS")) {
        Buffer text = {0};
        buffer_printf(&text, "%s\n%s\n%s\n%s", size, command, keys, console_text(&console));
        write_file(path, text.bytes);
        buffer_free(&text);
    } else if (!*expected || !console_expect(&console, expected)) {
        fail_msg("%s differs:\n%s", path, console_text(&console));
    }
    expect_clean_exit(&console);
    free(script);
}

TEST(saved_screens)
{
    write_traces();
    generate(&nsys_writer, "before.sqlite", &(Run){.gpus = 2, .steps = 4});
    generate(&pytorch_writer, "many", &(Run){.gpus = 64, .steps = 1});
    generate_job("job", &(LargeJob){32, 5, 21, 3 * MILLISECOND});
    output_of("gpuscope digest job -o digests");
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
static int swatch_colour(Console *console, const char *name)
{
    const char *text = console_text(console);
    const char *found = strstr(strstr(text, "  Name "), name);
    const char *line = found;
    int y = 0;
    while (line[-1] != '\n')
        line--;
    for (const char *at = text; at < line; at++)
        y += *at == '\n';
    VTermScreenCell cell = console_cell(console, text_width(line) - text_width(found) - 2, y);
    return VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) ? -1 : cell.fg.indexed.idx;
}

TEST(classes_are_told_apart_on_every_terminal)
{
    write_traces();
    static const struct {
        const char *setting;
        int most;
    } terminals[] = {
        {"TERM=xterm-256color", 255}, {"TERM=xterm-16color", 15}, {"TERM=xterm", 7},
        {"TERM=vt100", -1},           {"NO_COLOR=1", -1},         {"TERM=xterm-unheard-of", 255}};
    for (size_t i = 0; i < COUNT_OF(terminals); i++) {
        Console console;
        start(&console, 120, 40,
              format_text("%s exec gpuscope run.sqlite", terminals[i].setting).text);
        expect_shown(&console, "ampere_fp16_s1");
        int comm = swatch_colour(&console, "ncclDev");
        int compute = swatch_colour(&console, "ampere_fp16_s1");
        if (MAX(comm, compute) > terminals[i].most)
            fail_msg("%s has the colours %d and %d", terminals[i].setting, comm, compute);
        if (terminals[i].most < 0)
            expect_shown(&console, "% ncclDev");
        else
            assert_true(comm >= 0 && compute >= 0 && comm != compute);
        expect_clean_exit(&console);
    }
    Console console;
    console_start(&console, 80, 24, "TERM=dumb exec gpuscope run.sqlite");
    expect_shown(&console, "cannot move its cursor");
    console_close(&console);
}

TEST(every_pane_survives_every_size)
{
    write_traces();
    static const char *const panes[] = {"", "Enter", "&", "x", "?", "v", "2", "t", "F", "R"};
    static const int sizes[][2] = {{1, 1},  {2, 2},  {3, 30},  {200, 1},  {9, 3},
                                   {17, 5}, {30, 9}, {61, 14}, {300, 90}, {80, 24}};
    Console console;
    start(&console, 80, 24, "COLUMNS=40 exec gpuscope ranks");
    for (size_t pane = 0; pane < COUNT_OF(panes); pane++) {
        console_keys(&console, ".");
        console_keys(&console, panes[pane]);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            console_resize(&console, sizes[i][0], sizes[i][1]);
        expect_shown(&console, "? help\n");
        console_keys(&console, "Esc");
    }
    expect_clean_exit(&console);
}

TEST(random_keys_do_no_harm)
{
    write_traces();
    output_of("SLURMD_NODENAME=far gpuscope digest --local ranks -o digests");
    static const char keys[] =
        "wwwssadhjjjklHLJKgGf0,,..(){}[[]]tnNmMM&@xu\t\t123456789v<>IbFRRe\r\r\r\r\r  zy!?/c\025";
    static const char *const files[] = {"ranks", "run.sqlite", "digests", "empty.json",
                                        "wide.json"};
    uint64_t random = getenv("SEED") ? strtoull(getenv("SEED"), NULL, 10) : 5;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Console console;
        start(&console, 100, 30,
              format_text("mkdir -p keys; cd keys; exec gpuscope ../%s", files[i]).text);
        for (int burst = 0; burst < (i < 3 ? 130 : 40) && !console.has_ended; burst++) {
            for (int count = 0; count < 9; count++)
                console_send(&console,
                             format_text("%c", keys[random_below(&random, sizeof keys - 1)]).text);
            int button = (const int[]){0, 32, 64, 65}[random_below(&random, 4)];
            console_send(&console,
                         format_text("\033[<%d;%d;%d%c", button, (int)random_below(&random, 110),
                                     (int)random_below(&random, 33), burst % 5 ? 'M' : 'm')
                             .text);
            console_keys(&console, "Esc");
        }
        assert_false(console.has_ended);
        expect_clean_exit(&console);
    }
}

TEST(the_mouse_marks_and_chooses)
{
    write_traces();
    Console console;
    start(&console, 100, 30, "exec gpuscope run.sqlite");
    console_send(&console, "\033[<0;30;6M\033[<32;50;6M\033[<0;50;6m");
    expect_shown(&console, " marked ");
    expect_clean_exit(&console);
    start(&console, 100, 30, "exec gpuscope run.sqlite --no-mouse");
    assert_null(strstr(console.output.bytes, "[?1002h"));
    expect_clean_exit(&console);
}

/* Column 81 is sent as the byte "q". */
TEST(old_mouse_reports_are_not_taken_for_keys)
{
    write_traces();
    Console console;
    start(&console, 100, 30, "exec gpuscope run.sqlite");
    console_send(&console, "\033[M =&\033[M@q&\033[M#q&");
    expect_shown(&console, " marked ");
    expect_clean_exit(&console);
}

TEST(under_tmux_a_name_is_copied_to_its_buffer)
{
    write_traces();
    output_of(
        "mkdir bin && printf '#!/bin/sh\\necho \"$@\" >told\\n' >bin/tmux && chmod +x bin/tmux");
    Console console;
    start(&console, 100, 30, "TMUX=yes PATH=$PWD/bin:$PATH exec gpuscope wide.json");
    console_keys(&console, "Tab y");
    expect_shown(&console, "Copied to tmux's buffer");
    assert_string_equal(read_file("told"), "set-buffer -w -- 行列の積\n");
    expect_clean_exit(&console);
}

TEST(q_goes_back_from_wherever_enter_led)
{
    write_traces();
    Console console;
    start(&console, 100, 30, "exec gpuscope resnet.json.xz");
    static const char *const trips[][2] = {
        {"2", "Enter q"}, {"1", "Enter Enter Enter q q q"}, {"1", "v k Enter q"}};
    for (size_t i = 0; i < COUNT_OF(trips); i++) {
        console_keys(&console, trips[i][0]);
        char *before = memory_copy_text(console_text(&console));
        console_keys(&console, trips[i][1]);
        expect_shown(&console, before);
        free(before);
    }
    expect_clean_exit(&console);
}

TEST(e_saves_a_page_and_a_picture)
{
    write_traces();
    Console console;
    start(&console, 100, 30, "exec gpuscope resnet.json.xz");
    console_keys(&console, "e Enter");
    expect_shown(&console, "Saved a page of the run to run.html");
    console_keys(&console, "e ^U view.svg Enter");
    expect_shown(&console, "Saved the timeline to view.svg");
    expect_clean_exit(&console);
    assert_contains(read_file("run.html"), "host stalls");
    assert_contains(read_file("view.svg"), "read_shard");
}

TEST(the_terminal_is_restored_however_it_ends)
{
    write_traces();
    static const int signals[] = {0, SIGINT, SIGTERM, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        Console console;
        start(&console, 80, 24, "ulimit -c 0; exec gpuscope run.sqlite");
        size_t before = console.output.length;
        if (signals[i])
            kill(console.pid, signals[i]);
        else
            console_send(&console, "q");
        assert_true(console_await_end(&console));
        struct termios modes;
        assert_true(tcgetattr(console.master, &modes) == 0 && (modes.c_lflag & ECHO) &&
                    (modes.c_lflag & ICANON));
        assert_contains(console.output.bytes + before, "\033[?1049l");
        assert_contains(console.output.bytes + before, "\033[?1002l");
        console_close(&console);
    }
}

TEST(a_dropped_connection_ends_the_process)
{
    write_traces();
    Console console;
    start(&console, 80, 24, "trap '' HUP; exec gpuscope run.sqlite");
    close(console.master);
    console.master = -1;
    assert_true(console_await_end(&console));
    console_close(&console);
}

TEST(stopping_and_resuming_repaints)
{
    write_traces();
    Console console;
    start(&console, 80, 24,
          "set -m; cat run.sqlite | gpuscope -; echo suspended; read -r line; fg");
    console_keys(&console, "^Z");
    expect_shown(&console, "suspended");
    assert_null(strstr(console_text(&console), "stream 7"));
    console_keys(&console, "Enter");
    expect_shown(&console, "stream 7");
    expect_clean_exit(&console);
}

static size_t average_bytes(Console *console, const char *keys)
{
    size_t before = console->output.length;
    console_keys(console, keys);
    return (console->output.length - before) / (strlen(keys) / 2 + 1);
}

TEST(little_is_sent_and_nothing_while_idle)
{
    write_traces();
    Console console;
    start(&console, 120, 40, "exec gpuscope ranks");
    assert_int_equal(console_read(&console, 400), 0);
    assert_true(average_bytes(&console, "l l l j l l j h h k") < 1000);
    assert_true(average_bytes(&console, "w w d w a w d w d w s s a s s") < 8000);
    size_t before = console.output.length;
    for (int i = 0; i < 5; i++)
        console_send(&console, "wswswswswswswswswswswswswswswswswswswsws");
    console_settle(&console);
    assert_true(console.output.length - before < 20 * (size_t)8000); /* 200 keys, in a few frames */
    expect_clean_exit(&console);
}

TEST(a_marked_range_is_written_and_its_command_repeats_it)
{
    write_traces();
    Console console;
    start(&console, 160, 40, "exec gpuscope run.sqlite");
    console_keys(&console, "Tab Enter Enter [ m L m x ^U cut.sqlite Enter");
    expect_shown(&console, "wrote cut.sqlite");
    Text command =
        text_before(text_after(text_of(console_text(&console)), "\ngpuscope slice"), "\n");
    output_of("mv cut.sqlite first && gpuscope slice %.*s && cmp first cut.sqlite",
              (int)command.length, command.bytes);
    console_keys(&console, "y Esc x Enter");
    assert_contains(console.output.bytes, "\033]52;c;c2Nw"); /* "scp" */
    expect_shown(&console, "Replace it?");
    console_keys(&console, "n Esc e ^U kernel.csv Enter");
    assert_contains(read_file("kernel.csv"), "name,count,total_ns");
    expect_clean_exit(&console);
}

static void start_held(Console *console)
{
    write_file("hold", "");
    console_start(console, 120, 30, "HOLD_AFTER=12000000 exec gpuscope-faulty large.sqlite");
    expect_shown(console, "the beginning · LOADING");
    expect_shown(console, " stream 7");
}

TEST(a_large_database_is_drawn_while_it_loads)
{
    generate(&nsys_writer, "large.sqlite", &(Run){.gpus = 4, .steps = 700, .seed = 2});
    Console console;
    start_held(&console);
    assert_null(strstr(console_text(&console), "Total"));
    assert_null(strstr(console_text(&console), "steps of"));
    console_send(&console, "2");
    expect_shown(&console, "That waits for the whole trace");
    output_of("rm hold");
    expect_shown(&console, "700 steps");
    expect_shown(&console, "GPU compute");
    assert_null(strstr(console_text(&console), "LOADING"));
    expect_shown(&console, "µs/cell"); /* it went to the typical steps */
    expect_clean_exit(&console);

    start_held(&console);
    console_send(&console, "d");
    expect_shown(&console, "ms/cell");
    output_of("rm hold");
    expect_shown(&console, "Total");
    expect_shown(&console, "ms/cell"); /* it stayed */
    expect_clean_exit(&console);
}

TEST(so_are_a_folder_of_ranks_a_packed_file_and_a_report)
{
    generate(&pytorch_writer, "ranks", &(Run){.gpus = 2, .steps = 250, .seed = 2});
    generate(&report_writer, "large.nsys-rep", &(Run){.gpus = 1, .steps = 2000, .seed = 2});
    output_of("gzip -1 <ranks/rank0.json >large.json.gz");
    const struct {
        const char *path;
        int bytes_read; /* more than the beginning takes, and less than the whole */
    } runs[] = {{"ranks", 12000000}, {"large.json.gz", 5500000}, {"large.nsys-rep", 12000000}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        Console console;
        write_file("hold", "");
        console_start(
            &console, 120, 30,
            format_text("HOLD_AFTER=%d exec gpuscope-faulty %s", runs[i].bytes_read, runs[i].path)
                .text);
        expect_shown(&console, "the beginning · LOADING");
        expect_shown(&console, " stream 7");
        output_of("rm hold");
        expect_shown(&console, "steps of");
        expect_clean_exit(&console);
    }
}

TEST(tab_completes_a_path_and_q_leaves_the_comparison)
{
    write_traces();
    Console console;
    start(&console, 120, 30, "exec gpuscope ranks");
    console_keys(&console, "c run.s Tab Enter");
    expect_shown(&console, "before: run.sqlite");
    console_keys(&console, "q");
    expect_shown(&console, "whole trace");
    expect_clean_exit(&console);
}

TEST(the_copied_command_prints_the_table_that_is_shown)
{
    write_traces();
    Console console;
    start(&console, 200, 30, "exec gpuscope run.sqlite");
    console_keys(&console, "& flash Enter 1 Y");
    Text command =
        text_before(text_after(text_of(console_text(&console)), "gpuscope summary "), "\n");
    const char *table = output_of("gpuscope summary %.*s", PRINTED(command));
    assert_contains(table, "flash_fwd_kernel");
    assert_null(strstr(table, "gemm"));
    expect_clean_exit(&console);
}

TEST(enter_on_a_rank_opens_its_trace_or_gives_the_ssh_line)
{
    generate_job("job", &(LargeJob){16, 5, 11, 3 * MILLISECOND});
    output_of("gpuscope digest job -o digests && SLURMD_NODENAME=node1 gpuscope digest --local job "
              "-o far");
    Console console;
    start(&console, 160, 24, "exec gpuscope digests");
    console_keys(&console, "H l l Enter");
    expect_shown(&console, "rank11.json · ");
    expect_shown(&console, " step 3 ");
    console_keys(&console, "q");
    expect_shown(&console, "Heat map: waiting caused");
    console_keys(&console, "4 j Enter");
    expect_shown(&console, ".json · ");
    console_keys(&console, "q &");
    expect_shown(&console, "That needs events");
    expect_clean_exit(&console);

    start(&console, 160, 24, "exec gpuscope far");
    console_keys(&console, "H l Enter");
    expect_shown(&console, "ssh -t node1 'gpuscope /");
    expect_shown(&console, "/job/rank11.json --step 2'");
    expect_clean_exit(&console);

    /* The seventh of ten steps without numbers is the second of the second capture. */
    output_of("cd job && sed -i 's/ProfilerStep#[0-9]*/train_step/' * && for file in *; do sed "
              "s/1750000000000/1750000060000/ $file >later-$file; done; "
              "SLURMD_NODENAME=node1 gpuscope digest --local . -o ../twice");
    start(&console, 160, 24, "exec gpuscope twice");
    console_keys(&console, "H l l l l l l Enter");
    expect_shown(&console, "/job/later-rank11.json --step 1'");
    expect_clean_exit(&console);
}

TEST(m_in_a_comparison_of_steps_takes_the_step_under_the_cursor)
{
    write_traces();
    Console console;
    start(&console, 120, 30, "HOME=$PWD exec gpuscope run.sqlite");
    console_keys(&console, "v s t e p Enter c ~/run.sqlite Enter");
    expect_shown(&console, "both runs");
    console_keys(&console, "M");
    expect_shown(&console, " step ");
    console_keys(&console, "e ^U ~/saved.csv Enter");
    output_of("test -s saved.csv");
    expect_clean_exit(&console);
}

TEST(no_table_outlives_its_prediction)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 2, 1), KERNEL("gemm", 4, 104, 1));
    Console console;
    start(&console, 120, 30, "exec gpuscope t.json");
    console_keys(&console, "1 W ^U");
    console_send(&console, "37% gemm\r");
    expect_shown(&console, "37.0 µs  100.0%");
    console_keys(&console, "Enter");
    expect_shown(&console, "37.0 µs  4.000 µs");
    console_keys(&console, "u");
    expect_shown(&console, "100.0 µs  4.000 µs");
    console_keys(&console, "q");
    expect_shown(&console, "100.0 µs  100.0%");
    assert_null(strstr(console_text(&console), "37.0 µs"));
    expect_clean_exit(&console);
}

TEST(a_bad_search_leaves_the_last_good_one)
{
    write_traces();
    Console console;
    start(&console, 120, 30, "exec gpuscope wide.json");
    console_keys(&console, "/ kind:kernel Enter / ^U kind:nothing Enter");
    expect_shown(&console, "Column ");
    console_keys(&console, "& kind:kernel Enter G n");
    expect_shown(&console, "2 matching events");
    expect_clean_exit(&console);
}

RUN_TESTS(T(saved_screens), T(enter_on_a_rank_opens_its_trace_or_gives_the_ssh_line),
          T(tab_completes_a_path_and_q_leaves_the_comparison),
          T(the_copied_command_prints_the_table_that_is_shown),
          T(a_large_database_is_drawn_while_it_loads),
          T(so_are_a_folder_of_ranks_a_packed_file_and_a_report),
          T(classes_are_told_apart_on_every_terminal), T(every_pane_survives_every_size),
          T(random_keys_do_no_harm), T(the_mouse_marks_and_chooses),
          T(old_mouse_reports_are_not_taken_for_keys), T(under_tmux_a_name_is_copied_to_its_buffer),
          T(q_goes_back_from_wherever_enter_led), T(e_saves_a_page_and_a_picture),
          T(the_terminal_is_restored_however_it_ends), T(a_dropped_connection_ends_the_process),
          T(stopping_and_resuming_repaints), T(little_is_sent_and_nothing_while_idle),
          T(a_marked_range_is_written_and_its_command_repeats_it),
          T(m_in_a_comparison_of_steps_takes_the_step_under_the_cursor),
          T(no_table_outlives_its_prediction), T(a_bad_search_leaves_the_last_good_one))
