/* Runs loops and tasks on threads. */
#include "gpuscope/base/parallel.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/base/limits.h"
#include "gpuscope/base/units.h"

enum { STACK_BYTES = 8 << 20 };

void progress_begin(Progress *progress, const char *activity, uint64_t total)
{
    if (!progress)
        return;
    progress->done = 0;
    progress->total = total;
    progress->activity = activity;
}

void progress_advance(Progress *progress, uint64_t amount)
{
    if (progress)
        progress->done += amount;
}

double progress_fraction(const Progress *progress)
{
    uint64_t total = progress ? progress->total : 0;
    double fraction = total ? (double)progress->done / (double)total : 0;
    return MIN(fraction, 1);
}

int parallel_default_jobs(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)MAX(MIN((uint64_t)MAX(cores, 1), cgroup_cores(CGROUP_OF_THIS_PROCESS)), 1);
}

bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    static const int asynchronous[] = {SIGINT,   SIGTERM, SIGHUP, SIGQUIT,
                                       SIGWINCH, SIGTSTP, SIGCONT};
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(asynchronous); i++)
        sigaddset(&blocked, asynchronous[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

typedef struct {
    void (*run)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Loop;

static void *run_loop(void *argument)
{
    Loop *loop = argument;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->run(loop->context, index);
    return NULL;
}

void parallel_for(int jobs, size_t count, void (*run)(void *context, size_t index), void *context)
{
    Loop loop = {run, context, count, 0};
    size_t wanted = MIN((size_t)MAX(jobs, 1), count);
    AUTO_FREE pthread_t *helpers = memory_allocate(wanted, sizeof *helpers);
    size_t started = 0;
    while (started + 1 < wanted && thread_start(&helpers[started], run_loop, &loop))
        started++;
    run_loop(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
}

typedef struct {
    void (*run)(void *context, size_t first, size_t end);
    void *context;
    size_t count;
} Spans;

static void run_span(void *context, size_t index)
{
    const Spans *spans = context;
    spans->run(spans->context, index * PARALLEL_SPAN,
               MIN((index + 1) * PARALLEL_SPAN, spans->count));
}

void parallel_spans(int jobs, size_t count, void (*run)(void *context, size_t first, size_t end),
                    void *context)
{
    parallel_for(jobs, (count + PARALLEL_SPAN - 1) / PARALLEL_SPAN, run_span,
                 &(Spans){run, context, count});
}

static void *run_task(void *argument)
{
    Task *task = argument;
    task->run(task->context);
    close(task->finishing);
    return NULL;
}

void task_start(Task *task, void (*run)(void *context), void *context)
{
    int ends[2];
    if (pipe(ends) != 0)
        emergency_out_of_memory();
    *task = (Task){.run = run,
                   .context = context,
                   .finished = ends[0],
                   .finishing = ends[1],
                   .is_running = true};
    if (!thread_start(&task->thread, run_task, task))
        emergency_out_of_memory();
}

static void join_task(Task *task)
{
    pthread_join(task->thread, NULL);
    close(task->finished);
    task->is_running = false;
}

bool task_has_finished(const Task *task, int milliseconds)
{
    struct pollfd finished = {.fd = task->finished, .events = POLLIN};
    return !task->is_running || poll(&finished, 1, milliseconds) > 0;
}

bool task_wait(Task *task, int milliseconds)
{
    if (task->is_running && task_has_finished(task, milliseconds))
        join_task(task);
    return !task->is_running;
}

void task_stop(Task *task)
{
    if (!task->is_running)
        return;
    task->progress.cancelled = true;
    join_task(task);
}

int64_t monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
