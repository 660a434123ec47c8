/* Loads behind a progress bar, or for a large run behind its beginning, in which the user can
 * move. Other keys wait for the whole, so that no table or slice of a part can pass for it. */
#include "panes/timeline/timeline.h"

#include "gpuscope/base/escape.h"

enum {
    QUIET_LOAD_MILLISECONDS = 120,
    PROGRESS_MILLISECONDS = 100,
    MOST_WAITING_KEYS = 256,
    LOADING_WIDTH = 52,
    MOST_EVENTS_TO_PREPARE = 1 << 20, /* of more, layers and roles follow with the advice */
    FIRST_ROWS = 1 << 14,
};

typedef struct {
    OpenRun *run;
    RunRequest request;
    Task task;
    bool is_loaded;
    Error error;
} OpenJob;

typedef struct {
    App *app;
    App *preview; /* NULL unless the beginning is shown */
    bool has_moved;
    Keystrokes *waiting;
} Opening;

static void load(void *context)
{
    OpenJob *job = context;
    job->is_loaded = run_open(job->run, &job->request, &job->task.progress, &job->error);
    const Recording *recording = &job->run->recording;
    if (job->is_loaded && views_for(&recording->trace)->has_timeline &&
        recording->trace.events.count <= MOST_EVENTS_TO_PREPARE)
        cache_find_layers_and_roles(recording);
}

static void draw_loading(App *app, const Progress *progress)
{
    Canvas *canvas = &app->canvas;
    AUTO(buffer_free) Buffer path = {0};
    terminal_begin_frame(app->terminal, canvas);
    escape_for_terminal(&path, text_of(app->options->run.paths[0]));
    canvas_fill(canvas, (Box){0, 0, canvas->width, 1}, ' ', REVERSED);
    canvas_printf(canvas, 1, 0, canvas->width - 2, HIGHLIGHTED, "gpuscope  %s", buffer_text(&path));
    draw_progress(
        canvas,
        (Box){MAX(canvas->width / 2 - LOADING_WIDTH / 2, 0), canvas->height / 2, canvas->width, 1},
        progress, "q cancels");
    terminal_show(app->terminal, canvas);
}

/* False if the user gives up. Once a key waits, later ones do too, and so keep their order. */
static bool take_key(Opening *opening, Keystroke stroke)
{
    Keystrokes *waiting = opening->waiting;
    if (stroke.key == INPUT_ESCAPE && waiting->count) {
        waiting->count = 0;
        return true;
    }
    if ((stroke.key == 'q' && !waiting->count) || stroke.key == INPUT_ESCAPE)
        return false;
    if (opening->preview && !waiting->count && keymap_only_moves(stroke.key)) {
        keymap_handle(opening->preview, stroke.key);
        app_notify(opening->preview, NOTICE_KEY);
        opening->has_moved = true;
    } else if (stroke.key != INPUT_RESIZE && !keystroke_is_mouse(stroke) &&
               waiting->count < MOST_WAITING_KEYS) {
        ARRAY_PUSH(*waiting, stroke);
    }
    return true;
}

static void draw(Opening *opening, const Progress *progress)
{
    if (!opening->preview) {
        draw_loading(opening->app, progress);
        return;
    }
    app_say(opening->preview, "%s",
            opening->waiting->count ? "That waits for the whole trace. Esc takes it back." : "");
    screen_draw(opening->preview);
}

/* False if the user gave up. */
static bool watch(Opening *opening, OpenJob *job)
{
    while (!task_wait(&job->task, 0)) {
        draw(opening, &job->task.progress);
        if (!terminal_wait(opening->app->terminal, job->task.finished, PROGRESS_MILLISECONDS))
            return false;
        for (Keystroke stroke = terminal_read(); stroke.key != INPUT_NONE; stroke = terminal_read())
            if (!take_key(opening, stroke))
                return false;
    }
    return true;
}

static bool wants_preview(const BrowserOptions *options)
{
    const RunRequest *run = &options->run;
    return range_is_all(run->range) && range_is_empty(run->criteria.steps) &&
           !options->what_if_count && !run_is_cached(run);
}

/* NULL if the beginning cannot be shown. It takes no longer for a larger file. */
static App *load_preview(const BrowserOptions *options)
{
    App *preview = app_new(options);
    OpenJob job = {.run = &preview->run, .request = options->run};
    job.request.load.first_rows = FIRST_ROWS;
    task_start(&job.task, load, &job);
    while (!task_wait(&job.task, PROGRESS_MILLISECONDS))
        continue;
    if (job.is_loaded && preview->run.recording.trace.events.count)
        return preview;
    app_free(preview);
    return NULL;
}

/* Time zero may have moved, if the earliest event was not among the first rows. */
static void go_on_from(App *app, const App *preview)
{
    int64_t shift = app->trace->sources.items[0].shift - preview->trace->sources.items[0].shift;
    app->position.viewport = preview->position.viewport;
    app->position.viewport.start += shift;
    app->position.cursor = preview->position.cursor + shift;
    app_notify(app, NOTICE_KEY);
    navigation_move_lane(app, (int64_t)navigation_lane_place(preview));
}

OpeningResult opening_run(App *app, Keystrokes *waiting, Error *error)
{
    const BrowserOptions *options = app->options;
    Opening opening = {app, wants_preview(options) ? load_preview(options) : NULL,
                       .waiting = waiting};
    OpenJob job = {.run = &app->run, .request = options->run};
    task_start(&job.task, load, &job);
    /* A file that fails at once should not flash the screen first. */
    bool has_failed =
        !opening.preview && task_wait(&job.task, QUIET_LOAD_MILLISECONDS) && !job.is_loaded;
    if (!has_failed)
        app->terminal = terminal_open(options->is_ascii, options->has_mouse, options->has_colour,
                                      &app->warnings, error);
    if (app->terminal && opening.preview) {
        opening.preview->terminal = app->terminal;
        opening.preview->loading = &job.task.progress;
        app_set_up(opening.preview);
    }
    bool has_given_up = app->terminal && !watch(&opening, &job);
    task_stop(&job.task);
    bool is_done = app->terminal && !has_given_up && job.is_loaded;
    if (is_done)
        app_set_up(app);
    else if (has_failed || app->terminal)
        *error = job.error;
    if (is_done && opening.has_moved)
        go_on_from(app, opening.preview);
    if (opening.preview)
        app_free(opening.preview);
    if (has_given_up)
        return OPENING_GIVEN_UP;
    return is_done ? OPENING_DONE : OPENING_FAILED;
}
