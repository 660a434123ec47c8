/* Counts the selected samples by their stacks, and merges the stacks into a tree. */
#include "gpuscope/analysis/samples.h"

typedef struct {
    const Selection *selection;
    bool *are_files_whole; /* for each source: the filter leaves all of its host's events */
    ARRAY(Range) times;    /* in order and apart */
    int64_t *counts[STACK_SERIES_COUNT]; /* for each frame, of the samples that end in it */
} Counting;

static bool is_left_whole(const Subset *subset, const Track *track)
{
    EventId event = track->first;
    while (subset->filter && event < track->end && subset_has(subset, event))
        event++;
    return !subset->filter || event == track->end;
}

static bool *find_whole_files(const Subset *subset)
{
    const Trace *trace = subset->catalog->trace;
    bool *are_whole = memory_allocate(trace->sources.count, sizeof *are_whole);
    memset(are_whole, true, trace->sources.count * sizeof *are_whole);
    FOR_EACH (const Track, track, trace->tracks)
        if (!track_is_on_gpu(track) && !is_left_whole(subset, track))
            are_whole[event_source(trace, track->first)] = false;
    return are_whole;
}

static void find_times(Counting *counting)
{
    const Selection *selection = counting->selection;
    const Steps *steps = catalog_steps(selection->catalog);
    if (range_is_all(selection->subset->step_extent)) {
        ARRAY_PUSH(counting->times, selection->range);
        return;
    }
    FOR_EACH (const Step, step, steps->list) {
        Range time = range_intersection(step->time, selection->range);
        if (counting->times.count)
            time.start = MAX(time.start, ARRAY_LAST(counting->times).end + 1);
        if (range_holds(selection->subset->steps, step->number) && time.start <= time.end)
            ARRAY_PUSH(counting->times, time);
    }
}

static bool is_in_member(const Subset *subset, const Track *track, int64_t time)
{
    const Trace *trace = subset->catalog->trace;
    EventId event = track_innermost(trace, track, time);
    while (event != NO_EVENT && !subset_has(subset, event))
        event = event_link(trace, event);
    return event != NO_EVENT;
}

/* Returns whether any of its samples counts. */
static bool count_thread(const Counting *counting, const SampledThread *thread, SampleTree *tree)
{
    const Subset *subset = counting->selection->subset;
    const Track *track =
        thread->track == NO_TRACK ? NULL : &counting->selection->trace->tracks.items[thread->track];
    bool is_whole =
        track ? is_left_whole(subset, track) : counting->are_files_whole[thread->source];
    bool has_any = false;
    for (ThreadSeries series = 0; series < SERIES_CORE && (track || is_whole); series++)
        for (size_t i = 0; i < counting->times.count; i++) {
            SampleSpan span = samples_within(thread, series, counting->times.items[i]);
            for (const ThreadSample *sample = span.first; sample < span.end; sample++) {
                if (!is_whole && !is_in_member(subset, track, sample->time))
                    continue;
                counting->counts[series][sample->value]++;
                tree->counts[series]++;
                has_any = true;
            }
        }
    return has_any;
}

typedef struct {
    SampleTree *tree;
    const HostSamples *samples;
    Interner keys;
    IndexArray stack;
} StackMerging;

static void merge_stack(StackMerging *merging, uint32_t leaf, SampledCall call,
                        TreeDirection direction)
{
    IndexArray *stack = &merging->stack;
    stack->count = 0;
    for (uint32_t frame = leaf; frame != NO_FRAME;
         frame = samples_frame(merging->samples, frame)->caller)
        ARRAY_PUSH(*stack, frame);
    for (size_t i = 0; i < stack->count; i++) {
        const StackFrame *frame = samples_frame(
            merging->samples, stack->items[direction == FROM_LEAVES ? i : stack->count - 1 - i]);
        call.function = frame->function;
        call.module = frame->module;
        uint32_t key[] = {call.function, call.module, call.parent, call.series};
        uint32_t place = interner_add(&merging->keys, key, sizeof key);
        if (place == merging->tree->calls.count)
            ARRAY_PUSH(merging->tree->calls, call);
        else
            merging->tree->calls.items[place].count += call.count;
        call.parent = place;
    }
}

SampleTree sample_tree_make(const Selection *selection, TreeDirection direction)
{
    trace_require_needs(selection->trace, NEED_SAMPLES);
    const HostSamples *samples = &selection->trace->samples;
    uint32_t frames = interner_count(&samples->frames);
    SampleTree tree = {0};
    Counting counting = {.selection = selection,
                         .are_files_whole = find_whole_files(selection->subset)};
    find_times(&counting);
    for (size_t series = 0; series < STACK_SERIES_COUNT; series++)
        counting.counts[series] = memory_zeroed(frames, sizeof(int64_t));
    for (size_t i = 0; i < samples->threads.count; i++)
        tree.thread_count += count_thread(&counting, &samples->threads.items[i], &tree);

    StackMerging merging = {.tree = &tree, .samples = samples};
    for (ThreadSeries series = 0; series < SERIES_CORE; series++) {
        for (uint32_t frame = 0; frame < frames && !progress_cancelled(selection->progress);
             frame++)
            if (counting.counts[series][frame])
                merge_stack(&merging, frame,
                            (SampledCall){.parent = NO_SAMPLED_CALL,
                                          .series = series,
                                          .count = counting.counts[series][frame]},
                            direction);
        memory_free(counting.counts[series]);
    }
    interner_free(&merging.keys);
    ARRAY_FREE(merging.stack);
    ARRAY_FREE(counting.times);
    memory_free(counting.are_files_whole);
    return tree;
}

void sample_tree_free(SampleTree *tree)
{
    ARRAY_FREE(tree->calls);
}

const char *sampled_function_name(const Trace *trace, NameId function)
{
    return function ? names_text(&trace->samples.symbols, function) : "(no symbol)";
}
