/* The state of the sweep through a recording that puts the nodes in order. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_SWEEP_H
#define GPUSCOPE_ANALYSIS_REPLAY_SWEEP_H

#include "model.h"

/* A wait of a stream or of the host that the trace has a record of. */
typedef struct {
    int64_t time;     /* at which the host asked for it */
    int64_t recorded; /* when the awaited event was; `time` if the record does not say */
    uint32_t awaited; /* a track, or NO_TRACK likewise */
    int64_t gpu;      /* the number of the device that is awaited as a whole, or -1 */
} RecordedWait;

typedef ARRAY(RecordedWait) RecordedWaits;

/* What is kept for each track. */
typedef struct {
    IndexArray events; /* by start: a thread's calls, or the work of a stream with several rows */
    size_t next;
    uint32_t process; /* for a stream, the one that launches to it */
    EventId last;     /* a stream's last work, or the last that a thread's own call waits for */
    const Track *launcher; /* of a stream's last work */
    bool is_unsynchronized;
    RecordedWaits waits; /* by time */
    size_t next_wait;
} TrackState;

typedef struct {
    EventId last_ended;
    int64_t queued;            /* launches whose work has not begun */
    RecordedWaits waits;       /* of its threads, by time */
    IndexArray streams;        /* all */
    IndexArray unsynchronized; /* those that have run work since the device was last waited for */
} ProcessState;

typedef struct {
    int64_t time;      /* of its last node */
    EventId last_work; /* of the work that has begun, the last that it launched */
} ClockState;

typedef struct {
    Replay *replay;
    const Trace *trace;
    const uint64_t *launches, *self_awaiting; /* bitsets of calls */
    uint8_t *awaited;                         /* an Awaited for each name */
    TrackState *tracks;
    ProcessState *processes;
    ClockState *clocks;
} SweepState;

/* Gives each stream and process the waits that the trace has records of. */
void sweep_read_stream_waits(SweepState *sweep);
/* These add a NODE_NEED for each piece of work on other streams that this work waited for, and for
 * each that a call did. The second returns the latest recorded end among them, or -TIME_LIMIT. */
void sweep_add_work_needs(SweepState *sweep, uint32_t stream, EventId work);
int64_t sweep_add_call_needs(SweepState *sweep, uint32_t thread, EventId call);

/* A long call of the system, such as sem_wait, that is no part of a call of the runtime. */
static inline bool is_blocked_call(const Trace *trace, EventId event)
{
    if (event_kind(trace, event) != KIND_OTHER || trace->events.duration[event] < SHORTEST_STALL)
        return false;
    return event_link(trace, event) == NO_EVENT ||
           event_kind(trace, event_link(trace, event)) != KIND_API;
}

static inline void sweep_add_need(SweepState *sweep, EventId work)
{
    ARRAY_PUSH(sweep->replay->nodes, (Node){.event = work, .type = NODE_NEED});
}

#endif
