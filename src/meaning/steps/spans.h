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

static inline StepSpan span_of(uint32_t process, int64_t number, Range time, uint32_t source)
{
    return (StepSpan){process,           NO_STEP, number, time, source, .earlier = NO_EVENT,
                      .queued = NO_EVENT};
}

static inline bool span_holds(const StepSpan *span, int64_t time)
{
    return span->time.start <= time && time < span->time.end;
}

static inline StepSpan *span_at(const Steps *steps, uint32_t process, int64_t time)
{
    size_t first = steps->first_span[process];
    size_t after = first;
    BINARY_SEARCH(after, steps->first_span[process + 1],
                  steps->spans.items[probe].time.start <= time);
    return after > first && time < steps->spans.items[after - 1].time.end
               ? &steps->spans.items[after - 1]
               : NULL;
}

/* NULL if its span was left out. */
StepSpan *span_of_digested_work(const Steps *steps, const Trace *trace, const DigestedWork *work);
/* Gives steps that have their spans their periods. Returns the share of all work that is in them.
 */
double steps_find_periods(Steps *steps, const Trace *trace);
/* Gives spans and steps what they serve. */
void steps_find_stages(Steps *steps, const Trace *trace);
/* After those two, says which are steady. */
void steps_judge(Steps *steps, const Trace *trace, double work_share, bool is_trusted,
                 int64_t missing_until);
/* Adds unnumbered spans for each process whose kernels repeat. */
void steps_infer(StepSpans *spans, const Trace *trace, bool is_network);

#endif
