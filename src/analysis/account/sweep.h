/* The sweep through one GPU's time that cuts it into entries. An entry never depends on the period
 * that it is asked for in, so the account of a whole is the sum of its parts'. */
#ifndef GPUSCOPE_ANALYSIS_ACCOUNT_SWEEP_H
#define GPUSCOPE_ANALYSIS_ACCOUNT_SWEEP_H

#include "accountant.h"

/* The work of one class that has begun. Each ends after the one before it. */
typedef struct {
    IndexArray work;
    size_t first;
} Running;

/* What a host gave up by waiting for the GPU. With that lead, it could have been late by as much.
 */
typedef struct {
    int64_t idle_limit; /* the GPU's idle time since the beginning at which it is used up */
    int64_t work_begun; /* how much had when the wait ended */
} LostLead;

typedef struct {
    Accountant *accountant;
    const Trace *trace;
    const Coverage *coverage;
    EntryVisitor visit;
    void *context;
    AccountEntry entry; /* the next, which is filled in where it lies */
    int64_t end;        /* of the period */
    int64_t time;       /* up to which entries were made */
    int64_t idle;       /* from the beginning until then */
    GapWalk walk;       /* its position is the first work that has not begun */
    Running running[CLASS_COUNT];
    const Track *thread; /* that launched last */
    const ProcessTimes *process;
    size_t next_named, next_wait;
    LostLead lead;
} GpuSweep;

/* Passes on the entry, for what of the stretch lies between the sweep's time and the period's end.
 * `named` is the cause that names the stretch's event, or NULL. */
static inline void emit_stretch(GpuSweep *sweep, Situation situation, HostStretch stretch,
                                const Cause *named)
{
    AccountEntry *entry = &sweep->entry;
    Range time = {sweep->time, MIN(stretch.time.end, sweep->end)};
    if (time.end <= time.start)
        return;
    entry->time = time;
    entry->situation = situation;
    entry->host = stretch.event;
    entry->is_self_time = stretch.is_self_time;
    entry->is_continued = stretch.time.start < time.start;
    cause_choose(sweep->accountant, entry, named);
    sweep->visit(sweep->context, entry);
    sweep->time = time.end;
    sweep->idle += entry->part == PART_IDLE ? time.end - time.start : 0;
}

/* The same for time that no host event is to blame for. */
static inline void emit(GpuSweep *sweep, Situation situation, Range time)
{
    emit_stretch(sweep, situation, (HostStretch){time, NO_EVENT, false}, NULL);
}

/* A collective first waits for the last rank. This emits that wait, and returns what follows it. */
static inline HostStretch emit_rank_wait(GpuSweep *sweep, EventId collective, HostStretch stretch)
{
    int64_t wait = number_map_get(&sweep->accountant->rank_waits, collective, 0);
    HostStretch waiting = stretch;
    waiting.time.end = MIN(stretch.time.end, sweep->trace->events.start[collective] + wait);
    emit_stretch(sweep, IN_RANK_WAIT, waiting, NULL);
    stretch.time.start = MAX(stretch.time.start, waiting.time.end);
    return stretch;
}

/* Emits the gap that the sweep is in. `next` ends it, or is NO_EVENT. */
void emit_gap(GpuSweep *sweep, EventId next);

#endif
