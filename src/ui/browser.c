/* The browser's life: loading behind a progress bar, then a loop of keys and frames. */
#include "gpuscope/base/escape.h"
#include "keymap.h"
#include "mouse.h"
#include "panes/panes.h"
#include "panes/table_contents.h"
#include "position.h"
#include "screen.h"
#include "widgets.h"

enum {
    QUIET_LOAD_MILLISECONDS = 120,
    PROGRESS_MILLISECONDS = 100,
    PATIENCE_MILLISECONDS = 60,
    MOST_TYPED_AHEAD = 256,
    LOADING_WIDTH = 52,
};

/* Keys are taken in batches, so that a held key cannot outrun the screen. */
#define LONGEST_BATCH (30 * MILLISECOND)

typedef struct {
    App *app;
    Task task;
    ARRAY(Keystroke) typed_ahead;
    bool is_loaded;
    Error error;
} OpenJob;

static void load(void *context)
{
    OpenJob *loading = context;
    App *app = loading->app;
    loading->is_loaded =
        run_open(&app->run, &app->options->run, &loading->task.progress, &loading->error);
}

static void draw_loading(App *app, const Progress *progress)
{
    Canvas *canvas = &app->canvas;
    Buffer path = {0};
    terminal_begin_frame(app->terminal, canvas);
    escape_for_terminal(&path, text_of(app->options->run.paths[0]));
    canvas_fill(canvas, (Box){0, 0, canvas->width, 1}, ' ', REVERSED);
    canvas_printf(canvas, 1, 0, canvas->width - 2, HIGHLIGHTED, "gpuscope  %s", buffer_text(&path));
    draw_progress(
        canvas,
        (Box){MAX(canvas->width / 2 - LOADING_WIDTH / 2, 0), canvas->height / 2, canvas->width, 1},
        progress, "q cancels");
    terminal_show(app->terminal, canvas);
    buffer_free(&path);
}

/* False if the user gave up. */
static bool watch_loading(App *app, OpenJob *loading)
{
    while (!task_wait(&loading->task, 0)) {
        draw_loading(app, &loading->task.progress);
        if (!terminal_wait(app->terminal, loading->task.finished, PROGRESS_MILLISECONDS))
            return false;
        for (Keystroke stroke = terminal_read(); stroke.key != INPUT_NONE;
             stroke = terminal_read()) {
            if (stroke.key == 'q' || stroke.key == INPUT_ESCAPE)
                return false;
            if (loading->typed_ahead.count < MOST_TYPED_AHEAD)
                ARRAY_PUSH(loading->typed_ahead, stroke);
        }
    }
    return true;
}

static void set_up_panes(App *app)
{
    static const Pane *const for_traces[PANE_COUNT] = {
        [PANE_TIMELINE] = &timeline_pane, [PANE_TABLE] = &table_pane,
        [PANE_VERDICT] = &verdict_pane,   [PANE_FLAME] = &flame_pane,
        [PANE_DETAILS] = &details_pane,   [PANE_HELP] = &help_pane,
        [PANE_WARNINGS] = &warnings_pane, [PANE_VIEWS] = &views_pane,
        [PANE_FILTER] = &filter_pane,     [PANE_PROMPT] = &prompt_pane,
        [PANE_SLICE] = &slice_pane,       [PANE_SLICE_RESULT] = &slice_result_pane,
    };
    memcpy(app->panes, for_traces, sizeof app->panes);
    if (!app->views->has_timeline) {
        app->panes[PANE_TIMELINE] = app->panes[PANE_VERDICT] = app->panes[PANE_FLAME] = NULL;
        app->panes[PANE_TABLE] = &report_pane;
        app->panes[PANE_DETAILS] = &entry_pane;
    }
    app->focus = PANE_TABLE;
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        const Pane *pane = app->panes[id];
        app->states[id] = pane ? memory_zeroed(1, pane->state_size) : NULL;
        if (pane && pane->set_up)
            pane->set_up(app);
    }
}

static void set_up(App *app)
{
    const RunRequest *request = &app->options->run;
    app->recording = &app->run.recording;
    app->trace = &app->run.recording.trace;
    app->catalog = &app->run.recording.catalog;
    app->views = views_for(app->trace);
    app->contents = catalog_contents(app->catalog);
    app->views->add_headline(&app->headline, app->run.subset);
    for (size_t i = 0; i < app->trace->warnings.count; i++)
        messages_add_raw(&app->warnings, app->trace->warnings.items[i]);
    app->position = (Position){
        .event = NO_EVENT,
        .mark = range_is_all(request->range)
                    ? NO_TIME
                    : range_intersection(request->range, app->trace->extent),
        .steps = request->criteria.steps,
        .what_ifs = memory_copy_text(""),
        .filter = memory_copy_text(request->criteria.filter ? request->criteria.filter : "")};
    terminal_begin_frame(app->terminal, &app->canvas);
    set_up_panes(app);
    for (size_t i = 0; i < app->options->what_if_count; i++) {
        position_remember(app);
        position_add_what_if(app, app->options->what_ifs[i]);
    }
}

static void handle(App *app, Keystroke stroke)
{
    if (stroke.key == INPUT_RESIZE)
        return;
    if (stroke.key != INPUT_RELEASE)
        buffer_truncate(&app->message, 0);
    if (keystroke_is_mouse(stroke))
        mouse_handle(app, stroke);
    else
        keymap_handle(app, stroke.key);
    app_notify(app, NOTICE_KEY);
}

/* A key that acts on a job's result waits for that job, if it is quick. Typed-ahead keys then mean
 * what they would have meant slowly. */
static void catch_up(App *app, int key)
{
    Worker *worker = &app->worker;
    bool needs_table = !table_is_built(app) && (app->focus == PANE_TABLE || key == INPUT_TAB);
    for (int turn = 0; turn < JOB_COUNT && app_active_pane(app)->context; turn++) {
        worker_advance(worker, app);
        bool is_awaited = needs_table || worker_has_urgent_job(worker);
        if (!worker->task.is_running || !is_awaited || worker_slow_job(worker) != JOB_COUNT)
            return;
        if (!task_has_finished(&worker->task, PATIENCE_MILLISECONDS))
            return;
    }
}

/* Returns whether more keys may be waiting. */
static bool handle_batch(App *app)
{
    int64_t deadline = monotonic_nanoseconds() + LONGEST_BATCH;
    while (!app->wants_to_quit && monotonic_nanoseconds() < deadline) {
        Keystroke stroke = terminal_read();
        if (stroke.key == INPUT_NONE)
            return false;
        catch_up(app, stroke.key);
        handle(app, stroke);
    }
    return true;
}

static void run(App *app)
{
    const Task *task = &app->worker.task;
    for (bool has_more_keys = false; !app->wants_to_quit;) {
        screen_draw(app);
        if (!task->is_running)
            worker_advance(&app->worker, app);
        int timeout = task->is_running ? PROGRESS_MILLISECONDS : -1;
        if (!terminal_wait(app->terminal, task->is_running ? task->finished : -1,
                           has_more_keys ? 0 : timeout))
            return;
        has_more_keys = handle_batch(app);
        if (task->is_running)
            worker_advance(&app->worker, app);
    }
}

static void free_app(App *app)
{
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        if (app->panes[id] && app->panes[id]->tear_down)
            app->panes[id]->tear_down(app);
        free(app->states[id]);
    }
    for (size_t i = 0; i < app->undo.count; i++)
        position_free(&app->undo.items[i]);
    ARRAY_FREE(app->undo);
    position_free(&app->position);
    run_close(&app->run);
    prediction_free(app->prediction);
    buffer_free(&app->predicted);
    buffer_free(&app->headline);
    messages_free(&app->warnings);
    buffer_free(&app->message);
    canvas_free(&app->canvas);
    free(app);
}

bool browser_run(const BrowserOptions *options, Error *error)
{
    App *app = memory_zeroed(1, sizeof *app);
    app->options = options;
    OpenJob loading = {.app = app};
    task_start(&loading.task, load, &loading);
    /* A file that fails at once should not flash the screen first. */
    bool has_failed = task_wait(&loading.task, QUIET_LOAD_MILLISECONDS) && !loading.is_loaded;
    if (!has_failed)
        app->terminal = terminal_open(options->is_ascii, options->has_mouse, options->has_colour,
                                      &app->warnings, error);
    bool has_given_up = app->terminal && !watch_loading(app, &loading);
    if (app->terminal && !has_given_up && loading.is_loaded) {
        set_up(app);
        for (size_t i = 0; i < loading.typed_ahead.count; i++)
            handle(app, loading.typed_ahead.items[i]);
        run(app);
    }
    bool had_terminal = app->terminal;
    terminal_close(app->terminal);
    task_stop(&loading.task);
    worker_stop(&app->worker, app);
    if (has_failed || (had_terminal && !has_given_up && !loading.is_loaded))
        *error = loading.error;
    bool is_done = had_terminal && (has_given_up || loading.is_loaded);
    ARRAY_FREE(loading.typed_ahead);
    free_app(app);
    return is_done;
}
