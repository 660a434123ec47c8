/* The GPU work and memory of each step, and which steps stand out. */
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

/* The median length of the selected steps; 0 if there are too few to call any an outlier. */
int64_t usual_step_length(const Selection *selection);
/* The first step of a run is warm-up, and is expected to be slow. */
bool is_outlier_step(const Steps *steps, size_t index, int64_t usual_length);

#endif
