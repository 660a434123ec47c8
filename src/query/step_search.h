/* What the files that find steps share. */
#ifndef GPUSCOPE_QUERY_STEP_SEARCH_H
#define GPUSCOPE_QUERY_STEP_SEARCH_H

#include "gpuscope/base/search.h"
#include "gpuscope/query/steps.h"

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

#endif
