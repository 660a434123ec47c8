/* A step is the period of the kernel sequence on a process's busiest stream. Some kernel runs once
 * in every period; it is found as the name whose evenly spaced launches explain the most. */
#include "spans.h"

#include "gpuscope/base/parallel.h"
#include "gpuscope/base/sort.h"

enum { FEWEST_PERIODS = 4, SHORTEST_PERIOD = 3, LONGEST_STRIDE = 6, MOST_COMPARISONS = 16 };
/* A kernel that runs several times a step is a marker only if it is rare: one in this many. */
enum { LEAST_RARITY = 10 };
enum { FEWEST_SHORT_PERIODS = 10 };
enum { PAUSE_LOOKBACK = 32, MOST_TURNS = 32 };

#define LEAST_SCORE 0.5
#define SCORE_TIE 0.01
#define LENGTH_TOLERANCE 0.1
#define LEAST_LIKENESS 0.75

typedef struct {
    const Trace *trace;
    const Gpu *gpu;
    IndexArray kernels;       /* in order */
    uint32_t name_count;      /* of those that occur, which are numbered from 0 */
    uint32_t *positions;      /* in `kernels`, grouped by name */
    uint32_t *first_position; /* for each name, and one more */
    bool takes_turns;         /* with other streams, each of which runs whole steps */
} KernelSequence;

/* Every `stride`-th launch of one name, since even the rarest kernel may run a few times a step. */
typedef struct {
    const uint32_t *positions;
    size_t stride, count;
    int64_t period;
    double score; /* the share of the sequence that lies in periods of the usual length */
} Anchor;

static size_t position_of(const Anchor *anchor, size_t index)
{
    return anchor->positions[index * anchor->stride];
}

static void index_sequence(KernelSequence *sequence)
{
    size_t count = sequence->kernels.count;
    AUTO_FREE uint32_t *numbers = memory_allocate_dense(count, sizeof *numbers);
    uint32_t *known = memory_zeroed(names_count(&sequence->trace->names), sizeof *known);
    for (size_t i = 0; i < count; i++) {
        uint32_t *number = &known[sequence->trace->events.name[sequence->kernels.items[i]]];
        *number = *number ? *number : ++sequence->name_count;
        numbers[i] = *number - 1;
    }
    memory_free(known);
    size_t name_count = sequence->name_count;
    uint32_t *first = memory_zeroed(name_count + 2, sizeof *first);
    for (size_t i = 0; i < count; i++)
        first[numbers[i] + 2]++;
    for (size_t name = 0; name < name_count; name++)
        first[name + 2] += first[name + 1];
    sequence->positions = memory_allocate_dense(count, sizeof *sequence->positions);
    for (uint32_t i = 0; i < count; i++)
        sequence->positions[first[numbers[i] + 1]++] = i;
    sequence->first_position = first;
}

static NameId name_at(const KernelSequence *sequence, size_t position)
{
    return sequence->trace->events.name[sequence->kernels.items[position]];
}

/* Even spacing can be chance; periods that hold the same kernels in the same order are not. */
static bool periods_agree(const KernelSequence *sequence, const Anchor *anchor)
{
    size_t periods = anchor->count - 1;
    size_t same = 0;
    size_t compared = 0;
    for (size_t i = 1; i < periods; i += periods / MOST_COMPARISONS + 1) {
        const size_t around[] = {position_of(anchor, i - 1), position_of(anchor, i),
                                 position_of(anchor, i + 1)};
        const size_t *at = around + 1;
        size_t length = MIN(at[0] - at[-1], at[1] - at[0]);
        for (size_t offset = 1; offset < length; offset++)
            same += name_at(sequence, at[-1] + offset) == name_at(sequence, at[0] + offset) ||
                    name_at(sequence, at[0] - length + offset) ==
                        name_at(sequence, at[1] - length + offset);
        compared += length - 1;
    }
    return compared && same * 10 >= compared * 7;
}

static Anchor rate_anchor(const KernelSequence *sequence, uint32_t name, size_t stride)
{
    size_t launches = sequence->first_position[name + 1] - sequence->first_position[name];
    Anchor anchor = {sequence->positions + sequence->first_position[name], stride,
                     (launches + stride - 1) / stride, 0, 0};
    if (anchor.count < FEWEST_PERIODS)
        return anchor;
    size_t periods = anchor.count - 1;
    int64_t shortest = stride == 1 ? SHORTEST_PERIOD : (int64_t)stride * LEAST_RARITY;
    /* No median is more than twice the mean, which rules out the commonest kernels at no cost. */
    if (2 * ratio((int64_t)sequence->kernels.count, (int64_t)periods) + 1 < (double)shortest)
        return anchor;
    int64_t *lengths = memory_allocate(periods, sizeof *lengths);
    for (size_t i = 0; i < periods; i++)
        lengths[i] = (int64_t)(position_of(&anchor, i + 1) - position_of(&anchor, i));
    anchor.period = sort_median(lengths, periods);
    int64_t total = (int64_t)sequence->kernels.count;
    int64_t explained = MIN(anchor.positions[0], anchor.period) +
                        MIN(total - (int64_t)position_of(&anchor, periods), anchor.period);
    for (size_t i = 0; i < periods; i++)
        if (ratio(llabs(lengths[i] - anchor.period), anchor.period) <= LENGTH_TOLERANCE)
            explained += lengths[i];
    memory_free(lengths);
    if (anchor.period >= shortest && ratio(explained, total) >= LEAST_SCORE &&
        periods_agree(sequence, &anchor))
        anchor.score = ratio(explained, total);
    return anchor;
}

/* Of those that explain as much as the best, the shortest period wins: a kernel of every tenth step
 * is not the step. */
static Anchor choose_anchor(const KernelSequence *sequence)
{
    uint32_t count = sequence->name_count;
    AUTO_FREE Anchor *anchors = memory_allocate(count, sizeof *anchors);
    double best_score = LEAST_SCORE;
    for (uint32_t name = 0; name < count; name++) {
        anchors[name] = (Anchor){0};
        for (size_t stride = 1; stride <= LONGEST_STRIDE && anchors[name].score < LEAST_SCORE;
             stride++)
            anchors[name] = rate_anchor(sequence, name, stride);
        best_score = MAX(best_score, anchors[name].score);
    }
    Anchor chosen = {0};
    for (uint32_t name = 0; name < count; name++)
        if (anchors[name].score >= best_score - SCORE_TIE &&
            (!chosen.count || anchors[name].period * 3 < chosen.period * 2))
            chosen = anchors[name];
    return chosen;
}

/* A stream that waits for a kernel of another stream, such as an all-reduce, has not paused. */
static int64_t pause_before(const KernelSequence *sequence, size_t position)
{
    const Trace *trace = sequence->trace;
    const EventId *work = sequence->gpu->work;
    int64_t start = trace->events.start[sequence->kernels.items[position]];
    int64_t busy_until = event_end(trace, sequence->kernels.items[position - 1]);
    if (sequence->takes_turns)
        return start - busy_until;
    size_t earlier = trace_count_starting_before(trace, work, sequence->gpu->work_count, start);
    for (size_t i = earlier - MIN(earlier, (size_t)PAUSE_LOOKBACK); i < earlier; i++)
        if (event_kind(trace, work[i]) == KIND_KERNEL && event_end(trace, work[i]) <= start)
            busy_until = MAX(busy_until, event_end(trace, work[i]));
    return start - busy_until;
}

/* How many kernels before the anchor a step begins: after the longest pause of every period. */
static size_t choose_lead(const KernelSequence *sequence, const Anchor *anchor)
{
    size_t chosen = 0;
    int64_t longest = INT64_MIN;
    for (size_t lead = 0; lead < (size_t)anchor->period; lead++) {
        int64_t pause = INT64_MAX;
        for (size_t i = 1; i < anchor->count; i += anchor->count / MOST_COMPARISONS + 1) {
            size_t position = position_of(anchor, i) - MIN(lead, position_of(anchor, i) - 1);
            pause = MIN(pause, pause_before(sequence, position));
        }
        if (pause > longest)
            chosen = lead;
        longest = MAX(longest, pause);
    }
    return chosen;
}

/* A step lies in one capture: the one that has its middle kernel. */
static void add_step(StepSpans *spans, const KernelSequence *sequence, size_t first, size_t end,
                     uint32_t process)
{
    const Trace *trace = sequence->trace;
    const EventId *kernels = sequence->kernels.items;
    uint32_t source = event_source(trace, kernels[first + (end - first) / 2]);
    while (event_source(trace, kernels[first]) != source)
        first++;
    while (event_source(trace, kernels[end - 1]) != source)
        end--;
    bool goes_on = end < sequence->kernels.count && event_source(trace, kernels[end]) == source;
    Range time = {trace->events.start[kernels[first]],
                  goes_on ? trace->events.start[kernels[end]]
                          : event_end(trace, kernels[end - 1]) + 1};
    ARRAY_PUSH(*spans, span_of(process, -1, time, source));
}

/* A part of a period at either end is a step if it is the larger part. */
static void add_periods(StepSpans *spans, const KernelSequence *sequence, const Anchor *anchor,
                        uint32_t process)
{
    int64_t total = (int64_t)sequence->kernels.count;
    int64_t lead = (int64_t)choose_lead(sequence, anchor);
    int64_t next = anchor->count ? (int64_t)position_of(anchor, 0) - lead - anchor->period : 0;
    for (size_t i = 0; anchor->count && i <= anchor->count + 1; i++) {
        int64_t first = MAX(next, 0);
        next = i < anchor->count ? (int64_t)position_of(anchor, i) - lead : next + anchor->period;
        if ((MIN(next, total) - first) * 2 <= anchor->period)
            continue;
        add_step(spans, sequence, (size_t)first, (size_t)MIN(next, total), process);
    }
}

/* The kernels of the GPU's streams from `first` up to `end`, in order of start. */
static KernelSequence make_sequence(const Trace *trace, const Gpu *gpu, const Track *first,
                                    const Track *end)
{
    KernelSequence sequence = {.trace = trace, .gpu = gpu};
    sequence.kernels.capacity = end[-1].end - first->first;
    sequence.kernels.items = memory_allocate_dense(sequence.kernels.capacity, sizeof(EventId));
    for (size_t i = 0; i < gpu->work_count; i++) {
        EventId event = gpu->work[i];
        if (event >= first->first && event < end[-1].end && event_kind(trace, event) == KIND_KERNEL)
            ARRAY_PUSH(sequence.kernels, event);
    }
    index_sequence(&sequence);
    return sequence;
}

static void free_sequence(KernelSequence *sequence)
{
    ARRAY_FREE(sequence->kernels);

    memory_free(sequence->positions);
    memory_free(sequence->first_position);
}

static size_t count_named(const Trace *trace, const Track *stream, NameId name)
{
    size_t count = 0;
    for (EventId event = stream->first; event < stream->end; event++)
        count += trace->events.name[event] == name;
    return count;
}

static bool are_near(size_t first, size_t second)
{
    return (double)MIN(first, second) >= LEAST_LIKENESS * (double)MAX(first, second);
}

/* Whether a stream has about as many events as the model, and runs its marker as often. */
static bool is_alike(const Trace *trace, const Track *stream, const Track *model, NameId marker)
{
    return stream->type == TRACK_STREAM &&
           are_near(stream->end - stream->first, model->end - model->first) &&
           are_near(count_named(trace, stream, marker), count_named(trace, model, marker));
}

/* Whether the streams seldom run at once. */
static bool take_turns(const Trace *trace, const Gpu *gpu, const IndexArray *streams)
{
    int64_t summed = 0;
    int64_t busy = 0;
    int64_t reach = -TIME_LIMIT;
    for (size_t i = 0; i < gpu->work_count; i++) {
        EventId event = gpu->work[i];
        bool is_theirs = false;
        for (size_t j = 0; j < streams->count; j++)
            is_theirs |= event >= trace->tracks.items[streams->items[j]].first &&
                         event < trace->tracks.items[streams->items[j]].end;
        if (!is_theirs)
            continue;
        summed = saturating_add(summed, trace->events.duration[event]);
        busy += MAX(event_end(trace, event) - MAX(reach, trace->events.start[event]), 0);
        reach = MAX(reach, event_end(trace, event));
    }
    return ratio(busy, summed) >= LEAST_LIKENESS;
}

static int compare_starts(const void *first, const void *second)
{
    return COMPARE(((const StepSpan *)first)->time.start, ((const StepSpan *)second)->time.start);
}

/* Each step lasts until the next one begins, on whichever stream. */
static void add_interleaved(StepSpans *spans, StepSpans *turns)
{
    ARRAY_SORT(*turns, compare_starts);
    for (size_t i = 0; i < turns->count; i++) {
        StepSpan span = turns->items[i];
        if (i + 1 < turns->count && turns->items[i + 1].source == span.source)
            span.time.end = turns->items[i + 1].time.start;
        ARRAY_PUSH(*spans, span);
    }
}

/* Streams that run the same steps in turn each see only some of them, so each is asked for its own.
 * False if the streams from `first` up to `end` hold no such partner of the busiest. */
static bool infer_in_turns(StepSpans *spans, const Trace *trace, const Track *busiest,
                           const Track *first, const Track *end, NameId marker)
{
    const Gpu *gpu = &trace->gpus.items[busiest->gpu];
    AUTO_FREE IndexArray streams = {0};
    for (const Track *stream = first; stream < end && streams.count < MOST_TURNS; stream++)
        if (is_alike(trace, stream, busiest, marker))
            ARRAY_PUSH(streams, track_index(trace, stream));
    bool have_turns = streams.count > 1 && take_turns(trace, gpu, &streams);
    AUTO_FREE StepSpans turns = {0};
    for (size_t i = 0; i < streams.count && have_turns; i++) {
        const Track *stream = &trace->tracks.items[streams.items[i]];
        KernelSequence sequence = make_sequence(trace, gpu, stream, stream + 1);
        sequence.takes_turns = true;
        Anchor anchor = choose_anchor(&sequence);
        add_periods(&turns, &sequence, &anchor, stream->process);
        free_sequence(&sequence);
    }
    add_interleaved(spans, &turns);
    return have_turns;
}

typedef struct {
    const Trace *trace;
    const Track *first, *end;
    KernelSequence sequence;
    Anchor anchor;
} Trial;

static void run_trial(void *trials, size_t index)
{
    Trial *trial = (Trial *)trials + index;
    const Trace *trace = trial->trace;
    trial->sequence =
        make_sequence(trace, &trace->gpus.items[trial->first->gpu], trial->first, trial->end);
    trial->anchor = choose_anchor(&trial->sequence);
}

/* Streams that race blur the order of all kernels, and one stream may see only some of the steps.
 * So both sequences are tried, and the finer period wins. */
static void infer_on_stream(StepSpans *spans, const Trace *trace, const Track *stream)
{
    const Gpu *gpu = &trace->gpus.items[stream->gpu];
    const Track *first = stream;
    const Track *end = stream + 1;
    while (first > trace->tracks.items + gpu->first_track && first[-1].process == stream->process)
        first--;
    while (end < trace->tracks.items + gpu->end_track && end->process == stream->process)
        end++;
    Trial trials[] = {{.trace = trace, .first = stream, .end = stream + 1},
                      {.trace = trace, .first = first, .end = end}};
    parallel_for(gpu->work_count > PARALLEL_SPAN ? trace->jobs : 1, end - first > 1 ? 2 : 1,
                 run_trial, trials);
    KernelSequence alone = trials[0].sequence;
    KernelSequence together = trials[1].sequence;
    Anchor own = trials[0].anchor;
    Anchor shared = trials[1].anchor;
    if (shared.count * 2 > own.count * 3)
        add_periods(spans, &together, &shared, stream->process);
    else if (own.count && !infer_in_turns(spans, trace, stream, first, end,
                                          name_at(&alone, position_of(&own, 0))))
        add_periods(spans, &alone, &own, stream->process);
    free_sequence(&alone);
    free_sequence(&together);
}

/* A solver's iteration may be one kernel or two, which only many repeats tell from chance. */
static void infer_short_loop(StepSpans *spans, const Trace *trace, const Track *stream)
{
    KernelSequence sequence =
        make_sequence(trace, &trace->gpus.items[stream->gpu], stream, stream + 1);
    Anchor best = {0};
    for (uint32_t name = 0; name < sequence.name_count; name++) {
        Anchor anchor = {sequence.positions + sequence.first_position[name], 1,
                         sequence.first_position[name + 1] - sequence.first_position[name], 0, 0};
        if (anchor.count < FEWEST_SHORT_PERIODS || anchor.count <= best.count)
            continue;
        size_t middle = anchor.count / 2;
        anchor.period = (int64_t)(position_of(&anchor, middle) - position_of(&anchor, middle - 1));
        size_t regular = 0;
        for (size_t i = 1; i < anchor.count; i++)
            regular +=
                (int64_t)(position_of(&anchor, i) - position_of(&anchor, i - 1)) == anchor.period;
        if (anchor.period < SHORTEST_PERIOD &&
            ratio((int64_t)regular * anchor.period, (int64_t)sequence.kernels.count) >=
                LEAST_LIKENESS)
            best = anchor;
    }
    add_periods(spans, &sequence, &best, stream->process);
    free_sequence(&sequence);
}

void steps_infer(StepSpans *spans, const Trace *trace, bool is_network)
{
    const Track **busiest = memory_zeroed(trace->processes.count, sizeof(const Track *));
    FOR_EACH (const Track, track, trace->tracks) {
        const Track *rival = busiest[track->process];
        if (track->type == TRACK_STREAM && (track->kinds & KINDS(KIND_KERNEL)) &&
            (!rival || track->end - track->first > rival->end - rival->first))
            busiest[track->process] = track;
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        size_t before = spans->count;
        if (busiest[i])
            infer_on_stream(spans, trace, busiest[i]);
        if (busiest[i] && spans->count == before && !is_network)
            infer_short_loop(spans, trace, busiest[i]);
    }
    memory_free(busiest);
}
