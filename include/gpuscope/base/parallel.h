/* Threads, loops split between them, and the progress and cancelling of long work. */
#ifndef GPUSCOPE_BASE_PARALLEL_H
#define GPUSCOPE_BASE_PARALLEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Shared between the thread that works and the one that watches. Every function takes NULL. */
typedef struct {
    _Atomic(const char *) activity;   /* static text such as "Loading" */
    atomic_uint_fast64_t done, total; /* in any unit; a total of 0 means unknown */
    atomic_bool cancelled;
} Progress;

void progress_begin(Progress *progress, const char *activity, uint64_t total);
void progress_advance(Progress *progress, uint64_t amount);
/* From 0 to 1. */
double progress_fraction(const Progress *progress);

static inline bool progress_cancelled(const Progress *progress)
{
    return progress && atomic_load_explicit(&progress->cancelled, memory_order_relaxed);
}

/* The cores this process may use, by its affinity and its cgroup. */
int parallel_default_jobs(void);

/* Starts a thread that takes no asynchronous signals and has a stack deep enough for the demangler.
 */
bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* Calls `run` once for each index below `count`, on up to `jobs` threads, and waits for all. */
void parallel_for(int jobs, size_t count, void (*run)(void *context, size_t index), void *context);

/* The same for stretches of the indexes, which start at multiples of PARALLEL_SPAN. */
enum { PARALLEL_SPAN = 1 << 16 };
void parallel_spans(int jobs, size_t count, void (*run)(void *context, size_t first, size_t end),
                    void *context);

/* The threads that a part of some work should have, while the other parts run too. */
static inline int parallel_share(int jobs, size_t part, size_t whole)
{
    return whole ? (int)(((size_t)jobs * part + whole - 1) / whole) : 1;
}

/* One function running in the background. The descriptor `finished` becomes readable at its end. */
typedef struct {
    void (*run)(void *context);
    void *context;
    Progress progress;
    pthread_t thread;
    int finished, finishing;
    bool is_running;
} Task;

void task_start(Task *task, void (*run)(void *context), void *context);
/* Waits that long at most. Once it has returned true the task is over and may be started again. */
bool task_wait(Task *task, int milliseconds);
/* Waits likewise, but leaves the task to be ended by task_wait(). */
bool task_has_finished(const Task *task, int milliseconds);
/* Cancels the task, if it is running, and waits for it. */
void task_stop(Task *task);

/* A clock for waits and timeouts. */
int64_t monotonic_nanoseconds(void);

#endif
