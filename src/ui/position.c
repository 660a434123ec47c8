/* The job that keeps the subset in step with the position, and the stack of earlier positions. */
#include "position.h"

#include "filtering.h"

enum { MOST_UNDO = 200 };

static void *begin_subset(App *app, Progress *progress)
{
    Filtering *filtering = filtering_begin(app, progress);
    filtering->needs_index = true;
    return filtering;
}

static void end_subset(App *app, void *state, bool is_cancelled)
{
    if (!filtering_end(app, state, is_cancelled, &app->run.subset)) {
        /* What is shown must be what the title says: a filter that failed is dropped. */
        if (!is_cancelled)
            position_set_filter(app, "", NO_TIME);
        return;
    }
    if (app->position.event != NO_EVENT && !subset_has(app->run.subset, app->position.event))
        app->position.event = NO_EVENT;
    app_notify(app, NOTICE_SUBSET);
}

static const Job subset_job = {JOB_SUBSET, begin_subset, filtering_run, end_subset};

void position_set_filter(App *app, const char *filter, Range steps)
{
    if (strcmp(filter, app->position.filter) == 0 && range_equals(steps, app->position.steps))
        return;
    char *copy = memory_copy_text(filter);
    free(app->position.filter);
    app->position.filter = copy;
    app->position.steps = steps;
    worker_want(&app->worker, &subset_job);
}

void position_remember(App *app)
{
    if (app->undo.count == MOST_UNDO) {
        free(app->undo.items[0].filter);
        memmove(app->undo.items, app->undo.items + 1, --app->undo.count * sizeof(Position));
    }
    ARRAY_PUSH(app->undo, app->position);
    ARRAY_LAST(app->undo).filter = memory_copy_text(app->position.filter);
}

bool position_undo(App *app)
{
    if (!app->undo.count)
        return false;
    Position earlier = app->undo.items[--app->undo.count];
    position_set_filter(app, earlier.filter, earlier.steps);
    free(app->position.filter);
    app->position = earlier;
    app->is_marking = false;
    app_notify(app, NOTICE_UNDO);
    return true;
}
