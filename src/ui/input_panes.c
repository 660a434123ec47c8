/* The filter pane, which applies as you type, and the one-line prompts. */
#include "app.h"

enum { FILTER_LINES = 3, HELP_COLUMN = 20, ROOMY = 36 };

static size_t filter_help_count(void)
{
    size_t count = 0;
    for (FilterHelp help; filter_help(count, &help);)
        count++;
    return count;
}

void filter_open(App *app, int unused)
{
    (void)unused;
    app_remember(app);
    editor_set(&app->filter_editor, app->position.filter);
    app->filter_error = (Error){0};
    app_open(app, &filter_pane);
}

/* While the text is invalid, the last valid filter stays in force. */
static void apply_filter(App *app)
{
    app->filter_error = (Error){0};
    Filter *filter = filter_parse(editor_text(&app->filter_editor), &app->filter_error);
    if (filter)
        app_set_filter(app, filter_is_blank(filter) ? "" : editor_text(&app->filter_editor),
                       app->position.steps);
    filter_free(filter);
}

static bool handle_filter(App *app, int key)
{
    if (key == INPUT_ESCAPE) {
        app_undo(app);
        app_close(app);
    } else if (key == INPUT_ENTER && !*app->filter_error.message) {
        editor_remember(&app->filter_editor);
        app_close(app);
    } else if (editor_handle(&app->filter_editor, key)) {
        apply_filter(app);
    }
    return true;
}

static int filter_height(const App *app, int available)
{
    int per_line = MAX(app->canvas.width / HELP_COLUMN, 1);
    int count = (int)filter_help_count();
    return FILTER_LINES + (available >= ROOMY ? count / (app->canvas.width >= 160 ? 2 : 1)
                                              : (count + per_line - 1) / per_line);
}

/* With a line each, the fields are explained; in less room they are only listed. */
static void draw_fields(Canvas *canvas, Box box)
{
    int count = (int)filter_help_count();
    int columns = (count + box.height - 1) / MAX(box.height, 1);
    int width = box.width / MAX(columns, 1);
    FilterHelp help;
    for (int i = 0; box.height > 0 && filter_help((size_t)i, &help); i++) {
        int x = box.x + i / box.height * width;
        canvas_text(canvas, x, box.y + i % box.height, width, help.example,
                    (Style){HUE_ACCENT, 0, 0});
        if (width > 2 * HELP_COLUMN)
            canvas_text(canvas, x + HELP_COLUMN, box.y + i % box.height, width - HELP_COLUMN - 1,
                        help.meaning, FAINT);
    }
}

static void add_remark(Buffer *out, const App *app)
{
    const Error *error = &app->filter_error;
    const Trace *trace = app->trace;
    if (error->column)
        buffer_printf(out, "column %d: ", error->column);
    buffer_add(out, error->message);
    if (out->length || worker_is_busy_with(app, JOB_SUBSET))
        return;
    if (!app->subset->count && strchr(app->position.filter, ':'))
        buffer_add(out, "No match. A word that is not a field below is a pattern on names.");
    if (out->length || bitset_next(app->subset->gpus, 0, trace->gpus.count) < trace->gpus.count)
        return;
    for (size_t i = 0; i < MIN(trace->gpus.count, 8); i++) {
        buffer_add(out, i ? ", " : "No GPU matches. There is ");
        trace_add_gpu_label(out, trace, &trace->gpus.items[i]);
    }
}

static void draw_filter(App *app, Box box)
{
    Canvas *canvas = &app->canvas;
    const Error *error = &app->filter_error;
    ShortText count = format_text("%s of %s", format_count((int64_t)app->subset->count).text,
                                  format_counted((int64_t)app->trace->events.count, "event").text);
    if (box.height > 1)
        draw_rule(canvas, box, "Filter",
                  worker_is_busy_with(app, JOB_SUBSET) && worker_is_slow(app) ? "filtering…"
                                                                              : count.text);
    int y = box.y + (box.height > 1);
    canvas_text(canvas, 1, y, box.width, "&", ACCENT);
    editor_draw(&app->filter_editor, canvas, (Box){3, y, box.width - 4, 1}, true, error->column);
    Buffer remark = {0};
    add_remark(&remark, app);
    Box rest = {1, y + 1, box.width - 2, box.height - 2};
    int lines = draw_wrapped(canvas, rest, buffer_text(&remark), *error->message ? WARNING : FAINT);
    if (lines <= 1)
        draw_fields(canvas, (Box){1, y + 2, box.width - 1, box.height - FILTER_LINES});
    buffer_free(&remark);
}

static const Hint *filter_hints(const App *app)
{
    static const Hint hints[] = {
        {"=Enter", "keep"}, {"=Ctrl-U", "clear"}, {"=↑ ↓", "history"}, {"=Esc", "cancel"}, {0}};
    (void)app;
    return hints;
}

const Pane filter_pane = {.height = filter_height,
                          .keeps_table = true,
                          .draw = draw_filter,
                          .handle = handle_filter,
                          .hints = filter_hints};

static void accept_search(App *app, const char *text)
{
    Error error;
    Filter *filter = filter_parse(text, &error);
    app->direction = 1;
    if (filter)
        worker_want(app, JOB_SEARCH);
    else
        app_warn(app, "Column %d: %s", error.column, error.message);
    filter_free(filter);
}

static void accept_comparison(App *app, const char *path)
{
    if (strcmp(path, "-") == 0)
        app_warn(app, "Name a file or a directory.");
    else
        worker_want(app, JOB_COMPARE);
}

static const struct {
    const char *label;
    void (*accept)(App *app, const char *text);
} prompts[PROMPT_COUNT] = {
    {"Search", accept_search},
    {"Go to a time (1.5s) or a step (20)", jump_to_typed},
    {"Save the table as", sheet_save},
    {"Compare with the earlier run in", accept_comparison},
};

void prompt_open(App *app, int prompt)
{
    app->prompt = (Prompt)prompt;
    editor_set(
        &app->prompt_editors[prompt],
        prompt == PROMPT_SAVE
            ? format_text("%s.csv", app->sheet.compares ? "diff" : app->sheet.view->name).text
            : "");
    app_open(app, &prompt_pane);
}

static bool handle_prompt(App *app, int key)
{
    Editor *editor = &app->prompt_editors[app->prompt];
    if (key == INPUT_ESCAPE || key == INPUT_ENTER)
        app_close(app);
    else
        editor_handle(editor, key);
    if (key != INPUT_ENTER || !editor->text.length)
        return true;
    editor_remember(editor);
    if (app->prompt <= PROMPT_GO_TO)
        app_remember(app);
    prompts[app->prompt].accept(app, editor_text(editor));
    return true;
}

static int prompt_height(const App *app, int available)
{
    (void)app;
    (void)available;
    return 1;
}

static void draw_prompt(App *app, Box box)
{
    int x = canvas_printf(&app->canvas, 1, box.y, box.width * 2 / 3, ACCENT,
                          "%s: ", prompts[app->prompt].label);
    editor_draw(&app->prompt_editors[app->prompt], &app->canvas,
                (Box){x, box.y, box.width - x - 1, 1}, true, 0);
}

static const Hint *prompt_hints(const App *app)
{
    static const Hint hints[] = {
        {"=Enter", "go"}, {"=Ctrl-U", "clear"}, {"=↑ ↓", "history"}, {"=Esc", "cancel"}, {0}};
    (void)app;
    return hints;
}

const Pane prompt_pane = {.height = prompt_height,
                          .keeps_table = true,
                          .draw = draw_prompt,
                          .handle = handle_prompt,
                          .hints = prompt_hints};
