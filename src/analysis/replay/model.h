/* What the files of the replay share. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_MODEL_H
#define GPUSCOPE_ANALYSIS_REPLAY_MODEL_H

#include "gpuscope/analysis/replay.h"

/* The replay's graph, as a list of nodes in which each comes after all that it depends on. */

/* A shorter delay after work was ready is the GPU's own, and no sign that it waited. */
#define LONGEST_START_DELAY (10 * MICROSECOND)

typedef enum {
    NODE_CALL,   /* a clock reaches the start of a launch or a waiting call */
    NODE_WAKE,   /* the same after a silence, which the process's leading clock ends */
    NODE_RETURN, /* a clock reaches the end of a waiting call */
    NODE_WORK,   /* work starts */
    NODE_FINISH, /* the kernel of a matched collective ends */
    NODE_NEED,   /* the next node of another type comes after this work */
} NodeType;

enum {
    FOLLOWS_LAUNCH = 1,   /* of work */
    FOLLOWS_PREVIOUS = 2, /* of work: the event that is numbered one lower */
    WAS_HELD = 1,         /* of a return: what it needs ended during the call */
    WAS_QUEUED = 2,       /* of a return: a launch waited for room in the queue */
    IS_PARTICIPANT = 4,   /* to a matched collective */
};

typedef struct {
    EventId event;
    unsigned clock : 24;
    unsigned type : 4;
    unsigned flags : 4;
} Node;

/* From `recorded` on, host time passes at this factor. */
typedef struct {
    int64_t recorded;
    double factor;
} Pace;

/* Between two points, time is stretched evenly. */
typedef struct {
    int64_t recorded, replayed;
} ClockPoint;

/* Threads that wait for each other keep one time: a main thread and its autograd threads, those
 * that share a stream, and those that run its collectives. */
typedef struct {
    uint32_t leader; /* the clock of its process's main work, which may be itself */
    ARRAY(Pace) paces;
    size_t pace; /* the one that holds at the last point */
    ARRAY(ClockPoint) points;
    double last_factor; /* of the stretch that ends at the last point; negative for a wait */
} Clock;

#define NO_CLOCK UINT32_MAX

/* One rank's part in a collective. */
typedef struct {
    uint32_t collective;
    int64_t all_arrived; /* as recorded, on this rank's own clock */
    int64_t released; /* on the host, when it is no longer taken to wait: it may go on to launch */
    EventId last;     /* the participant that arrived last */
} Participation;

struct Replay {
    const Catalog *catalog;
    const Trace *trace;
    Progress *progress;
    bool is_copy; /* it owns only what a run changes: the clocks, `lateness`, `starts` and `ends` */
    WorkFactor work_factor;
    const void *factor_context;
    ARRAY(Node) nodes;
    ARRAY(Clock) clocks;
    uint32_t *track_clocks;          /* NO_CLOCK for a track that launches nothing */
    uint32_t *process_clocks;        /* the leaders; NO_CLOCK likewise */
    NumberMap participation_numbers; /* by event */
    ARRAY(Participation) participations;
    NumberArray lateness; /* for each collective: how much later than recorded its last participant
                             arrives */
    int64_t launch_lag,
        stream_lag;         /* what is usual from a launch, and from work, to the next start */
    int64_t *starts, *ends; /* replayed, of work and launches */
};

/* Fills in the clocks, given the collectives that run on the host. */
void replay_find_clocks(Replay *replay, const IndexArray *host_participants);
/* Fills in the nodes. */
void replay_order(Replay *replay, const uint64_t *launches, const uint64_t *self_awaiting);

/* NULL for an event that is no participant. */
static inline const Participation *replay_participation(const Replay *replay, EventId event)
{
    int64_t number = number_map_get(&replay->participation_numbers, event, -1);
    return number < 0 ? NULL : &replay->participations.items[number];
}

/* When a launch had done its part for work, whose stream was busy until `stream_free`. */
static inline int64_t launch_moment(const Trace *trace, EventId work, int64_t stream_free)
{
    Range call = event_range(trace, event_link(trace, work));
    int64_t start = trace->events.start[work];
    if (call.end <= start)
        return call.end;
    /* A call that is still running may be waiting for the stream, and not the stream for it. */
    return stream_free > call.start ? call.start : MAX(start, call.start);
}

/* The recorded time of a return. */
static inline int64_t return_moment(const Replay *replay, EventId call, unsigned flags)
{
    return flags & IS_PARTICIPANT ? replay_participation(replay, call)->released
                                  : event_end(replay->trace, call);
}

/* These two are of the last run. */
static inline Range replay_work_time(const Replay *replay, EventId work)
{
    return (Range){replay->starts[work], replay->ends[work]};
}

int64_t replay_host_time(const Replay *replay, const Track *track, int64_t time);

static inline uint32_t clock_of_call(const Replay *replay, EventId call)
{
    return replay->track_clocks[track_index(replay->trace, event_track(replay->trace, call))];
}

/* It saturates. */
static inline int64_t time_after(int64_t time, int64_t length)
{
    return MIN(saturating_add(time, length), TIME_LIMIT - 1);
}

/* Where a moment in or after a recorded stretch lies, once that stretch has moved. */
static inline int64_t time_within(Range recorded, Range replayed, int64_t time)
{
    if (time >= recorded.end)
        return time_after(replayed.end, time - recorded.end);
    int64_t offset = amount_scaled(
        time - recorded.start, ratio(replayed.end - replayed.start, recorded.end - recorded.start));
    return MIN(replayed.start + offset, replayed.end);
}

/* Starts the clocks again, with the paces that the changes give them. */
void clocks_reset(Replay *replay, const WhatIf *changes, size_t count);
/* What the host time from its last point until `time` would now take. */
int64_t clock_peek(const Clock *clock, int64_t time);
/* Lets the time pass, times a further factor. */
void clock_advance(Clock *clock, int64_t time, double factor);
/* Ends a wait at these times. */
void clock_jump(Clock *clock, ClockPoint point);

/* Follows the edges that bound, from the end of a run back to its start. */
typedef enum {
    STRETCH_WORK,
    STRETCH_HOST,
    STRETCH_AFTER_LAUNCH,
    STRETCH_AFTER_WORK,
    STRETCH_UNKNOWN
} StretchType;

/* `event` is the work, the work that was delayed, or a call of the thread that the time is spent
 * on. */
typedef void (*StretchVisitor)(void *context, StretchType type, EventId event, Range time);

/* The stretches follow each other without a gap, the latest first, from the end of `last` back to
 * `start`. */
void path_trace(const Replay *replay, EventId last, int64_t start, StretchVisitor visit,
                void *context);

#endif
