/* Steps for a trace that has no annotations of them. */
#ifndef GPUSCOPE_QUERY_INFER_STEPS_H
#define GPUSCOPE_QUERY_INFER_STEPS_H

#include "gpuscope/query/step_span.h"

/* Adds unnumbered spans for each process whose kernels repeat. */
void steps_infer(StepSpans *spans, const Trace *trace);

#endif
