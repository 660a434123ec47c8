/* The job that loads counters. */
#include "timeline.h"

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
    *reading = (CounterReading){.recording = &app->run.recording, .progress = progress};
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
        recording_add_counters(&app->run.recording, &reading->batches);
    else if (!is_cancelled)
        app_warn(app, "%s", reading->error.message);
    navigation_rebuild_lanes(app);
    batches_free(&reading->batches);
    memory_free(reading);
}

const Job counters_job = {JOB_COUNTERS, begin_counters, run_counters, end_counters};
