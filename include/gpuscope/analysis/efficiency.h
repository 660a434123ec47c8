/* How near each operator comes to what its GPU can do. */
#ifndef GPUSCOPE_ANALYSIS_EFFICIENCY_H
#define GPUSCOPE_ANALYSIS_EFFICIENCY_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/peaks.h"
#include "gpuscope/query/selection.h"

/* The calls of one operator with one shape and type, on one model of GPU. */
typedef struct {
    EventId first;
    Cost cost;             /* of the first */
    const GpuPeaks *peaks; /* or NULL */
    int64_t count, time;   /* of all the work that they launched */
    int64_t flops, bytes;
    int64_t tensor_time, plain_time; /* in kernels known to use tensor cores, and known not to */
    double peak_flops;               /* a second; 0 if unknown */
    int64_t least_time;              /* at the GPU's peaks; 0 if unknown */
} Workload;

typedef struct {
    ARRAY(Workload) workloads;
    int64_t selected_time, covered_time; /* of the selected work, and of that with a formula */
    int64_t flops;
    int64_t recorded_time; /* summed over the GPUs */
    double peak_time;      /* that the arithmetic takes at its peaks; 0 if those are unknown */
} Efficiency;

/* An operator counts as in the call tree, and always with all its work, so that no selection can
 * flatter its rate. The caller frees the workloads. */
Efficiency efficiency_measure(const Selection *selection, GivenPeaks given);
/* What puts the calls of a workload together. */
Grouping workload_grouping(void);

#endif
