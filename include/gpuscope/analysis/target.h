/* A place that a figure comes from, and that Enter leads to. */
#ifndef GPUSCOPE_ANALYSIS_TARGET_H
#define GPUSCOPE_ANALYSIS_TARGET_H

#include "gpuscope/analysis/grouping.h"

typedef enum {
    TARGET_NONE,
    TARGET_INSTANCES, /* `event` is one of them, and `by` what they share besides their name */
    TARGET_EVENT,
    TARGET_TIME,  /* `event` is on the lane to go to, or is NO_EVENT */
    TARGET_ENTRY, /* `event` is the index of a report's entry */
} TargetType;

typedef struct {
    TargetType type;
    EventId event;
    Grouping by;
    Range time;
} Target;

static inline Target target_event(EventId event)
{
    return (Target){.type = TARGET_EVENT, .event = event};
}

static inline Target target_time(Range time, EventId event)
{
    return (Target){.type = TARGET_TIME, .event = event, .time = time};
}

#endif
