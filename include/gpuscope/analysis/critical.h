/* The critical path: the chain of work and host time that the run could not be shorter than. */
#ifndef GPUSCOPE_ANALYSIS_CRITICAL_H
#define GPUSCOPE_ANALYSIS_CRITICAL_H

#include "gpuscope/query/selection.h"

/* The first three are the classes of work, in their order. */
typedef enum {
    WAITED_COMPUTE,
    WAITED_COMM,
    WAITED_COPIES,
    WAITED_HOST,
    WAITED_OTHER,
    WAITED_COUNT
} WaitedFor;

/* The stretches of the path that have one type and name. */
typedef struct {
    WaitedFor type;
    const char *name;
    EventId event; /* that of the longest stretch, or NO_EVENT */
    Range longest;
    int64_t time;
} PathPart;

typedef struct {
    ARRAY(PathPart) parts; /* they add up to the span, without the time between captures */
    uint64_t *events; /* a bit for each event that the path goes through, and those around them */
    Interner names;
} CriticalPath;

/* The trace must not be one that replay_refusal() refuses. */
CriticalPath critical_path_find(const Selection *selection);
void critical_path_free(CriticalPath *path);

#endif
