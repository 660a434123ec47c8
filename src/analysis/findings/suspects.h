/* When each process was doing something that is known to keep a GPU waiting. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_SUSPECTS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_SUSPECTS_H

#include "inspection.h"

/* The types of idle time before IDLE_LONG have suspects. */
enum { SUSPECT_TYPE_COUNT = IDLE_LONG };

/* In order of time, and apart. */
typedef ARRAY(Ranked) Stretches;

typedef struct {
    Stretches types[SUSPECT_TYPE_COUNT];
} Suspects;

/* One for each process. */
Suspects *suspects_find(const Inspection *inspection);
void suspects_free(Suspects *suspects, size_t count);
/* Whether a copy holds its host up and is large enough for that to be about the copy. A small one
 * is a wait for the GPU. */
bool is_blocking_transfer(const Trace *trace, EventId copy);
bool is_in_outlier_step(const Inspection *inspection, int64_t time);

#endif
