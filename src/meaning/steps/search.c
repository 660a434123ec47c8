/* Finds the step of an event or a time. */
#include "spans.h"

StepSpan *span_of_digested_work(const Steps *steps, const Trace *trace, const DigestedWork *work)
{
    const DigestedSpan *stored = &trace->digested->spans.items[work->span];
    return stored->place == NO_TRACK
               ? NULL
               : span_at(steps, trace->tracks.items[stored->place].process, stored->time.start);
}

uint32_t steps_of_digested_work(const Steps *steps, const Trace *trace, const DigestedWork *work)
{
    const StepSpan *span = span_of_digested_work(steps, trace, work);
    return span ? span->step : NO_STEP;
}

SpanList steps_of_gpu(const Steps *steps, size_t gpu)
{
    const size_t *first = &steps->first_span[steps->gpu_processes[gpu]];
    return (SpanList){steps->spans.items + first[0], steps->spans.items + first[1]};
}

size_t steps_periods_started(const Steps *steps, int64_t time)
{
    size_t count = 0;
    BINARY_SEARCH(count, steps->list.count, steps->list.items[probe].period.start <= time);
    return count;
}

uint32_t steps_in_period(const Steps *steps, int64_t time)
{
    size_t started = steps_periods_started(steps, time);
    bool is_inside = started && time <= steps->list.items[started - 1].period.end;
    return is_inside ? (uint32_t)started - 1 : NO_STEP;
}

uint32_t steps_of_event(const Steps *steps, const Trace *trace, const Track *track, EventId event)
{
    if (steps->recorded) {
        trace = steps->recorded_trace;
        steps = steps->recorded;
    }
    event = deciding_event(steps, trace, track, event);
    const StepSpan *span = event == NO_EVENT || !steps->spans.count
                               ? NULL
                               : span_at(steps, track->process, trace->events.start[event]);
    return span ? span->step : NO_STEP;
}

uint32_t steps_at(const Steps *steps, int64_t time)
{
    size_t started = 0;
    BINARY_SEARCH(started, steps->list.count, steps->list.items[probe].time.start <= time);
    return started && time < steps->list.items[started - 1].time.end ? (uint32_t)started - 1
                                                                     : NO_STEP;
}

uint32_t steps_of_range(const Steps *steps, const Trace *trace, EventId event)
{
    if (steps->recorded) {
        trace = steps->recorded_trace;
        steps = steps->recorded;
    }
    const Track *track = event_track(trace, event);
    size_t span = steps->first_span[track->process];
    size_t end = steps->first_span[track->process + 1];
    BINARY_SEARCH(span, end, steps->spans.items[probe].time.start < trace->events.start[event]);
    bool is_its_range = span < end && !track_is_on_gpu(track) &&
                        steps->spans.items[span].time.start == trace->events.start[event] &&
                        steps->spans.items[span].time.end <= event_end(trace, event);
    return is_its_range ? steps->spans.items[span].step : NO_STEP;
}
