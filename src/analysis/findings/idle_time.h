/* Sorts each GPU's idle time by its cause. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_IDLE_TIME_H
#define GPUSCOPE_ANALYSIS_FINDINGS_IDLE_TIME_H

#include "inspection.h"

/* The part of the selection's span that is start-up; it may be empty. The periods must be there. */
Range find_start_up(const Inspection *inspection);
/* Fills in the idle time of the steady span, and its culprits. */
void sort_idle_time(Inspection *inspection);

#endif
