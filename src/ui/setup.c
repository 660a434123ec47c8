/* Puts the panes together, and takes them apart. */
#include "panes/panes.h"

App *app_new(const BrowserOptions *options)
{
    App *app = memory_zeroed(1, sizeof *app);
    app->options = options;
    return app;
}

static void set_up_panes(App *app)
{
    static const Pane *const for_traces[PANE_COUNT] = {
        [PANE_TIMELINE] = &timeline_pane, [PANE_TABLE] = &table_pane,
        [PANE_ADVICE] = &advice_pane,     [PANE_FLAME] = &flame_pane,
        [PANE_DETAILS] = &details_pane,   [PANE_HELP] = &help_pane,
        [PANE_WARNINGS] = &warnings_pane, [PANE_MENU] = &menu_pane,
        [PANE_FILTER] = &filter_pane,     [PANE_PROMPT] = &prompt_pane,
        [PANE_SLICE] = &slice_pane,       [PANE_SLICE_RESULT] = &slice_result_pane,
        [PANE_HEAT] = &heat_pane,         [PANE_COMPARE] = &compare_pane,
    };
    memcpy(app->panes, for_traces, sizeof app->panes);
    if (!app->views->has_timeline) {
        app->panes[PANE_TIMELINE] = app->panes[PANE_FLAME] = app->panes[PANE_COMPARE] = NULL;
        app->panes[PANE_TABLE] = &report_pane;
        app->panes[PANE_DETAILS] = &entry_pane;
    }
    if (app->views == &report_views)
        app->panes[PANE_ADVICE] = NULL;
    app->focus = PANE_TABLE;
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        const Pane *pane = app->panes[id];
        app->states[id] = pane ? memory_zeroed(1, pane->state_size) : NULL;
        if (pane && pane->set_up)
            pane->set_up(app);
    }
}

typedef struct {
    const Recording *recording;
    Progress *progress;
} FileOpening;

static void *begin_files(App *app, Progress *progress)
{
    return memory_copy(&(FileOpening){&app->run.recording, progress}, 1, sizeof(FileOpening));
}

static void run_files(void *state)
{
    const FileOpening *opening = state;
    Error found_when_needed;
    recording_open_files(opening->recording, opening->progress, &found_when_needed);
}

static void end_files(App *app, void *state, bool is_cancelled)
{
    (void)app;
    (void)is_cancelled;
    memory_free(state);
}

/* The files of a cached run are opened early, so that details need not wait for that. */
static const Job files_job = {JOB_FILES, begin_files, run_files, end_files};

static void archive_summing_up(Archive *archive, void *context)
{
    App *app = context;
    ARCHIVE_VALUE(archive, app->typical_steps);
    ARCHIVE_VALUE(archive, app->headline);
    archive_buffer(archive, &app->headline);
}

/* These look at every step, which the first frame of a cached run need not wait for. */
static void sum_up(App *app)
{
    CachedResult result = {"title", .archiver = archive_summing_up, .context = app};
    if (cache_read_result(app->recording, &result))
        return;
    app->views->add_headline(&app->headline, app->run.subset);
    app->typical_steps = steps_typical(catalog_steps(app->catalog), STEPS_AT_FIRST);
    cache_write_result(app->recording, &result);
}

void app_set_up(App *app)
{
    const RunRequest *request = &app->options->run;
    app->recording = &app->run.recording;
    app->trace = &app->run.recording.trace;
    app->catalog = &app->run.recording.catalog;
    app->views = views_for(app->trace);
    app->contents = catalog_contents(app->catalog);
    sum_up(app);
    for (size_t i = 0; i < app->trace->warnings.count && !app->loading; i++)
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
    if (app->recording->cache)
        worker_want(&app->worker, &files_job);
    if (app->trace->digested && trace_has_peers(app->trace))
        app_open(app, PANE_HEAT);
    for (size_t i = 0; i < app->options->what_if_count; i++) {
        position_remember(app);
        position_add_what_if(app, app->options->what_ifs[i]);
    }
}

void app_free(App *app)
{
    worker_stop(&app->worker, app);
    for (PaneId id = 0; id < PANE_COUNT; id++) {
        if (app->panes[id] && app->panes[id]->tear_down)
            app->panes[id]->tear_down(app);
        memory_free(app->states[id]);
    }
    for (size_t i = 0; i < app->undo.count; i++)
        position_free(&app->undo.items[i]);
    ARRAY_FREE(app->undo);
    places_free(app);
    position_free(&app->position);
    run_close(&app->run);
    prediction_free(app->prediction);
    buffer_free(&app->predicted);
    buffer_free(&app->headline);
    messages_free(&app->warnings);
    buffer_free(&app->message);
    canvas_free(&app->canvas);
    memory_free(app);
}
