/* Shows the scp line that fetches a slice, and the command that repeats it. */
#include "slice.h"

#include <unistd.h>

#include "../panes.h"
#include "gpuscope/base/escape.h"

enum { RESULT_LINES = 10 };

typedef struct {
    Buffer written, fetch_line, command_line;
} ResultPane;

static ResultPane *state_of(const App *app)
{
    return app->states[PANE_SLICE_RESULT];
}

static void tear_down(App *app)
{
    buffer_free(&state_of(app)->written);
    buffer_free(&state_of(app)->fetch_line);
    buffer_free(&state_of(app)->command_line);
}

static void add_remote_name(Buffer *out)
{
    char own_name[256] = "";
    const char *host = getenv("GPUSCOPE_SCP_HOST");
    const char *user = getenv("USER");
    if (!host || !*host)
        gethostname(own_name, sizeof own_name - 1);
    if (user && *user && *own_name)
        buffer_printf(out, "%s@", user);
    buffer_printf(out, "%s:", *own_name || !host ? own_name : host);
}

/* The far end expands the path once more, so it gets backslashes as well as the shell's quotes. */
static void add_fetch_line(Buffer *line, const char *path, bool is_directory)
{
    AUTO_FREE char *absolute = realpath(path, NULL);
    AUTO(buffer_free) Buffer remote = {0};
    add_remote_name(&remote);
    for (const char *at = absolute ? absolute : path; *at; at++)
        buffer_printf(&remote, "%s%c", strchr(" \t\\'\"`$&;|<>()[]{}*?!#~", *at) ? "\\" : "", *at);
    const char *connection = getenv("SSH_CONNECTION");
    const char *port = connection && !getenv("GPUSCOPE_SCP_HOST") ? strrchr(connection, ' ') : NULL;
    buffer_set(line, is_directory ? "scp -r" : "scp");
    if (port && port[1] && strcmp(port, " 22") != 0) {
        buffer_add(line, " -P ");
        escape_for_shell(line, port + 1);
    }
    buffer_add(line, " ");
    escape_for_shell(line, remote.bytes);
    buffer_add(line, " .");
}

void slice_result_open(App *app, const SliceResult *result, size_t event_count, const char *command)
{
    ResultPane *pane = state_of(app);
    buffer_truncate(&pane->written, 0);
    slice_add_report(&pane->written, result, event_count);
    add_fetch_line(&pane->fetch_line, result->path, app->run.recording.input_count > 1);
    buffer_set(&pane->command_line, command);
    app_open(app, PANE_SLICE_RESULT);
}

/* Commands are broken at the screen's edge alone, so that none gains or loses a space. */
static int draw_command(Canvas *canvas, Box box, int y, const char *heading, const char *command)
{
    if (y + 1 < box.y + box.height)
        canvas_text(canvas, 1, y + 1, box.width - 2, heading, FAINT);
    for (y += 2; *command && y < box.y + box.height; y++) {
        size_t length =
            y + 1 < box.y + box.height ? text_prefix(command, MAX(box.width, 2)) : strlen(command);
        canvas_printf(canvas, 0, y, box.width, BOLD, "%.*s", (int)length, command);
        command += length;
    }
    return y;
}

static void draw_result(App *app, Box box)
{
    const ResultPane *pane = state_of(app);
    draw_rule(&app->canvas, box, "Slice written", "");
    int y = box.y + 1 +
            draw_wrapped(&app->canvas, (Box){1, box.y + 1, box.width - 2, MIN(box.height - 1, 3)},
                         pane->written.bytes, PLAIN);
    y = draw_command(&app->canvas, box, y,
                     "Fetch it, on your own machine:", pane->fetch_line.bytes);
    draw_command(&app->canvas, box, y, "Slice it again:", pane->command_line.bytes);
}

static void handle_result(App *app, int key)
{
    if (key == 'y' || key == 'Y') {
        const Buffer *line = key == 'y' ? &state_of(app)->fetch_line : &state_of(app)->command_line;
        app_say(app, "%s", clipboard_copy(line->bytes));
    }
    if (key == INPUT_ESCAPE || key == INPUT_ENTER || key == 'q')
        app_close(app);
}

static int result_height(const App *app, int available)
{
    int longer = (text_width(state_of(app)->command_line.bytes) +
                  text_width(state_of(app)->fetch_line.bytes)) /
                 MAX(app->canvas.width, 1);
    return MIN(RESULT_LINES + longer, available);
}

static const Hint *result_hints(const App *app)
{
    static const Hint hints[] = {
        {"=y", "copy the scp line"}, {"=Y", "copy the command"}, {"=Esc", "close"}, {0}};
    (void)app;
    return hints;
}

const Pane slice_result_pane = {
    .state_size = sizeof(ResultPane),
    .tear_down = tear_down,
    .height = result_height,
    .draw = draw_result,
    .hints = result_hints,
    .handle = handle_result,
};
