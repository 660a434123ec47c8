/* Runs one job at a time in the background, so that nothing blocks the keyboard or needs a lock. */
#ifndef GPUSCOPE_UI_WORKER_H
#define GPUSCOPE_UI_WORKER_H

#include "gpuscope/base/parallel.h"
#include "pane.h"

/* In order of urgency. The last three give way to the others, and are then done again. */
typedef enum {
    JOB_WRITE,
    JOB_SUBSET,
    JOB_SEARCH,
    JOB_GAP,
    JOB_PATH,
    JOB_COUNTERS,
    JOB_COMPARE,
    JOB_FLAME,
    JOB_HEAT,
    JOB_SAVE,
    JOB_ESTIMATE,
    JOB_TABLE,
    JOB_VERDICT,
    JOB_COUNT
} JobId;

/* begin() copies what the job needs into a new state; run() works on that alone, in the background;
 * end() takes the result, unless the job was cancelled, and frees the state. */
typedef struct {
    JobId id;
    void *(*begin)(App *app, Progress *progress);
    void (*run)(void *state);
    void (*end)(App *app, void *state, bool is_cancelled);
} Job;

typedef struct {
    Task task;
    const Job *running; /* the latest to have been started */
    void *state;
    const Job *wanted[JOB_COUNT];
    int64_t started;
} Worker;

/* A newer request cancels a running one of the same job. */
void worker_want(Worker *worker, const Job *job);
void worker_cancel(Worker *worker, JobId job);
/* Ends the running job if it is over, and starts the next. */
void worker_advance(Worker *worker, App *app);
void worker_stop(Worker *worker, App *app);

/* Whether the job is wanted, or running and not cancelled. */
bool worker_is_busy_with(const Worker *worker, JobId job);
/* Whether any job that does not give way is running or wanted. */
bool worker_has_urgent_job(const Worker *worker);
/* The running job if it has taken long enough to be shown; else JOB_COUNT. */
JobId worker_slow_job(const Worker *worker);

static inline bool job_is_urgent(JobId job)
{
    return job < JOB_ESTIMATE;
}

#endif
