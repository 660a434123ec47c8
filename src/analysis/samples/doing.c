/* Tells from its samples and its scheduling what a thread did in a stretch of time. */
#include "gpuscope/analysis/samples.h"

#include "gpuscope/meaning/labels.h"

enum { FEWEST_SAMPLES = 3, LONGEST_FUNCTION = 60 };

static CoreState usual_state(const SampledThread *thread, Range time)
{
    int64_t times[CORE_STATE_COUNT] = {0};
    for (int64_t at = time.start, until = 0; at < time.end; at = until) {
        CoreState state = samples_core_state(thread, at, &until);
        times[state] += MIN(until, time.end) - at;
    }
    for (CoreState state = 0; state < CORE_STATE_COUNT; state++)
        if (times[state] > range_length(time) / 2)
            return state;
    return CORE_UNKNOWN;
}

/* A stack without any symbol is known by its library. */
static const StackFrame *innermost_named(const HostSamples *samples, uint32_t leaf)
{
    const StackFrame *frame = samples_frame(samples, leaf);
    while (!frame->function && frame->caller != NO_FRAME)
        frame = samples_frame(samples, frame->caller);
    return frame->function ? frame : samples_frame(samples, leaf);
}

static void find_function(ThreadDoing *doing, const HostSamples *samples, SampleSpan span)
{
    AUTO(number_map_free) NumberMap counts = {0};
    doing->all = span.end - span.first;
    doing->count = 0;
    for (const ThreadSample *sample = span.first; sample < span.end; sample++) {
        const StackFrame *frame = innermost_named(samples, sample->value);
        int64_t key = (int64_t)((uint64_t)frame->function << 32 | frame->module);
        int64_t count = number_map_get(&counts, key, 0) + 1;
        number_map_set(&counts, key, count);
        if (count > doing->count && count >= FEWEST_SAMPLES) {
            doing->count = count;
            doing->frame = frame;
        }
    }
}

ThreadDoing thread_doing(const Trace *trace, const Track *thread, Range time)
{
    const SampledThread *sampled =
        thread ? samples_of_track(&trace->samples, track_index(trace, thread)) : NULL;
    ThreadDoing doing = {0};
    if (!sampled)
        return doing;
    doing.state = usual_state(sampled, time);
    find_function(&doing, &trace->samples, samples_within(sampled, SERIES_PYTHON, time));
    /* The few native samples of a thread that hardly ran say nothing of why it did not. */
    if (!doing.frame && doing.state <= CORE_RUNNING)
        find_function(&doing, &trace->samples, samples_within(sampled, SERIES_NATIVE, time));
    return doing;
}

void thread_doing_add(Buffer *out, const Trace *trace, const ThreadDoing *doing, bool has_counts)
{
    static const char *const words[CORE_STATE_COUNT] = {"", "working", "blocked",
                                                        "waiting for a core", "off its core"};
    buffer_add(out, words[doing->state]);
    if (!doing->frame)
        return;
    AUTO(buffer_free) Buffer name = {0};
    if (doing->frame->function)
        function_short_name(&name, sampled_function_name(trace, doing->frame->function));
    else
        buffer_add(&name, names_text(&trace->samples.symbols, doing->frame->module));
    buffer_add(out, doing->state ? " in " : "in ");
    text_add_fitted(out, buffer_text(&name), LONGEST_FUNCTION);
    if (has_counts)
        buffer_printf(out, " (%lld of %lld CPU samples)", (long long)doing->count,
                      (long long)doing->all);
}
