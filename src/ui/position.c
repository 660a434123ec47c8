/* The job that keeps the subset in step with the position, and the stack of earlier positions. */
#include "app.h"

enum { MOST_UNDO = 200 };

/* The subset is of the prediction, so one job makes both. */
typedef struct {
    Filtering *filtering;
    const Recording *recorded;
    const BrowserOptions *options;
    Buffer what_ifs;
    bool predicts_anew;
    Prediction *prediction;
} Choosing;

static void *begin_subset(App *app, Progress *progress)
{
    Choosing *choosing = memory_allocate(1, sizeof *choosing);
    *choosing = (Choosing){filtering_begin(app, progress), &app->run.recording, app->options,
                           .predicts_anew =
                               strcmp(app->position.what_ifs, buffer_text(&app->predicted)) != 0};
    choosing->filtering->needs_index = true;
    buffer_add(&choosing->what_ifs, app->position.what_ifs);
    return choosing;
}

static Prediction *predict(const Choosing *choosing)
{
    const BrowserOptions *options = choosing->options;
    PredictionRequest request = {.batch_size = options->settings.batch_size,
                                 .peaks = options->settings.peaks,
                                 .catalog = options->run.load.catalog};
    Text line;
    for (Text rest = text_of_buffer(&choosing->what_ifs); text_split(&rest, "\n", &line);)
        messages_add_text(&request.changes, line);
    Prediction *prediction = prediction_new(
        choosing->recorded, &request, choosing->filtering->progress, &choosing->filtering->error);
    messages_free(&request.changes);
    return prediction;
}

static void run_subset(void *state)
{
    Choosing *choosing = state;
    if (choosing->predicts_anew && choosing->what_ifs.length) {
        choosing->prediction = predict(choosing);
        if (!choosing->prediction)
            return;
        choosing->filtering->catalog = &choosing->prediction->recording.catalog;
        catalog_find_layers_and_roles(choosing->filtering->catalog);
    } else if (choosing->predicts_anew) {
        choosing->filtering->catalog = &choosing->recorded->catalog;
    }
    filtering_run(choosing->filtering);
}

/* Returns the prediction that was shown until now. */
static Prediction *show_prediction(App *app, const Choosing *choosing)
{
    Prediction *earlier = app->prediction;
    app->prediction = choosing->prediction;
    app->recording = app->prediction ? &app->prediction->recording : &app->run.recording;
    app->trace = &app->recording->trace;
    app->catalog = &app->recording->catalog;
    buffer_set(&app->predicted, buffer_text(&choosing->what_ifs));
    buffer_truncate(&app->headline, 0);
    app->views->add_headline(&app->headline, app->run.subset);
    if (app->prediction && app->prediction->notes.count)
        app_warn(app, "%s", app->prediction->notes.items[0]);
    else if (app->prediction)
        app_say(app, "Prediction: %s. u undoes it.", app->trace->prediction);
    app_notify(app, NOTICE_RECORDING);
    return earlier;
}

static void end_subset(App *app, void *state, bool is_cancelled)
{
    Choosing *choosing = state;
    Prediction *unwanted = choosing->prediction;
    if (filtering_end(app, choosing->filtering, is_cancelled, &app->run.subset)) {
        if (choosing->predicts_anew)
            unwanted = show_prediction(app, choosing);
        if (app->position.event != NO_EVENT && !subset_has(app->run.subset, app->position.event))
            app->position.event = NO_EVENT;
        app_notify(app, NOTICE_SUBSET);
    } else if (!is_cancelled) {
        /* What is shown must be what the title says: what failed is dropped. */
        if (choosing->predicts_anew)
            position_set_what_ifs(app, buffer_text(&app->predicted));
        else
            position_set_filter(app, "", NO_TIME);
    }
    prediction_free(unwanted);
    buffer_free(&choosing->what_ifs);
    memory_free(choosing);
}

static const Job subset_job = {JOB_SUBSET, begin_subset, run_subset, end_subset};

void position_set_filter(App *app, const char *filter, Range steps)
{
    if (strcmp(filter, app->position.filter) == 0 && range_equals(steps, app->position.steps))
        return;
    char *copy = memory_copy_text(filter);
    memory_free(app->position.filter);
    app->position.filter = copy;
    app->position.steps = steps;
    worker_want(&app->worker, &subset_job);
}

void position_set_what_ifs(App *app, const char *lines)
{
    if (strcmp(lines, app->position.what_ifs) == 0)
        return;
    char *copy = memory_copy_text(lines);
    memory_free(app->position.what_ifs);
    app->position.what_ifs = copy;
    worker_want(&app->worker, &subset_job);
}

void position_add_what_if(App *app, const char *what_if)
{
    AUTO(buffer_free) Buffer lines = {0};
    buffer_add(&lines, app->position.what_ifs);
    buffer_separate(&lines, "\n");
    buffer_add(&lines, what_if);
    position_set_what_ifs(app, lines.bytes);
}

Position position_copy(const Position *position)
{
    Position copy = *position;
    copy.filter = memory_copy_text(position->filter);
    copy.what_ifs = memory_copy_text(position->what_ifs);
    return copy;
}

void position_free(Position *position)
{
    memory_free(position->filter);
    memory_free(position->what_ifs);
}

void position_remember(App *app)
{
    if (app->undo.count == MOST_UNDO) {
        position_free(&app->undo.items[0]);
        memmove(app->undo.items, app->undo.items + 1, --app->undo.count * sizeof(Position));
    }
    ARRAY_PUSH(app->undo, position_copy(&app->position));
}

void position_restore(App *app, Position position)
{
    position_set_filter(app, position.filter, position.steps);
    position_set_what_ifs(app, position.what_ifs);
    position_free(&app->position);
    app->position = position;
    app->is_marking = false;
    app_notify(app, NOTICE_UNDO);
}

bool position_undo(App *app)
{
    if (!app->undo.count)
        return false;
    position_restore(app, app->undo.items[--app->undo.count]);
    return true;
}
