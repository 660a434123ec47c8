/* The background jobs that change what is loaded or selected. */
#include "app.h"

typedef struct {
    const Catalog *catalog;
    Buffer filter;
    Range steps;
    bool needs_index;
    int jobs;
    Progress *progress;
    Subset *subset;
    Error error;
} Filtering;

static Filtering *begin_filtering(const App *app, Progress *progress)
{
    Filtering *filtering = memory_allocate(1, sizeof *filtering);
    *filtering = (Filtering){.catalog = app->catalog,
                             .steps = app->position.steps,
                             .jobs = app->recording.jobs,
                             .progress = progress};
    buffer_add(&filtering->filter, app->position.filter);
    return filtering;
}

static void run_filtering(void *state)
{
    Filtering *filtering = state;
    filtering->subset =
        subset_new(filtering->catalog, (Criteria){filtering->filter.bytes, filtering->steps},
                   filtering->jobs, filtering->progress, &filtering->error);
    if (filtering->subset && filtering->needs_index && !progress_cancelled(filtering->progress))
        subset_index(filtering->subset, filtering->jobs);
}

/* Swaps the result into `place` and frees the rest. False if there is no result. */
static bool end_filtering(App *app, Filtering *filtering, bool is_cancelled, Subset **place)
{
    bool is_done = filtering->subset && !is_cancelled;
    if (!filtering->subset && !is_cancelled) {
        app->filter_error = filtering->error;
        app_warn(app, "%s", filtering->error.message);
    }
    subset_free(is_done ? *place : filtering->subset);
    if (is_done)
        *place = filtering->subset;
    buffer_free(&filtering->filter);
    free(filtering);
    return is_done;
}

static void *begin_subset(App *app, Progress *progress)
{
    Filtering *filtering = begin_filtering(app, progress);
    filtering->needs_index = true;
    return filtering;
}

static void end_subset(App *app, void *state, bool is_cancelled)
{
    if (!end_filtering(app, state, is_cancelled, &app->subset)) {
        /* What is shown must be what the title says: a filter that failed is dropped. */
        if (!is_cancelled)
            app_set_filter(app, "", NO_TIME);
        return;
    }
    subset_free(app->matches);
    app->matches = NULL;
    app->whole_shares.count = 0;
    if (app->position.event != NO_EVENT && !subset_has(app->subset, app->position.event))
        app->position.event = NO_EVENT;
    app_rebuild_lanes(app);
    worker_want(app, JOB_TABLE);
}

const Job subset_job = {begin_subset, run_filtering, end_subset};

static void *begin_search(App *app, Progress *progress)
{
    Filtering *filtering = begin_filtering(app, progress);
    buffer_printf(&filtering->filter, " %s",
                  ARRAY_LAST(app->prompt_editors[PROMPT_SEARCH].history));
    return filtering;
}

static void end_search(App *app, void *state, bool is_cancelled)
{
    if (end_filtering(app, state, is_cancelled, &app->matches))
        jump_to_match(app, app->direction);
}

const Job search_job = {begin_search, run_filtering, end_search};

typedef struct {
    const Recording *recording;
    Progress *progress;
    Batches batches;
    bool is_read;
    Error error;
} CounterReading;

static void *begin_counters(App *app, Progress *progress)
{
    CounterReading *reading = memory_allocate(1, sizeof *reading);
    *reading = (CounterReading){.recording = &app->recording, .progress = progress};
    return reading;
}

static void run_counters(void *state)
{
    CounterReading *reading = state;
    reading->is_read = recording_read_counters(reading->recording, &reading->batches,
                                               reading->progress, &reading->error);
}

static void end_counters(App *app, void *state, bool is_cancelled)
{
    CounterReading *reading = state;
    if (reading->is_read && !is_cancelled)
        recording_add_counters(&app->recording, &reading->batches);
    else if (!is_cancelled)
        app_warn(app, "%s", reading->error.message);
    app_rebuild_lanes(app);
    batches_free(&reading->batches);
    free(reading);
}

const Job counters_job = {begin_counters, run_counters, end_counters};

typedef struct {
    char *path;
    LoadOptions options;
    Recording *recording;
    bool is_open;
    Error error;
} Opening;

static void *begin_compare(App *app, Progress *progress)
{
    Opening *opening = memory_allocate(1, sizeof *opening);
    *opening =
        (Opening){.path = memory_copy_text(ARRAY_LAST(app->prompt_editors[PROMPT_COMPARE].history)),
                  .options = app->options->load,
                  .recording = memory_zeroed(1, sizeof(Recording))};
    opening->options.progress = progress;
    return opening;
}

static void run_compare(void *state)
{
    Opening *opening = state;
    opening->is_open = recording_open(opening->recording, (const char *const[]){opening->path}, 1,
                                      &opening->options, &opening->error);
}

static void end_compare(App *app, void *state, bool is_cancelled)
{
    Opening *opening = state;
    Recording *unwanted = opening->recording;
    if (opening->is_open && !is_cancelled) {
        unwanted = app->other;
        app->other = opening->recording;
        sheet_compare(app, 1);
    } else if (!is_cancelled) {
        app_warn(app, "%s", opening->error.message);
    }
    if (unwanted)
        recording_close(unwanted);
    free(unwanted);
    free(opening->path);
    free(opening);
}

const Job compare_job = {begin_compare, run_compare, end_compare};
