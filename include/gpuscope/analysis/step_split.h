/* A run's step time, and what its mean GPU does in it. */
#ifndef GPUSCOPE_ANALYSIS_STEP_SPLIT_H
#define GPUSCOPE_ANALYSIS_STEP_SPLIT_H

#include "gpuscope/query/selection.h"

/* The classes of work, as far as they are exposed, and then idle time. */
enum { PART_IDLE = CLASS_COUNT, PART_COUNT };

/* Without steps it is of the whole span. */
typedef struct {
    int64_t steps; /* the steady ones */
    int64_t time, deviation;
    int64_t parts[PART_COUNT]; /* all 0 without a GPU */
} StepSplit;

/* The subset must be indexed. */
StepSplit step_split_measure(const Selection *selection);

#endif
