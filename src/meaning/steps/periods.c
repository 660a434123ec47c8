/* Works out the period of each step, from the times of its ranges and its work. */
#include "gpuscope/base/bitset.h"
#include "gpuscope/meaning/frameworks.h"
#include "spans.h"

/* Work that starts this long after its launch was in a queue. An idle GPU takes microseconds. */
#define SHORTEST_QUEUE MILLISECOND

/* Where a span's GPUs spend most of their time. */
typedef struct {
    int64_t time;
    EventId first;
} MainStream;

typedef struct {
    Steps *steps;
    const Trace *trace;
    uint64_t *optimizer_names;
    MainStream *main_streams; /* for each span */
    int64_t time_in_steps, time;
} WorkSurvey;

static void note_work(const WorkSurvey *survey, StepSpan *span, EventId work)
{
    const Trace *trace = survey->trace;
    NameId name = trace->events.name[work];
    span->has_work = true;
    if (event_kind(trace, work) == KIND_KERNEL) {
        span->kernels_hash += trace->names.stored.entries.items[name].hash;
        span->updates_weights |= bitset_has(survey->optimizer_names, name);
    } else if (event_kind(trace, work) == KIND_MEMCPY) {
        span->takes_input |= event_payload(trace, work)->direction == COPY_TO_DEVICE;
    }
}

/* Neighbours on a stream are nearly always of one step, so it takes them in runs. */
static EventId survey_run(WorkSurvey *survey, const Track *stream, EventId first, EventId end)
{
    Steps *steps = survey->steps;
    const Trace *trace = survey->trace;
    EventId deciding = deciding_event(steps, trace, stream, first);
    StepSpan *span = deciding == NO_EVENT
                         ? NULL
                         : span_at(steps, stream->process, trace->events.start[deciding]);
    int64_t time = 0;
    EventId work = first;
    do {
        time = saturating_add(time, trace->events.duration[work]);
        if (span)
            note_work(survey, span, work);
        deciding = ++work < end ? deciding_event(steps, trace, stream, work) : NO_EVENT;
    } while (span && deciding != NO_EVENT && span_holds(span, trace->events.start[deciding]));
    survey->time = saturating_add(survey->time, time);
    if (!span)
        return work;
    uint32_t index = (uint32_t)(span - steps->spans.items);
    survey->time_in_steps = saturating_add(survey->time_in_steps, time);
    ARRAY_PUSH(steps->last_work, (LastWork){index, work - 1});
    MainStream *main_stream = &survey->main_streams[index];
    if (time > main_stream->time)
        *main_stream = (MainStream){time, first};
    return work;
}

/* Whether the GPU ran other work for most of the time that this waited after its launch. */
static bool follows_other_work(const Trace *trace, EventId work)
{
    const Gpu *gpu = &trace->gpus.items[event_track(trace, work)->gpu];
    int64_t start = trace->events.start[work];
    int64_t launched = event_end(trace, event_link(trace, work));
    int64_t busy = 0;
    for (size_t i = 0; i < gpu->work_count && trace->events.start[gpu->work[i]] < start; i++)
        busy += range_length(
            range_intersection(event_range(trace, gpu->work[i]), (Range){launched, start}));
    return busy >= (start - launched) / 2;
}

/* A recording begins while the GPU still has the work of steps that are not in it. */
static void find_earlier_work(const Trace *trace, StepSpan *span, EventId first)
{
    EventId launch = event_link(trace, first);
    if (launch == NO_EVENT)
        return;
    int64_t ready = event_end(trace, launch);
    if (first > trace->rows.items[event_row(trace, first)].first &&
        event_end(trace, first - 1) > span->time.start) {
        span->earlier = first - 1;
        ready = MAX(ready, event_end(trace, first - 1));
    }
    if (trace->events.start[first] - ready >= SHORTEST_QUEUE && !follows_other_work(trace, first))
        span->queued = first;
}

/* The times of work: those of the trace, or else others. */
typedef struct {
    const Trace *trace;
    const int64_t *starts, *ends;
} WorkTimes;

static int64_t end_of(WorkTimes times, EventId work)
{
    return times.ends ? times.ends[work] : event_end(times.trace, work);
}

static int64_t first_period_start(const StepSpan *span, WorkTimes times)
{
    int64_t start = span->time.start;
    if (span->queued != NO_EVENT)
        start = times.starts[span->queued];
    else if (span->earlier != NO_EVENT)
        start = MAX(start, end_of(times, span->earlier));
    return saturating_add(start, span->wait);
}

static void survey_first_span(const WorkSurvey *survey, size_t index)
{
    const Trace *trace = survey->trace;
    StepSpan *span = &survey->steps->spans.items[index];
    if (survey->main_streams[index].time && !survey->steps->ignores_launches)
        find_earlier_work(trace, span, survey->main_streams[index].first);
    int64_t stated = survey->steps->is_inferred ? 0 : trace->sources.items[span->source].first_wait;
    if (stated)
        span->wait = span->time.start + stated -
                     first_period_start(span, (WorkTimes){trace, trace->events.start, NULL});
}

/* Returns the share of all work's time that is in steps. */
static double survey_work(Steps *steps, const Trace *trace)
{
    WorkSurvey survey = {.steps = steps,
                         .trace = trace,
                         .optimizer_names = bitset_new(names_count(&trace->names)),
                         .main_streams = memory_zeroed(steps->spans.count, sizeof(MainStream))};
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_KERNEL)) &&
            framework_is_optimizer_kernel(trace_text(trace, name)))
            bitset_add(survey.optimizer_names, name);
    FOR_EACH (const Row, row, trace->rows) {
        const Track *track = &trace->tracks.items[row->track];
        for (EventId work = row->first; work < row->end && track->type == TRACK_STREAM;)
            work = survey_run(&survey, track, work, row->end);
    }
    for (size_t i = 0; i < steps->spans.count; i++)
        if (steps->spans.items[i].begins_capture)
            survey_first_span(&survey, i);
    memory_free(survey.optimizer_names);
    memory_free(survey.main_streams);
    return ratio(survey.time_in_steps, survey.time);
}

static void note_digested_finishes(Steps *steps, const Trace *trace, const DigestedGpu *gpu)
{
    for (size_t i = 0; i < gpu->steps.count; i++) {
        StepSpan *span = span_of_digested_work(steps, trace, &gpu->steps.items[i]);
        if (span) {
            span->period.end = MAX(span->period.end, gpu->steps.items[i].time.end);
            span->has_work = true;
        }
    }
}

static void time_spans(Steps *steps, WorkTimes times)
{
    StepSpan *spans = steps->spans.items;
    for (size_t i = 0; i < steps->spans.count; i++)
        spans[i].period = spans[i].time;
    for (size_t i = 0; times.trace->digested && i < times.trace->gpus.count; i++)
        note_digested_finishes(steps, times.trace, &times.trace->digested->gpus.items[i]);
    for (size_t i = 0; i < steps->last_work.count; i++) {
        Range *period = &spans[steps->last_work.items[i].span].period;
        period->end = MAX(period->end, end_of(times, steps->last_work.items[i].work));
    }
    for (StepSpan *span = spans; span < spans + steps->spans.count; span++) {
        span->period.start =
            span->begins_capture ? first_period_start(span, times) : span[-1].period.end;
        span->period.end = MAX(span->period.end, span->period.start);
    }
}

/* Gives each step that is in the lists the mean of its periods there. */
static void find_lengths(Steps *steps, const SpanList *lists, size_t count)
{
    AUTO_FREE int64_t *sums = memory_zeroed(steps->list.count, sizeof *sums);
    AUTO_FREE int64_t *counts = memory_zeroed(steps->list.count, sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        for (const StepSpan *span = lists[i].first; span < lists[i].end; span++) {
            sums[span->step] = saturating_add(sums[span->step], range_length(span->period));
            steps->list.items[span->step].length =
                rounded_mean(sums[span->step], ++counts[span->step]);
        }
    }
}

static void time_steps(Steps *steps, WorkTimes times)
{
    Step *list = steps->list.items;
    time_spans(steps, times);
    for (size_t i = 0; i < steps->list.count; i++)
        list[i].time = list[i].period = NO_TIME;
    FOR_EACH (const StepSpan, span, steps->spans) {
        Step *step = &list[span->step];
        step->time = range_union(step->time, span->time);
        step->period = range_union(step->period, span->period);
        step->has_work |= span->has_work;
    }
    for (size_t i = 1; i < steps->list.count; i++) {
        if (!list[i].begins_capture)
            list[i].period.start = list[i - 1].period.end;
        list[i].period.end = MAX(list[i].period.end, list[i].period.start);
    }
    /* The processes' periods serve for a step that no GPU has. */
    find_lengths(steps, &(SpanList){steps->spans.items, steps->spans.items + steps->spans.count},
                 1);
    AUTO_FREE SpanList *lists = memory_allocate(times.trace->gpus.count, sizeof *lists);
    for (size_t gpu = 0; gpu < times.trace->gpus.count; gpu++)
        lists[gpu] = steps_of_gpu(steps, gpu);
    find_lengths(steps, lists, times.trace->gpus.count);
}

double steps_find_periods(Steps *steps, const Trace *trace)
{
    double share = 0;
    if (trace->digested)
        share = 1 - ratio(trace->digested->sums.stepless_time, trace->digested->sums.work_time);
    else if (steps->list.count)
        share = survey_work(steps, trace);
    time_steps(steps, (WorkTimes){trace, trace->events.start, NULL});
    return share;
}

Steps steps_retimed(const Steps *recorded, const Trace *trace, const Range *span_times,
                    const int64_t *starts, const int64_t *ends)
{
    Steps steps = *recorded;
    steps.recorded = recorded;
    steps.recorded_trace = trace;
    ARRAY_UNSHARE(steps.list);
    ARRAY_UNSHARE(steps.spans);
    for (size_t i = 0; i < steps.spans.count; i++)
        steps.spans.items[i].time = span_times[i];
    time_steps(&steps, (WorkTimes){trace, starts, ends});
    return steps;
}
