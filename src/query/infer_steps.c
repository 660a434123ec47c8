/* A step is the period of the kernel sequence on a process's busiest stream. Some kernel runs once
 * in every period; it is found as the name whose evenly spaced launches explain the most. */
#include "gpuscope/base/memory.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/query/steps.h"

enum { FEWEST_PERIODS = 3, SHORTEST_PERIOD = 3, MOST_COMPARISONS = 16 };

#define LEAST_SCORE 0.5
#define SCORE_TIE 0.01
#define LENGTH_TOLERANCE 0.1

typedef struct {
    const Trace *trace;
    IndexArray kernels;       /* in order */
    Interner names;           /* numbers the names that occur, from 0 */
    uint32_t *positions;      /* in `kernels`, grouped by name */
    uint32_t *first_position; /* for each name, and one more */
} Sequence;

typedef struct {
    const uint32_t *positions;
    size_t count;
    int64_t period;
    double score; /* the share of the sequence that lies in periods of the usual length */
} Anchor;

static void index_sequence(Sequence *sequence)
{
    size_t count = sequence->kernels.count;
    uint32_t *numbers = memory_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] =
            interner_add(&sequence->names,
                         &sequence->trace->events.name[sequence->kernels.items[i]], sizeof(NameId));
    size_t name_count = interner_count(&sequence->names);
    uint32_t *first = memory_zeroed(name_count + 2, sizeof *first);
    for (size_t i = 0; i < count; i++)
        first[numbers[i] + 2]++;
    for (size_t name = 0; name < name_count; name++)
        first[name + 2] += first[name + 1];
    sequence->positions = memory_allocate(count, sizeof *sequence->positions);
    for (uint32_t i = 0; i < count; i++)
        sequence->positions[first[numbers[i] + 1]++] = i;
    sequence->first_position = first;
    free(numbers);
}

static NameId name_at(const Sequence *sequence, size_t position)
{
    return sequence->trace->events.name[sequence->kernels.items[position]];
}

/* Even spacing can be chance; periods that hold the same kernels in the same order are not. */
static bool periods_agree(const Sequence *sequence, const Anchor *anchor)
{
    size_t periods = anchor->count - 1;
    size_t same = 0;
    size_t compared = 0;
    for (size_t i = 1; i < periods; i += periods / MOST_COMPARISONS + 1) {
        const uint32_t *at = anchor->positions + i;
        size_t length = MIN(at[0] - at[-1], at[1] - at[0]);
        for (size_t offset = 1; offset < length; offset++)
            same += name_at(sequence, at[-1] + offset) == name_at(sequence, at[0] + offset) ||
                    name_at(sequence, at[0] - length + offset) ==
                        name_at(sequence, at[1] - length + offset);
        compared += length - 1;
    }
    return compared && same * 10 >= compared * 7;
}

static Anchor rate_anchor(const Sequence *sequence, uint32_t name)
{
    Anchor anchor = {sequence->positions + sequence->first_position[name],
                     sequence->first_position[name + 1] - sequence->first_position[name], 0, 0};
    if (anchor.count < FEWEST_PERIODS)
        return anchor;
    size_t periods = anchor.count - 1;
    int64_t *lengths = memory_allocate(periods, sizeof *lengths);
    for (size_t i = 0; i < periods; i++)
        lengths[i] = anchor.positions[i + 1] - anchor.positions[i];
    anchor.period = sort_median(lengths, periods);
    int64_t total = (int64_t)sequence->kernels.count;
    int64_t explained = MIN(anchor.positions[0], anchor.period) +
                        MIN(total - anchor.positions[periods], anchor.period);
    for (size_t i = 0; i < periods; i++)
        if (ratio(llabs(lengths[i] - anchor.period), anchor.period) <= LENGTH_TOLERANCE)
            explained += lengths[i];
    free(lengths);
    if (anchor.period >= SHORTEST_PERIOD && ratio(explained, total) >= LEAST_SCORE &&
        periods_agree(sequence, &anchor))
        anchor.score = ratio(explained, total);
    return anchor;
}

/* Of those that explain as much as the best, the shortest period wins: a kernel of every tenth step
 * is not the step. Names are in order of appearance, so a step begins where the first one did. */
static Anchor choose_anchor(const Sequence *sequence)
{
    uint32_t count = interner_count(&sequence->names);
    Anchor *anchors = memory_allocate(count, sizeof *anchors);
    double best_score = LEAST_SCORE;
    for (uint32_t name = 0; name < count; name++) {
        anchors[name] = rate_anchor(sequence, name);
        best_score = MAX(best_score, anchors[name].score);
    }
    Anchor chosen = {0};
    for (uint32_t name = 0; name < count; name++)
        if (anchors[name].score >= best_score - SCORE_TIE &&
            (!chosen.count || anchors[name].period * 3 < chosen.period * 2))
            chosen = anchors[name];
    free(anchors);
    return chosen;
}

static void add_periods(Steps *steps, const Sequence *sequence, const Anchor *anchor,
                        uint32_t process)
{
    const Trace *trace = sequence->trace;
    const EventId *kernels = sequence->kernels.items;
    for (size_t i = 0; i < anchor->count; i++) {
        size_t position = anchor->positions[i];
        Range time = {trace->events.start[kernels[position]], 0};
        size_t left = sequence->kernels.count - position;
        if (i + 1 < anchor->count)
            time.end = trace->events.start[kernels[anchor->positions[i + 1]]];
        else if (left * 2 > (size_t)anchor->period)
            time.end =
                event_end(trace, kernels[position + MIN(left, (size_t)anchor->period) - 1]) + 1;
        else
            break;
        ARRAY_PUSH(steps->spans, (StepSpan){process, NO_STEP, -1, time});
    }
}

static void infer_on_stream(Steps *steps, const Trace *trace, const Track *stream)
{
    Sequence sequence = {.trace = trace};
    const Gpu *gpu = &trace->gpus.items[stream->gpu];
    for (size_t i = 0; i < gpu->work_count; i++) {
        EventId event = gpu->work[i];
        if (event >= stream->first && event < stream->end &&
            event_kind(trace, event) == KIND_KERNEL)
            ARRAY_PUSH(sequence.kernels, event);
    }
    index_sequence(&sequence);
    Anchor anchor = choose_anchor(&sequence);
    add_periods(steps, &sequence, &anchor, stream->process);
    ARRAY_FREE(sequence.kernels);
    interner_free(&sequence.names);
    free(sequence.positions);
    free(sequence.first_position);
}

void steps_infer(Steps *steps, const Trace *trace)
{
    const Track **busiest = memory_zeroed(trace->processes.count, sizeof(const Track *));
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const Track *track = &trace->tracks.items[i];
        const Track *rival = busiest[track->process];
        if (track->type == TRACK_STREAM && (track->kinds & KINDS(KIND_KERNEL)) &&
            (!rival || track->end - track->first > rival->end - rival->first))
            busiest[track->process] = track;
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        if (busiest[i])
            infer_on_stream(steps, trace, busiest[i]);
    free(busiest);
}
