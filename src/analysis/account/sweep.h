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
    Period period;
    int64_t time; /* up to which entries were made */
    int64_t idle; /* from the beginning until then */
    GapWalk walk; /* its position is the first work that has not begun */
    Running running[CLASS_COUNT];
    const Track *thread; /* that launched last */
    const ProcessTimes *process;
    size_t next_named, next_wait;
    LostLead lead;
} GpuSweep;

/* Passes on what of the entry lies between the sweep's time and the period's end. */
static inline void emit(GpuSweep *sweep, AccountEntry entry, const Cause *named)
{
    entry.is_continued |= entry.time.start < sweep->time;
    entry.time = (Range){sweep->time, MIN(entry.time.end, sweep->period.time.end)};
    if (entry.time.end <= entry.time.start)
        return;
    entry.gpu = sweep->period.gpu;
    entry.step = sweep->period.step;
    cause_choose(sweep->accountant, &entry, named);
    sweep->visit(sweep->context, &entry);
    sweep->time = entry.time.end;
    sweep->idle += entry.part == PART_IDLE ? range_length(entry.time) : 0;
}

/* The same for what may be a collective, which first waits for the last rank. */
static inline void emit_collective(GpuSweep *sweep, AccountEntry entry, const Cause *named)
{
    EventId event = entry_blamed(&entry);
    int64_t wait = number_map_get(&sweep->accountant->rank_waits, event, 0);
    AccountEntry waiting = entry;
    waiting.situation = IN_RANK_WAIT;
    waiting.time.end = MIN(entry.time.end, sweep->trace->events.start[event] + wait);
    emit(sweep, waiting, NULL);
    entry.time.start = MAX(entry.time.start, waiting.time.end);
    emit(sweep, entry, named);
}

/* Emits the gap that the sweep is in. `next` ends it, or is NO_EVENT. */
void emit_gap(GpuSweep *sweep, EventId next);

#endif
