/* The CPU and GPU time inside NVTX and user ranges. */
#ifndef GPUSCOPE_ANALYSIS_RANGES_H
#define GPUSCOPE_ANALYSIS_RANGES_H

#include "gpuscope/analysis/branches.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

/* The ranges of one name, at one place in the tree. */
typedef struct {
    EventId first;
    uint32_t parent; /* an earlier branch, or NO_BRANCH */
    Totals cpu, gpu;
    int64_t outermost_cpu;  /* of the calls that no other selected range holds */
    int64_t gpu_span;       /* summed over the ranges: from their first work to their last */
    bool has_several_names; /* which differ in a last number */
} RangeBranch;

typedef ARRAY(RangeBranch) RangeTree;

/* A flat tree has one root for each name. The caller frees the array. */
RangeTree ranges_measure(const Selection *selection, bool is_flat);

#endif
