/* Follows the edges that bound, from the end of a run back to its start. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_PATH_H
#define GPUSCOPE_ANALYSIS_REPLAY_PATH_H

#include "model.h"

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
