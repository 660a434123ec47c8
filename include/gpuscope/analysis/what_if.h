/* A change to a run, as `50% family:gemm`: the events that match take that share of their time. */
#ifndef GPUSCOPE_ANALYSIS_WHAT_IF_H
#define GPUSCOPE_ANALYSIS_WHAT_IF_H

#include "gpuscope/query/selection.h"

/* In place of a filter, this names the host's time from one launch or wait to the next, wherever
 * that is shorter than LONGEST_LAUNCH_GAP, whether it was traced or not. */
#define LAUNCH_OVERHEAD "launch-overhead"
/* A longer gap is a stall of its own, not the cost of one launch. */
#define LONGEST_LAUNCH_GAP MILLISECOND

typedef struct {
    double factor;
    Subset *subset; /* NULL for LAUNCH_OVERHEAD */
} WhatIf;

/* Checks the text without a trace, and says what must be loaded for its filter. */
bool what_if_check(const char *text, Demand *demand, Error *error);
/* Whatever the result, end with what_if_free(). */
bool what_if_make(WhatIf *what_if, const char *text, const Catalog *catalog, int jobs,
                  Progress *progress, Error *error);
void what_if_free(WhatIf *what_if);

#endif
