/* What the host was doing during a long gap, as far as anything tells. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_STALLS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_STALLS_H

#include "evidence.h"
#include "gpuscope/analysis/gaps.h"

/* Any of the events may be NO_EVENT. */
typedef struct {
    Range time;
    const Track *thread;   /* NULL if none is known */
    EventId culprit;       /* what takes the time, and does little else */
    EventId innermost;     /* the deepest event that covers half of it */
    EventId before, after; /* without a culprit: the events that it lies between */
    bool is_sampled;       /* stall_describe() found CPU samples */
} Stall;

Stall stall_examine(const Catalog *catalog, const Gap *gap);
/* Adds "in read_shard", or else whatever narrows the place down, and sets the origin. */
void stall_describe(Finding *finding, Inspection *inspection, Stall *stall);
/* Adds a sentence on what to do, or what to record. */
void stall_advise(Finding *finding, const Trace *trace, const Stall *stall);

#endif
