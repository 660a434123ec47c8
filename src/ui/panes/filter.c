/* The filter pane, which applies as you type. */
#include "gpuscope/meaning/labels.h"
#include "panes.h"

enum { FILTER_LINES = 3, HELP_COLUMN = 20, MOST_LISTED_GPUS = 8 };
/* With this many lines each term is explained, and with this many columns two stand side by side.
 */
enum { ROOMY = 36, WIDE = 160 };

typedef struct {
    Editor editor;
    Error error; /* why the text cannot be used; empty if it can */
} FilterPane;

static FilterPane *state_of(const App *app)
{
    return app->states[PANE_FILTER];
}

static size_t filter_help_count(void)
{
    size_t count = 0;
    for (FilterHelp help; filter_help(count, &help);)
        count++;
    return count;
}

static void tear_down(App *app)
{
    editor_free(&state_of(app)->editor);
}

static bool open_on_filter(App *app)
{
    position_remember(app);
    editor_set(&state_of(app)->editor, app->position.filter);
    state_of(app)->error = (Error){0};
    return true;
}

static void notice(App *app, Notice what)
{
    if (what == NOTICE_FILTER_FAILED)
        error_set(&state_of(app)->error, "%s", buffer_text(&app->message));
}

/* While the text is invalid, the last valid filter stays in force. */
static void apply_filter(App *app)
{
    FilterPane *pane = state_of(app);
    pane->error = (Error){0};
    Filter *filter = filter_parse(editor_text(&pane->editor), &pane->error);
    if (filter)
        position_set_filter(app, filter_is_blank(filter) ? "" : editor_text(&pane->editor),
                            app->position.steps);
    filter_free(filter);
}

static void handle_filter(App *app, int key)
{
    FilterPane *pane = state_of(app);
    if (key == INPUT_ESCAPE) {
        position_undo(app);
        app_close(app);
    } else if (key == INPUT_ENTER && !*pane->error.message) {
        editor_remember(&pane->editor);
        app_close(app);
    } else if (key == INPUT_TAB ? editor_complete(app, &pane->editor, complete_filter)
                                : editor_handle(&pane->editor, key)) {
        apply_filter(app);
    }
}

static int filter_height(const App *app, int available)
{
    int per_line = MAX(app->canvas.width / HELP_COLUMN, 1);
    int count = (int)filter_help_count();
    return FILTER_LINES + (available >= ROOMY ? count / (app->canvas.width >= WIDE ? 2 : 1)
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
    const Error *error = &state_of(app)->error;
    const Trace *trace = app->trace;
    if (error->column)
        buffer_printf(out, "column %d: ", error->column);
    buffer_add(out, error->message);
    if (out->length || worker_is_busy_with(&app->worker, JOB_SUBSET))
        return;
    if (app->run.subset->notes.count)
        buffer_add(out, app->run.subset->notes.items[0]);
    else if (!app->run.subset->count && strchr(app->position.filter, ':'))
        buffer_add(out, "No match. A word that is not a field is a pattern on names.");
    if (out->length || bitset_next(app->run.subset->gpus, 0, trace->gpus.count) < trace->gpus.count)
        return;
    for (size_t i = 0; i < MIN(trace->gpus.count, MOST_LISTED_GPUS); i++) {
        buffer_add(out, i ? ", " : "No GPU matches. There is ");
        trace_add_gpu_label(out, trace, &trace->gpus.items[i]);
    }
}

static void draw_filter(App *app, Box box)
{
    Canvas *canvas = &app->canvas;
    const Error *error = &state_of(app)->error;
    ShortText count = format_text("%s of %s", format_count((int64_t)app->run.subset->count).text,
                                  format_counted((int64_t)app->trace->events.count, "event").text);
    if (box.height > 1)
        draw_rule(canvas, box, "Filter",
                  worker_is_busy_with(&app->worker, JOB_SUBSET) &&
                          worker_slow_job(&app->worker) != JOB_COUNT
                      ? "filtering…"
                      : count.text);
    int y = box.y + (box.height > 1);
    canvas_text(canvas, 1, y, box.width, "&", ACCENT);
    editor_draw(&state_of(app)->editor, canvas, (Box){3, y, box.width - 4, 1}, true, error->column);
    AUTO(buffer_free) Buffer remark = {0};
    add_remark(&remark, app);
    Box rest = {1, y + 1, box.width - 2, box.height - 2};
    int lines = draw_wrapped(canvas, rest, buffer_text(&remark), *error->message ? WARNING : FAINT);
    if (lines <= 1)
        draw_fields(canvas, (Box){1, y + 2, box.width - 1, box.height - FILTER_LINES});
}

static const Hint *filter_hints(const App *app)
{
    static const Hint hints[] = {{"=Enter", "keep"},  {"=Tab", "complete"}, {"=Ctrl-U", "clear"},
                                 {"=↑ ↓", "history"}, {"=Esc", "cancel"},   {0}};
    (void)app;
    return hints;
}

const Pane filter_pane = {
    .keeps_table = true,
    .state_size = sizeof(FilterPane),
    .tear_down = tear_down,
    .open = open_on_filter,
    .notice = notice,
    .height = filter_height,
    .draw = draw_filter,
    .hints = filter_hints,
    .handle = handle_filter,
};
