/* The GPU work and memory of each step. */
#ifndef GPUSCOPE_ANALYSIS_STEP_TIMES_H
#define GPUSCOPE_ANALYSIS_STEP_TIMES_H

#include "gpuscope/query/selection.h"

typedef struct {
    int64_t busy; /* the union of its work, averaged over GPUs */
    int64_t kernels;
    Range work; /* NO_TIME if it has none */
    int64_t peak_bytes;
    bool has_peak;
} StepTimes;

/* A new array with one for each of the catalog's steps. A step is counted whole, also where its
 * work lies outside the range. */
StepTimes *step_times_measure(const Selection *selection);
/* The same for the work of one GPU, without memory. */
StepTimes *step_times_of_gpu(const Selection *selection, size_t gpu);

#endif
