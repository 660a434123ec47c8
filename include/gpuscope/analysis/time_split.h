/* Where the time went: the average GPU's, and the host's. */
#ifndef GPUSCOPE_ANALYSIS_TIME_SPLIT_H
#define GPUSCOPE_ANALYSIS_TIME_SPLIT_H

#include "gpuscope/query/selection.h"

/* The classes and idle time add up to the span. */
typedef struct {
    int64_t gpu_count;
    int64_t exposed[CLASS_COUNT]; /* see covered_exposed() */
    int64_t idle;
} GpuSplit;

GpuSplit time_split_gpus(const Selection *selection);

typedef struct {
    int64_t count;
    int64_t time; /* summed over threads, without counting an event inside another of its kind */
    EventId first;
} HostTotal;

/* Of the API calls or the operators. */
HostTotal time_split_host(const Selection *selection, Kind kind);

#endif
