/* Finds the steps that annotations mark, and joins those of all processes. */
#include "gpuscope/meaning/steps.h"

#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/meaning/pattern.h"
#include "spans.h"

enum { NOT_A_STEP = -2, UNNUMBERED = -1 };

static void add_span(Steps *steps, uint32_t process, int64_t number, Range time, uint32_t source)
{
    ARRAY_PUSH(steps->spans, span_of(process, number, time, source));
}

static void add_file_spans(Steps *steps, const Trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++) {
        const Source *source = &trace->sources.items[i];
        if (source->step < 0 || range_is_empty(source->extent))
            continue;
        Range time = {source->extent.start + source->shift, source->extent.end + source->shift + 1};
        for (uint32_t process = 0; process < trace->processes.count; process++)
            if (trace->processes.items[process].rank == source->rank)
                add_span(steps, process, source->step, time, (uint32_t)i);
        steps->ignores_launches = true;
    }
}

/* `numbers` gives each name's step number; without it the events' payloads are asked. */
static void add_event_spans(Steps *steps, const Trace *trace, const int64_t *numbers)
{
    FOR_EACH (const Track, track, trace->tracks) {
        if (track_is_on_gpu(track) || !(track->kinds & NAMED_KINDS))
            continue;
        for (EventId event = track->first; event < track->end; event++) {
            if (!(KINDS(event_kind(trace, event)) & NAMED_KINDS) || !trace->events.duration[event])
                continue;
            if (numbers && numbers[trace->events.name[event]] != NOT_A_STEP)
                add_span(steps, track->process, numbers[trace->events.name[event]],
                         event_range(trace, event), event_source(trace, event));
            else if (!numbers && event_payload(trace, event)->is_step)
                add_span(steps, track->process, event_payload(trace, event)->step,
                         event_range(trace, event), event_source(trace, event));
        }
    }
}

static void add_payload_spans(Steps *steps, const Trace *trace)
{
    for (uint32_t i = 0; i < interner_count(&trace->payloads); i++) {
        if (((const Payload *)interner_get(&trace->payloads, i))->is_step) {
            add_event_spans(steps, trace, NULL);
            return;
        }
    }
}

static Text trailing_digits(const char *name)
{
    const char *end = name + strlen(name);
    const char *start = end;
    while (start > name && is_digit(start[-1]))
        start--;
    return text_between(start, end);
}

static bool add_named_spans(Steps *steps, const Trace *trace, const char *source, bool is_users,
                            Error *error)
{
    Pattern *pattern =
        pattern_compile(text_of(source), is_users ? PATTERN_SMART_CASE : PATTERN_AS_WRITTEN, error);
    if (!pattern)
        return false;
    AUTO_FREE int64_t *numbers = memory_allocate(names_count(&trace->names), sizeof *numbers);
    bool is_sound = true;
    bool has_any = false;
    for (NameId name = 0; name < names_count(&trace->names) && is_sound; name++) {
        const char *text = trace_text(trace, name);
        Text group = {0};
        Match match = trace->names.kinds.items[name] & NAMED_KINDS
                          ? pattern_match(pattern, text, &group)
                          : MATCH_NO;
        is_sound = match != MATCH_GAVE_UP || pattern_fail(text, error);
        numbers[name] = match == MATCH_YES ? UNNUMBERED : NOT_A_STEP;
        if (match != MATCH_YES)
            continue;
        has_any = true;
        text_integer(is_users && !group.bytes ? trailing_digits(text) : group, &numbers[name]);
        numbers[name] = MAX(numbers[name], UNNUMBERED);
    }
    if (is_sound && has_any)
        add_event_spans(steps, trace, numbers);
    pattern_free(pattern);
    return is_sound;
}

static int compare_spans(const void *first_span, const void *second_span)
{
    const StepSpan *first = first_span;
    const StepSpan *second = second_span;
    if (first->process != second->process)
        return COMPARE(first->process, second->process);
    if (first->time.start != second->time.start)
        return COMPARE(first->time.start, second->time.start);
    return COMPARE(second->time.end, first->time.end);
}

/* Drops spans inside others, lets a span end where the next begins, and numbers the unnumbered. */
static void tidy_spans(Steps *steps)
{
    ARRAY_SORT(steps->spans, compare_spans);
    size_t kept = 0;
    int64_t position = 0;
    for (size_t i = 0; i < steps->spans.count; i++) {
        StepSpan span = steps->spans.items[i];
        StepSpan *previous = kept && steps->spans.items[kept - 1].process == span.process
                                 ? &steps->spans.items[kept - 1]
                                 : NULL;
        if (previous && span.time.end <= previous->time.end)
            continue;
        if (previous)
            previous->time.end = MIN(previous->time.end, span.time.start);
        position = previous ? position + 1 : 0;
        if (span.number < 0) {
            span.number = position;
            steps->is_numbered_by_position = true;
        }
        steps->spans.items[kept++] = span;
    }
    steps->spans.count = kept;
}

static int compare_extents(const void *context, uint32_t first, uint32_t second)
{
    const Range *extents = context;
    return COMPARE(extents[first].start, extents[second].start);
}

/* A new array that numbers each process's run. A job that is started again counts its steps anew.
 */
static uint32_t *find_runs(const Steps *steps, size_t process_count)
{
    AUTO_FREE Range *extents = memory_allocate(process_count, sizeof *extents);
    for (size_t i = 0; i < process_count; i++)
        extents[i] = NO_TIME;
    FOR_EACH (const StepSpan, span, steps->spans) {
        /* One rank's host may be a step behind another's. */
        int64_t end =
            saturating_add(span->time.end, range_length(span->time) + LEAST_TIME_BETWEEN_RUNS);
        extents[span->process] =
            range_union(extents[span->process], (Range){span->time.start, end});
    }
    AUTO_FREE uint32_t *order = sort_sequence(0, process_count, compare_extents, extents);
    uint32_t *runs = memory_allocate(process_count, sizeof *runs);
    uint32_t run = 0;
    int64_t reach = -TIME_LIMIT;
    for (size_t i = 0; i < process_count; i++) {
        run += extents[order[i]].start > reach;
        reach = MAX(reach, extents[order[i]].end);
        runs[order[i]] = run;
    }
    return runs;
}

/* The k-th span numbered n of every process of a run is one step. */
static void merge_spans(Steps *steps, const Trace *trace)
{
    AUTO_FREE uint32_t *runs = find_runs(steps, trace->processes.count);
    AUTO(interner_free) Interner known = {0};
    NumberMap occurrences = {0};
    for (size_t i = 0; i < steps->spans.count; i++) {
        StepSpan *span = &steps->spans.items[i];
        if (i && span[-1].process != span->process)
            number_map_free(&occurrences);
        int64_t key[] = {span->number, number_map_get(&occurrences, span->number, 0),
                         runs[span->process]};
        number_map_set(&occurrences, span->number, key[1] + 1);
        span->step = interner_add(&known, key, sizeof key);
        if (span->step == steps->list.count)
            ARRAY_PUSH(steps->list,
                       (Step){.number = span->number, .time = span->time, .begins_capture = true});
        span->begins_capture =
            !i || span[-1].process != span->process || span[-1].source != span->source;
        steps->list.items[span->step].begins_capture &= span->begins_capture;
        steps->list.items[span->step].time =
            range_union(steps->list.items[span->step].time, span->time);
    }
    number_map_free(&occurrences);
}

static int compare_steps(const void *context, uint32_t first, uint32_t second)
{
    const Step *list = context;
    return COMPARE(list[first].time.start, list[second].time.start);
}

static void order_steps(Steps *steps, const Trace *trace)
{
    size_t count = steps->list.count;
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_steps, steps->list.items);
    AUTO_FREE uint32_t *places = memory_allocate(count, sizeof *places);
    Step *sorted = memory_allocate(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = steps->list.items[order[i]];
        places[order[i]] = i;
    }
    steps->first_span = memory_zeroed(trace->processes.count + 1, sizeof *steps->first_span);
    for (size_t i = 0; i < steps->spans.count; i++) {
        steps->spans.items[i].step = places[steps->spans.items[i].step];
        steps->first_span[steps->spans.items[i].process + 1]++;
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        steps->first_span[i + 1] += steps->first_span[i];
    memory_free(steps->list.items);
    steps->list.items = sorted;
    steps->list.capacity = count;
}

static bool has_any_launch(const Trace *trace)
{
    for (size_t i = 0; i < trace->gpus.count; i++)
        for (size_t j = 0; j < trace->gpus.items[i].work_count; j++)
            if (event_link(trace, trace->gpus.items[i].work[j]) != NO_EVENT)
                return true;
    return false;
}

static bool add_usual_spans(Steps *steps, const Trace *trace, Error *error)
{
    add_file_spans(steps, trace);
    add_payload_spans(steps, trace);
    size_t stated = steps->spans.count;
    for (size_t i = 0; i < step_pattern_count && (i == 0 || !steps->spans.count); i++)
        if (!add_named_spans(steps, trace, step_patterns[i], false, error))
            return false;
    if (stated || steps->spans.count)
        return true;
    steps_infer(&steps->spans, trace, steps->are_of_network);
    steps->is_inferred = steps->ignores_launches = true;
    return true;
}

static void add_digested_spans(Steps *steps, const Trace *trace)
{
    const Digested *digested = trace->digested;
    FOR_EACH (const DigestedSpan, span, digested->spans) {
        if (span->place == NO_TRACK)
            continue;
        add_span(steps, trace->tracks.items[span->place].process, span->number, span->time,
                 (uint32_t)span->source);
        StepSpan *added = &ARRAY_LAST(steps->spans);
        added->wait = span->wait ? span->wait : trace->sources.items[span->source].first_wait;
        added->kernels_hash = (uint64_t)span->kernels_hash;
        added->updates_weights = span->updates_weights;
        added->serving = (Serving){span->stage < STAGE_COUNT ? (Stage)span->stage : STAGE_NONE,
                                   span->batch, span->tokens};
    }
    steps->is_inferred = digested->traits.is_inferred;
    steps->ignores_launches = digested->traits.ignores_launches;
}

/* That of its busiest stream, among those that have steps. Else it is one of its rank that does, as
 * where a launcher marks them. */
static uint32_t find_gpu_process(const Steps *steps, const Trace *trace, const Gpu *gpu)
{
    const Track *busiest = NULL;
    for (const Track *track = &trace->tracks.items[gpu->first_track];
         track < trace->tracks.items + gpu->end_track; track++)
        if (track->type == TRACK_STREAM &&
            steps->first_span[track->process] < steps->first_span[track->process + 1] &&
            (!busiest || track->end - track->first > busiest->end - busiest->first))
            busiest = track;
    for (size_t i = 0; i < steps->spans.count && !busiest; i++)
        if (trace->processes.items[steps->spans.items[i].process].rank == gpu->rank)
            return steps->spans.items[i].process;
    return (busiest ? busiest : &trace->tracks.items[gpu->first_track])->process;
}

static bool shows_network(const Trace *trace)
{
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & (KINDS(KIND_KERNEL) | KINDS(KIND_OP))) &&
            framework_shows_network(trace_text(trace, name)))
            return true;
    return false;
}

bool steps_find(Steps *steps, const Trace *trace, const char *name_pattern, bool is_trusted,
                int64_t missing_until, Error *error)
{
    *steps = (Steps){.are_of_network = shows_network(trace)};
    if (trace->digested)
        add_digested_spans(steps, trace);
    else if (!(name_pattern ? add_named_spans(steps, trace, name_pattern, true, error)
                            : add_usual_spans(steps, trace, error)))
        return false;
    steps->ignores_launches |= !trace->digested && !has_any_launch(trace);
    tidy_spans(steps);
    merge_spans(steps, trace);
    order_steps(steps, trace);
    steps->gpu_processes = memory_allocate(trace->gpus.count, sizeof *steps->gpu_processes);
    for (size_t i = 0; i < trace->gpus.count; i++)
        steps->gpu_processes[i] = find_gpu_process(steps, trace, &trace->gpus.items[i]);
    steps_find_stages(steps, trace);
    steps_judge(steps, trace, steps_find_periods(steps, trace), is_trusted, missing_until);
    return true;
}

void steps_withdraw(Steps *steps, const Trace *trace)
{
    steps->list.count = steps->spans.count = steps->last_work.count = 0;
    steps->may_be_layers = false;
    memset(steps->first_span, 0, (trace->processes.count + 1) * sizeof *steps->first_span);
}

void steps_free(Steps *steps)
{
    ARRAY_FREE(steps->list);
    ARRAY_FREE(steps->spans);
    if (!steps->recorded) {
        memory_free(steps->first_span);
        memory_free(steps->gpu_processes);
        ARRAY_FREE(steps->last_work);
    }
    *steps = (Steps){0};
}
