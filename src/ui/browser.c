/* The browser's life: loading behind a progress bar, then a loop of keys and frames. */
#include "app.h"
#include "gpuscope/base/escape.h"

enum {
    QUIET_LOAD_MILLISECONDS = 120,
    PROGRESS_MILLISECONDS = 100,
    LANES_PERCENT = 64,
    FIXED_LINES = 6,
    MOST_TYPED_AHEAD = 256
};

/* Keys are taken in batches, so that a held key cannot outrun the screen. */
#define LONGEST_BATCH (30 * MILLISECOND)

typedef struct {
    App *app;
    Task task;
    ARRAY(Keystroke) typed_ahead;
    bool is_loaded;
    Error error;
} Loading;

static void load(void *context)
{
    Loading *loading = context;
    App *app = loading->app;
    LoadOptions options = app->options->load;
    options.progress = &loading->task.progress;
    if (!recording_open(&app->recording, app->options->paths, app->options->path_count, &options,
                        &loading->error))
        return;
    app->subset = subset_new(&app->recording.catalog, app->options->criteria, options.jobs,
                             options.progress, &loading->error);
    if (app->subset)
        subset_index(app->subset, options.jobs);
    else
        error_prefix(&loading->error, app->recording.trace.sources.items[0].path);
    loading->is_loaded = app->subset;
}

static void draw_loading(App *app, const Progress *progress)
{
    Canvas *canvas = &app->canvas;
    Buffer path = {0};
    terminal_begin_frame(app->terminal, canvas);
    escape_for_terminal(&path, text_of(app->options->paths[0]));
    canvas_fill(canvas, (Box){0, 0, canvas->width, 1}, ' ', REVERSED);
    canvas_printf(canvas, 1, 0, canvas->width - 2, HIGHLIGHTED, "gpuscope  %s", buffer_text(&path));
    screen_draw_progress(
        canvas, (Box){MAX(canvas->width / 2 - 26, 0), canvas->height / 2, canvas->width, 1},
        progress, "q cancels");
    terminal_show(app->terminal, canvas);
    buffer_free(&path);
}

/* False if the user gave up. */
static bool watch_loading(App *app, Loading *loading)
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

static const View *first_view(const Trace *trace)
{
    if (trace_is_untimed(trace))
        return trace->entries.items[0].type == ENTRY_PEAK_MEMORY ||
                       trace->entries.items[0].type == ENTRY_WEIGHT
                   ? &entry_memory_view
                   : &entry_operator_view;
    if (trace->kind_counts[KIND_KERNEL])
        return &kernel_view;
    if (trace->kind_counts[KIND_OP])
        return &operator_view;
    if (trace->gpus.count)
        return &device_view;
    return trace->kind_counts[KIND_RANGE] ? &range_view : &kernel_view;
}

static void set_up(App *app)
{
    const Trace *trace = app->trace = &app->recording.trace;
    const BrowserOptions *options = app->options;
    app->catalog = &app->recording.catalog;
    for (size_t i = 0; i < trace->warnings.count; i++)
        messages_add_raw(&app->warnings, trace->warnings.items[i]);
    terminal_begin_frame(app->terminal, &app->canvas);
    Range shown = range_is_empty(trace->work_extent) ? trace->extent : trace->work_extent;
    Range mark =
        range_is_all(options->range) ? NO_TIME : range_intersection(options->range, trace->extent);
    if (!range_is_all(app->subset->step_extent))
        shown = app->subset->step_extent;
    if (!range_is_empty(mark))
        shown = mark;
    Viewport viewport =
        viewport_fit(shown, app->canvas.width - timeline_gutter(trace, app->canvas.width));
    app->position = (Position){
        .viewport = viewport,
        .cursor = viewport_time(viewport, viewport.width / 2),
        .event = NO_EVENT,
        .mark = mark,
        .steps = options->criteria.steps,
        .filter = memory_copy_text(options->criteria.filter ? options->criteria.filter : "")};
    lanes_init(&app->lanes, app->catalog, (app->canvas.height - FIXED_LINES) * LANES_PERCENT / 100);
    app_rebuild_lanes(app);
    app_settle_view(app);
    app->focus = trace_is_untimed(trace) ? &table_pane : &timeline_pane;
    sheet_choose(app, first_view(trace));
    if (!trace->gpus.count && !trace_is_untimed(trace))
        app_say(app, "There is no GPU work in this trace.");
}

static void handle(App *app, Keystroke stroke)
{
    if (stroke.key == INPUT_RESIZE)
        return;
    if (stroke.key != INPUT_RELEASE)
        buffer_truncate(&app->message, 0);
    if (stroke.key <= INPUT_PRESS)
        mouse_handle(app, stroke);
    else
        keymap_handle(app, stroke.key);
    app_settle_view(app);
}

/* A key that acts on a job's result waits for that job, if it is quick. Typed-ahead keys then mean
 * what they would have meant slowly. */
static void catch_up(App *app, int key)
{
    enum { PATIENCE_MILLISECONDS = 60 };
    bool needs_table = !app->sheet.is_built && (app->focus == &table_pane || key == INPUT_TAB);
    for (int turn = 0; turn < JOB_COUNT && app_active_pane(app)->context; turn++) {
        worker_advance(app);
        if (!app->worker.task.is_running || (app->worker.running >= JOB_ESTIMATE && !needs_table &&
                                             app->worker.wanted % (1U << JOB_ESTIMATE) == 0))
            return;
        if (worker_is_slow(app) || !task_has_finished(&app->worker.task, PATIENCE_MILLISECONDS))
            return;
    }
}

static void run(App *app)
{
    for (bool has_more_keys = false; !app->wants_to_quit;) {
        sheet_follow_view(app);
        screen_draw(app);
        sheet_follow_view(app);
        bool was_running = app->worker.task.is_running;
        if (!was_running)
            worker_advance(app);
        const Task *task = &app->worker.task;
        int timeout = task->is_running ? PROGRESS_MILLISECONDS : -1;
        if (!terminal_wait(app->terminal, task->is_running ? task->finished : -1,
                           has_more_keys ? 0 : timeout))
            return;
        int64_t deadline = monotonic_nanoseconds() + LONGEST_BATCH;
        Keystroke stroke = {0};
        while (!app->wants_to_quit && monotonic_nanoseconds() < deadline &&
               (stroke = terminal_read()).key != INPUT_NONE) {
            catch_up(app, stroke.key);
            handle(app, stroke);
        }
        has_more_keys = stroke.key != INPUT_NONE;
        if (task->is_running)
            worker_advance(app);
    }
}

static void free_slice_form(SliceForm *form)
{
    for (size_t i = 0; i < COUNT_OF(form->editors); i++)
        editor_free(&form->editors[i]);
    buffer_free(&form->problem);
    buffer_free(&form->written);
    buffer_free(&form->fetch_line);
    buffer_free(&form->command_line);
}

static void free_app(App *app)
{
    for (size_t i = 0; i < app->undo.count; i++)
        free(app->undo.items[i].filter);
    for (size_t i = 0; i < PROMPT_COUNT; i++)
        editor_free(&app->prompt_editors[i]);
    editor_free(&app->filter_editor);
    free_slice_form(&app->slice);
    table_layout_free(&app->table_layout);
    table_free(&app->sheet.table);
    table_free(&app->parent_sheet.table);
    properties_free(&app->lines);
    lanes_free(&app->lanes);
    subset_free(app->matches);
    subset_free(app->subset);
    if (app->other)
        recording_close(app->other);
    free(app->other);
    recording_close(&app->recording);
    ARRAY_FREE(app->undo);
    ARRAY_FREE(app->trail);
    ARRAY_FREE(app->whole_shares);
    messages_free(&app->warnings);
    buffer_free(&app->message);
    canvas_free(&app->canvas);
    free(app->position.filter);
    free(app);
}

bool browser_run(const BrowserOptions *options, Error *error)
{
    App *app = memory_zeroed(1, sizeof *app);
    app->options = options;
    Loading loading = {.app = app};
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
    worker_stop(app);
    if (has_failed || (had_terminal && !has_given_up && !loading.is_loaded))
        *error = loading.error;
    bool is_done = had_terminal && (has_given_up || loading.is_loaded);
    ARRAY_FREE(loading.typed_ahead);
    free_app(app);
    return is_done;
}
