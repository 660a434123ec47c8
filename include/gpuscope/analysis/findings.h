/* The usual reasons why a job is slow. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_H

#include "gpuscope/analysis/target.h"
#include "gpuscope/query/selection.h"

typedef struct {
    const char *name; /* static */
    Buffer text;
    int64_t cost; /* the time it explains */
    Target target;
} Finding;

typedef ARRAY(Finding) Findings;

/* The costliest first. */
Findings findings_collect(const Selection *selection);
void findings_free(Findings *findings);

#endif
