/* What the CPU samples say: where the host's threads spend their time, and what one did in a delay.
 * The trace must be loaded with NEED_SAMPLES. */
#ifndef GPUSCOPE_ANALYSIS_SAMPLES_H
#define GPUSCOPE_ANALYSIS_SAMPLES_H

#include "gpuscope/query/selection.h"

#define NO_SAMPLED_CALL UINT32_MAX

/* A function, as it was reached by one path. */
typedef struct {
    NameId function, module; /* among the samples' symbols */
    uint32_t parent;         /* an earlier one, or NO_SAMPLED_CALL */
    ThreadSeries series;
    int64_t count;
} SampledCall;

typedef struct {
    ARRAY(SampledCall) calls;
    int64_t counts[STACK_SERIES_COUNT];
    int64_t thread_count;
} SampleTree;

typedef enum { FROM_LEAVES, FROM_ROOTS } TreeDirection;

/* Of the samples in the selected time or steps. With a filter, a sample counts if its thread was in
 * a matching event, or if the filter leaves its whole thread or file. */
SampleTree sample_tree_make(const Selection *selection, TreeDirection direction);
void sample_tree_free(SampleTree *tree);

/* What to call a function, which may have no symbol. */
const char *sampled_function_name(const Trace *trace, NameId function);

/* What a thread did in a stretch of time. */
typedef struct {
    CoreState state; /* that it was in for most of the time, or CORE_UNKNOWN */
    /* Of the innermost function with a name that most samples are in, Python's if there are any. */
    const StackFrame *frame; /* NULL if there are too few samples to tell */
    int64_t count, all;
} ThreadDoing;

ThreadDoing thread_doing(const Trace *trace, const Track *thread, Range time);

static inline bool thread_doing_is_known(const ThreadDoing *doing)
{
    return doing->frame || doing->state != CORE_UNKNOWN;
}

/* Adds such words as "working in f" or "blocked". */
void thread_doing_add(Buffer *out, const Trace *trace, const ThreadDoing *doing, bool has_counts);

#endif
