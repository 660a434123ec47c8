/* What can be said of the steps' periods: which are known, and which stand out. */
#ifndef GPUSCOPE_ANALYSIS_PERIODS_H
#define GPUSCOPE_ANALYSIS_PERIODS_H

#include "gpuscope/query/selection.h"

typedef struct {
    bool is_whole;    /* all its work was loaded */
    bool is_known;    /* and so was that of the step before */
    bool is_start_up; /* it is slow, and so is each before it in its capture */
    bool is_outlier;  /* the first of a capture never is, since it warms up */
} Period;

typedef struct {
    Period *items; /* for each of the catalog's steps */
    int64_t usual; /* the median of the selected ones; 0 if they are too few to have outliers */
    bool may_be_layers; /* they were inferred, and nothing shows that they are whole steps */
    bool lack_launches; /* the host runs ahead, and nothing says which step launched what */

    /* The selected steps whose periods are known, but for those of start-up. */
    int64_t steady_count;
    int64_t step_time; /* their mean period, which unlike a median shows stalls that recur */
    int64_t deviation; /* the standard one, of those periods */
} Periods;

static inline bool period_is_steady(const Period *period)
{
    return period->is_known && !period->is_start_up;
}

/* A filter does not change a period. The caller frees `items`. */
Periods periods_measure(const Selection *selection);

#endif
