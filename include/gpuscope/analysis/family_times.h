/* The time of kernels by family, and how much of it ran on tensor cores. */
#ifndef GPUSCOPE_ANALYSIS_FAMILY_TIMES_H
#define GPUSCOPE_ANALYSIS_FAMILY_TIMES_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/query/selection.h"

typedef struct {
    const char *family; /* static */
    EventId first;
    int64_t count, time;
    int64_t tensor_time,
        plain_time; /* of the kernels known to use tensor cores, and known not to */
} FamilyTime;

typedef ARRAY(FamilyTime) FamilyTimes;

/* The caller frees the array. */
FamilyTimes family_times_measure(const Selection *selection);
/* What puts kernels of one family together. */
Grouping family_grouping(void);

#endif
