/* Chooses, starts and ends background jobs. */
#include "pane.h"

#define NOTICEABLE (120 * MILLISECOND)

static bool is_running(const Worker *worker, JobId job)
{
    return worker->task.is_running && worker->running->id == job;
}

void worker_want(Worker *worker, const Job *job)
{
    const Job *running = worker->task.is_running ? worker->running : NULL;
    worker->wanted[job->id] = job;
    bool gives_way = running && !job_is_urgent(running->id) && job->id < running->id;
    if (gives_way && !worker->task.progress.cancelled)
        worker->wanted[running->id] = running;
    if (gives_way || running == job)
        worker->task.progress.cancelled = true;
}

void worker_cancel(Worker *worker, JobId job)
{
    worker->wanted[job] = NULL;
    if (is_running(worker, job))
        worker->task.progress.cancelled = true;
}

static JobId most_urgent_wanted(const Worker *worker)
{
    JobId job = 0;
    while (job < JOB_COUNT && !worker->wanted[job])
        job++;
    return job;
}

void worker_advance(Worker *worker, App *app)
{
    if (worker->task.is_running) {
        if (!task_wait(&worker->task, 0))
            return;
        worker->running->end(app, worker->state, worker->task.progress.cancelled);
    }
    JobId next = most_urgent_wanted(worker);
    if (next == JOB_COUNT)
        return;
    worker->running = worker->wanted[next];
    worker->wanted[next] = NULL;
    worker->started = monotonic_nanoseconds();
    worker->state = worker->running->begin(app, &worker->task.progress);
    task_start(&worker->task, worker->running->run, worker->state);
}

void worker_stop(Worker *worker, App *app)
{
    if (!worker->task.is_running)
        return;
    task_stop(&worker->task);
    worker->running->end(app, worker->state, true);
}

void worker_drop(Worker *worker, App *app, JobId job)
{
    worker->wanted[job] = NULL;
    if (is_running(worker, job))
        worker_stop(worker, app);
}

bool worker_is_busy_with(const Worker *worker, JobId job)
{
    return worker->wanted[job] || (is_running(worker, job) && !worker->task.progress.cancelled);
}

bool worker_has_urgent_job(const Worker *worker)
{
    return (worker->task.is_running && job_is_urgent(worker->running->id)) ||
           job_is_urgent(most_urgent_wanted(worker));
}

JobId worker_slow_job(const Worker *worker)
{
    bool is_slow =
        worker->task.is_running && monotonic_nanoseconds() - worker->started > NOTICEABLE;
    /* Nobody waits for the advice, or for what follows it. */
    return is_slow && worker->running->id < JOB_ADVICE ? worker->running->id : JOB_COUNT;
}
