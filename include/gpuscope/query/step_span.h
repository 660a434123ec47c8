/* What steps are made of, whether they are annotated or inferred. */
#ifndef GPUSCOPE_QUERY_STEP_SPAN_H
#define GPUSCOPE_QUERY_STEP_SPAN_H

#include "gpuscope/trace/trace.h"

#define NO_STEP UINT32_MAX

/* One process's part in a step. It holds what starts from `time.start` up to `time.end`. */
typedef struct {
    uint32_t process, step;
    int64_t number; /* -1 while it has none */
    Range time;
    uint32_t source;
} StepSpan;

typedef ARRAY(StepSpan) StepSpans;

#endif
