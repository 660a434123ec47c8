/* What the files that find steps share. */
#ifndef GPUSCOPE_MEANING_STEPS_SPANS_H
#define GPUSCOPE_MEANING_STEPS_SPANS_H

#include "gpuscope/base/search.h"
#include "gpuscope/meaning/steps.h"

/* The event whose start decides the step of this one; NO_EVENT for work without a launch. */
static inline EventId deciding_event(const Steps *steps, const Trace *trace, const Track *track,
                                     EventId event)
{
    return track->type == TRACK_STREAM && !steps->ignores_launches ? event_link(trace, event)
                                                                   : event;
}

static inline const StepSpan *span_at(const Steps *steps, uint32_t process, int64_t time)
{
    size_t first = steps->first_span[process];
    size_t after = first;
    BINARY_SEARCH(after, steps->first_span[process + 1],
                  steps->spans.items[probe].time.start <= time);
    return after > first && time < steps->spans.items[after - 1].time.end
               ? &steps->spans.items[after - 1]
               : NULL;
}

/* Gives steps that have their spans their periods. */
void steps_find_periods(Steps *steps, const Trace *trace);

/* Steps for a trace that has no annotations of them. */

/* Adds unnumbered spans for each process whose kernels repeat. */
void steps_infer(StepSpans *spans, const Trace *trace);

#endif
