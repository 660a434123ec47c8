/* The selected GPU work by when it was launched, to be summed over any stretch of a thread in O(log
 * n). */
#ifndef GPUSCOPE_ANALYSIS_LAUNCHED_H
#define GPUSCOPE_ANALYSIS_LAUNCHED_H

#include "gpuscope/query/selection.h"

typedef struct {
    int64_t time; /* summed */
    Range extent; /* NO_TIME if there is no work */
} Launched;

typedef struct {
    int64_t start;  /* of the launch */
    EventId thread; /* the first event of its track */
    EventId work;
} LaunchPlace;

typedef struct {
    const Trace *trace;
    ARRAY(LaunchPlace) places; /* by thread, then by the launch's start */
    Launched *sums;            /* a binary tree whose leaves are the places; its root is 1 */
} LaunchIndex;

/* It holds only the launches of threads that have crossed scopes. */
LaunchIndex launch_index_build(const Selection *selection);
void launch_index_free(LaunchIndex *index);
/* The work of the thread's launches that lie within the time. */
Launched launch_index_sum(const LaunchIndex *index, const Track *thread, Range time);

#endif
