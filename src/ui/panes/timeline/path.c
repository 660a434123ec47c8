/* The job that finds the critical path. */
#include "timeline.h"

typedef struct {
    Selection selection;
    CriticalPath path;
} PathJob;

static void *begin_path(App *app, Progress *progress)
{
    PathJob *job = memory_zeroed(1, sizeof *job);
    job->selection = selection_of(app->run.subset, ALL_TIME, progress);
    return job;
}

static void run_path(void *state)
{
    PathJob *job = state;
    progress_begin(job->selection.progress, "Tracing the path", 0);
    job->path = critical_path_find(&job->selection);
}

static void end_path(App *app, void *state, bool is_cancelled)
{
    PathJob *job = state;
    TimelinePane *pane = timeline_of(app);
    if (!is_cancelled && pane->lights_path) {
        memory_free(pane->path);
        pane->path = job->path.events;
        job->path.events = NULL;
    }
    critical_path_free(&job->path);
    memory_free(job);
}

static const Job path_job = {JOB_PATH, begin_path, run_path, end_path};

void path_refresh(App *app)
{
    TimelinePane *pane = timeline_of(app);
    memory_free(pane->path);
    pane->path = NULL;
    if (pane->lights_path)
        worker_want(&app->worker, &path_job);
}

void path_toggle(App *app, int unused)
{
    (void)unused;
    TimelinePane *pane = timeline_of(app);
    const char *refusal = replay_refusal(app->catalog);
    if (refusal) {
        app_warn(app, "The critical path is unknown: %s.", refusal);
        return;
    }
    pane->lights_path = !pane->path;
    path_refresh(app);
    if (pane->lights_path)
        app_say(app, "What is off the critical path is grey; p again shows all alike.");
}
