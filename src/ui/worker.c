/* Runs one job at a time in the background, so that nothing blocks the keyboard. */
#include "app.h"

#define NOTICEABLE (120 * MILLISECOND)

static const Job *const jobs[JOB_COUNT] = {&write_job,    &subset_job,  &search_job,   &gap_job,
                                           &counters_job, &compare_job, &estimate_job, &table_job};

static bool is_running(const Worker *worker, JobId job)
{
    return worker->task.is_running && worker->running == job;
}

void worker_want(App *app, JobId job)
{
    Worker *worker = &app->worker;
    worker->wanted |= 1U << job;
    /* A newer request supersedes its own kind. Tables and estimates give way, and are done again.
     */
    bool gives_way =
        worker->task.is_running && worker->running >= JOB_ESTIMATE && job < worker->running;
    if (gives_way && !worker->task.progress.cancelled)
        worker->wanted |= 1U << worker->running;
    if (gives_way || is_running(worker, job))
        worker->task.progress.cancelled = true;
}

void worker_cancel(App *app, JobId job)
{
    app->worker.wanted &= ~(1U << job);
    if (is_running(&app->worker, job))
        app->worker.task.progress.cancelled = true;
}

bool worker_is_busy_with(const App *app, JobId job)
{
    return (app->worker.wanted >> job & 1) ||
           (is_running(&app->worker, job) && !app->worker.task.progress.cancelled);
}

void worker_advance(App *app)
{
    Worker *worker = &app->worker;
    if (worker->task.is_running) {
        if (!task_wait(&worker->task, 0))
            return;
        jobs[worker->running]->end(app, worker->state, worker->task.progress.cancelled);
    }
    if (!worker->wanted)
        return;
    worker->running = (JobId)__builtin_ctz(worker->wanted);
    worker->wanted &= ~(1U << worker->running);
    worker->started = monotonic_nanoseconds();
    worker->state = jobs[worker->running]->begin(app, &worker->task.progress);
    task_start(&worker->task, jobs[worker->running]->run, worker->state);
}

void worker_stop(App *app)
{
    if (!app->worker.task.is_running)
        return;
    task_stop(&app->worker.task);
    jobs[app->worker.running]->end(app, app->worker.state, true);
}

bool worker_is_slow(const App *app)
{
    return app->worker.task.is_running &&
           monotonic_nanoseconds() - app->worker.started > NOTICEABLE;
}
