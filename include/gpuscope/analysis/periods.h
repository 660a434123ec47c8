/* What can be said of the steps' periods: which are known, and which stand out. */
#ifndef GPUSCOPE_ANALYSIS_PERIODS_H
#define GPUSCOPE_ANALYSIS_PERIODS_H

#include "gpuscope/query/selection.h"

typedef struct {
    bool is_whole;   /* all its work was loaded */
    bool is_known;   /* and so was that of the step before */
    bool is_outlier; /* the first of a capture never is, since it warms up */
} Period;

typedef struct {
    Period *items; /* for each of the catalog's steps */
    int64_t usual; /* the median of the selected ones; 0 if they are too few to have outliers */
    bool may_be_layers; /* they were inferred, and nothing shows that they are whole steps */
    bool lack_launches; /* the host runs ahead, and nothing says which step launched what */
} Periods;

/* A filter does not change a period. The caller frees `items`. */
Periods periods_measure(const Selection *selection);

#endif
