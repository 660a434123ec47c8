/* Makes a subset in the background. */
#include "app.h"

Filtering *filtering_begin(const App *app, Progress *progress)
{
    Filtering *filtering = memory_allocate(1, sizeof *filtering);
    *filtering = (Filtering){.catalog = app->catalog,
                             .steps = app->position.steps,
                             .jobs = app->run.recording.jobs,
                             .progress = progress};
    buffer_add(&filtering->filter, app->position.filter);
    return filtering;
}

void filtering_run(void *state)
{
    Filtering *filtering = state;
    filtering->subset =
        subset_new(filtering->catalog, (Criteria){filtering->filter.bytes, filtering->steps},
                   filtering->jobs, filtering->progress, &filtering->error);
    if (filtering->subset && filtering->needs_index && !progress_cancelled(filtering->progress))
        subset_index(filtering->subset, filtering->jobs);
}

bool filtering_end(App *app, Filtering *filtering, bool is_cancelled, Subset **place)
{
    bool is_done = filtering->subset && !is_cancelled;
    if (!filtering->subset && !is_cancelled) {
        app_warn(app, "%s", filtering->error.message);
        app_notify(app, NOTICE_FILTER_FAILED);
    }
    subset_free(is_done ? *place : filtering->subset);
    if (is_done)
        *place = filtering->subset;
    buffer_free(&filtering->filter);
    memory_free(filtering);
    return is_done;
}
