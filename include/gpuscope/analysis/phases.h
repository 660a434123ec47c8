/* How time is split between data loading, forward, backward and optimizer. */
#ifndef GPUSCOPE_ANALYSIS_PHASES_H
#define GPUSCOPE_ANALYSIS_PHASES_H

#include "gpuscope/query/selection.h"

typedef struct {
    int64_t count, cpu, gpu;
    EventId longest;            /* if either of the two below is set */
    bool is_named, is_inferred; /* some of it is known from a range, or only from autograd */
} PhaseTimes;

static inline bool phase_was_seen(const PhaseTimes *times)
{
    return times->is_named || times->is_inferred;
}

/* Fills one for each Phase. That of PHASE_NONE is what the others leave of the steps. */
void phases_measure(const Selection *selection, PhaseTimes times[PHASE_COUNT]);

#endif
