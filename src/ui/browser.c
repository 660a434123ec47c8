/* The browser's loop of keys and frames. */
#include "panes/table/table.h"

enum { PROGRESS_MILLISECONDS = 100, PATIENCE_MILLISECONDS = 60 };

/* Keys are taken in batches, so that a held key cannot outrun the screen. */
#define LONGEST_BATCH (30 * MILLISECOND)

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
    while (!app->wants_to_quit && !app->visit.paths.count && monotonic_nanoseconds() < deadline) {
        Keystroke stroke = terminal_read();
        if (stroke.key == INPUT_NONE)
            return false;
        catch_up(app, stroke.key);
        handle(app, stroke);
    }
    return true;
}

/* Another browser has the terminal meanwhile. False if that cannot be had back. */
static bool visit(App *app, Error *error)
{
    BrowserOptions options = *app->options;
    options.run.paths = (const char *const *)app->visit.paths.items;
    options.against = NULL;
    options.run.path_count = app->visit.paths.count;
    options.run.criteria.steps = app->visit.steps;
    options.run.load.catalog =
        (CatalogOptions){app->trace->digested->comm_pattern, app->trace->digested->step_pattern};
    app->visit = (TraceVisit){0};
    terminal_close(app->terminal);
    if (!browser_run(&options, error))
        app_warn(app, "%s", error->message);
    AUTO(messages_free) Messages known = {0};
    app->terminal =
        terminal_open(options.is_ascii, options.has_mouse, options.has_colour, &known, error);
    return app->terminal;
}

/* False on an error. */
static bool run(App *app, Error *error)
{
    const Task *task = &app->worker.task;
    for (bool has_more_keys = false; !app->wants_to_quit;) {
        if (app->visit.paths.count && !visit(app, error))
            return false;
        screen_draw(app);
        if (!task->is_running)
            worker_advance(&app->worker, app);
        int timeout = task->is_running ? PROGRESS_MILLISECONDS : -1;
        if (!terminal_wait(app->terminal, task->is_running ? task->finished : -1,
                           has_more_keys ? 0 : timeout))
            break;
        has_more_keys = handle_batch(app);

        if (task->is_running)
            worker_advance(&app->worker, app);
    }
    return true;
}

bool browser_run(const BrowserOptions *options, Error *error)
{
    App *app = app_new(options);
    AUTO_FREE Keystrokes waiting = {0};
    OpeningResult result = opening_run(app, &waiting, error);
    for (size_t i = 0; i < waiting.count && result == OPENING_DONE; i++) {
        catch_up(app, waiting.items[i].key);
        handle(app, waiting.items[i]);
    }
    if (result == OPENING_DONE && !run(app, error))
        result = OPENING_FAILED;
    terminal_close(app->terminal);
    app_free(app);
    return result != OPENING_FAILED;
}
