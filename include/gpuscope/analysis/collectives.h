/* Who waits for whom at collectives. */
#ifndef GPUSCOPE_ANALYSIS_COLLECTIVES_H
#define GPUSCOPE_ANALYSIS_COLLECTIVES_H

#include "gpuscope/query/selection.h"

/* How one GPU fared at the collectives that could be matched with other GPUs'. */
typedef struct {
    int64_t collectives, times_last;
    int64_t waited;  /* for the last to arrive */
    int64_t delayed; /* the others, on average, when it was last */
    EventId worst;   /* its latest arrival */
    int64_t worst_delay;
} Arrivals;

/* A new array with one for each GPU; NULL if no collective can be matched. */
Arrivals *match_collectives(const Selection *selection);
/* The GPU that the others clearly wait for, or NO_GPU. */
uint32_t find_straggler(const Selection *selection, const Arrivals *arrivals);

#endif
