/* What the host's threads were doing apart from their events: samples of their stacks, and when
 * they had a core. */
#ifndef GPUSCOPE_TRACE_SAMPLES_H
#define GPUSCOPE_TRACE_SAMPLES_H

#include "gpuscope/base/units.h"
#include "gpuscope/trace/names.h"

/* Native stacks are sampled only while a thread runs, and Python's at any time. */
typedef enum { SERIES_NATIVE, SERIES_PYTHON, SERIES_CORE, SERIES_COUNT } ThreadSeries;
enum { STACK_SERIES_COUNT = SERIES_CORE };

typedef enum {
    CORE_UNKNOWN,
    CORE_RUNNING,
    CORE_BLOCKED,
    CORE_AWAITED, /* the thread could run, and has no core */
    CORE_LEFT,    /* for either of those two reasons; the file does not say which */
    CORE_STATE_COUNT
} CoreState;

#define NO_FRAME UINT32_MAX

/* A stack is known by its innermost frame. Interned, so it has no padding. */
typedef struct {
    NameId function; /* 0 for code without a symbol */
    NameId module;   /* a library, or a Python file */
    uint32_t line;   /* 0 if unknown */
    uint32_t caller; /* an earlier frame, or NO_FRAME */
} StackFrame;

typedef struct {
    int64_t time;
    uint32_t value; /* a frame; in SERIES_CORE a CoreState, which holds until the next */
} ThreadSample;

typedef struct {
    uint32_t source;
    uint32_t track;                           /* NO_TRACK if it has no events */
    ARRAY(ThreadSample) series[SERIES_COUNT]; /* by time */
} SampledThread;

typedef struct {
    Names symbols; /* apart from the events' names, which other code searches for meanings */
    Interner frames;
    ARRAY(SampledThread) threads;
    NumberMap of_tracks; /* into `threads` */
    size_t counts[SERIES_COUNT];
} HostSamples;

typedef struct {
    const ThreadSample *first, *end;
} SampleSpan;

void samples_free(HostSamples *samples);

/* NULL if nothing is known of it. */
const SampledThread *samples_of_track(const HostSamples *samples, uint32_t track);
/* Those from the range's start to its end, both included. */
SampleSpan samples_within(const SampledThread *thread, ThreadSeries series, Range range);
/* `until` gets a later time before which the answer stays the same. The thread may be NULL. */
CoreState samples_core_state(const SampledThread *thread, int64_t time, int64_t *until);

static inline const StackFrame *samples_frame(const HostSamples *samples, uint32_t frame)
{
    return interner_get(&samples->frames, frame);
}

#endif
