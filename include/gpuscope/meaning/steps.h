/* The steps of a run, from annotations or else from the repeating sequence of kernels, and what
 * each of them takes. Every step time in the program comes from here. */
#ifndef GPUSCOPE_MEANING_STEPS_H
#define GPUSCOPE_MEANING_STEPS_H

#include "gpuscope/trace/trace.h"

#define NO_STEP UINT32_MAX
enum { FEWEST_FOR_OUTLIERS = 4 };

typedef enum { STAGE_NONE, STAGE_PREFILL, STAGE_DECODE, STAGE_MIXED, STAGE_COUNT } Stage;

/* What a step of a server does. */
typedef struct {
    Stage stage;
    int64_t batch;  /* requests */
    int64_t tokens; /* 0 if unknown */
} Serving;

/* NULL for STAGE_NONE. */
const char *stage_name(Stage stage);

/* One process's part in a step. It holds what starts from `time.start` up to `time.end`. */
typedef struct {
    uint32_t process, step;
    int64_t number; /* -1 while it has none */
    Range time;
    uint32_t source;
    /* The host runs ahead of the GPU, so `time` says little. A step finishes when its range and the
     * work that it launched have both ended, and its period runs from the finish of the step
     * before. Each process has its own, so that clocks which disagree do not matter. */
    Range period;
    /* The first period of a capture starts with its range, unless it had to wait for earlier work:
     * then at the end of `earlier`, or where that was not recorded at the start of `queued`. */
    EventId earlier, queued; /* or NO_EVENT */
    int64_t wait;            /* added to that start, by a slice or a digest that lacks such work */
    bool begins_capture, has_work;
    bool takes_input, updates_weights;
    uint64_t kernels_hash; /* equal for steps that run the same kernels */
    Serving serving;
} StepSpan;

typedef ARRAY(StepSpan) StepSpans;

typedef struct {
    int64_t number;     /* the annotation's, else the position from 0; epochs may repeat one */
    Range time, period; /* over all processes */
    int64_t length;     /* the mean of its GPUs' periods */
    int64_t usual;      /* the median length of the steps that do the same; 0 if they are too few */
    Serving serving;
    bool has_work;
    bool begins_capture; /* the time before it was not recorded */
    bool is_whole;       /* all its work was loaded */
    bool is_known;       /* and its period can be told */
    bool is_start_up;    /* it is slow, and so is each before it in its capture */
    bool is_outlier;     /* it is slow, later on, and few others are */
} Step;

/* The last work of a span on one stream. */
typedef struct {
    uint32_t span;
    EventId work;
} LastWork;

typedef struct Steps {
    ARRAY(Step) list;        /* by start */
    StepSpans spans;         /* by process, then start; those of a process do not overlap */
    size_t *first_span;      /* for each process, and one more */
    uint32_t *gpu_processes; /* for each GPU, the process whose periods are its own */
    ARRAY(LastWork) last_work;
    unsigned stages; /* a bit for each Stage that some step has, but STAGE_NONE */
    bool is_inferred, is_numbered_by_position;
    bool ignores_launches; /* work belongs to the step it runs in */
    bool may_be_layers;    /* they were inferred, and nothing shows that they are whole steps */
    bool lack_launches;    /* the host runs ahead, and nothing says which step launched what */
    bool are_of_network;   /* else what repeats is a loop of the program, and no layer */
    bool hold_the_work;    /* enough of it for the run to be judged by them */
    bool are_timed;        /* the run is judged by its steady steps, and not as a whole */
    /* Of a prediction, the recording that tells each event's step; else NULL. Both are borrowed. */
    const struct Steps *recorded;
    const Trace *recorded_trace;
} Steps;

/* `name_pattern` says which ranges are steps; NULL means the usual names. Of a recording that is
 * not trusted, no step is called slow. */
bool steps_find(Steps *steps, const Trace *trace, const char *name_pattern, bool is_trusted,
                int64_t missing_until, Error *error);
/* The same steps at other times: one for each span, and the starts and ends of all work. Each event
 * keeps its step, and each step stays steady or not. */
Steps steps_retimed(const Steps *recorded, const Trace *trace, const Range *span_times,
                    const int64_t *starts, const int64_t *ends);
/* These settle steps that may be layers: as whole steps, or as layers, which leaves no steps. */
void steps_accept(Steps *steps, bool is_trusted);
void steps_withdraw(Steps *steps, const Trace *trace);
void steps_free(Steps *steps);

static inline bool step_is_steady(const Step *step)
{
    return step->is_known && !step->is_start_up;
}

typedef struct {
    const StepSpan *first, *end;
} SpanList;

/* Those whose periods are a GPU's. */
SpanList steps_of_gpu(const Steps *steps, size_t gpu);
/* The step that holds a host event, or that launched GPU work from any thread of its process. */
uint32_t steps_of_event(const Steps *steps, const Trace *trace, const Track *track, EventId event);
/* The same for a row of a trace that came from digests, whose events have no steps. */
uint32_t steps_of_digested_work(const Steps *steps, const Trace *trace, const DigestedWork *work);
/* The step whose own range the host event is, or NO_STEP. */
uint32_t steps_of_range(const Steps *steps, const Trace *trace, EventId event);
/* The last step to have started, if it is still running at `time`. */
uint32_t steps_at(const Steps *steps, int64_t time);
/* How many periods, which is where the steps' work runs, start at or before `time`; and the step
 * whose period holds it. */
size_t steps_periods_started(const Steps *steps, int64_t time);
uint32_t steps_in_period(const Steps *steps, int64_t time);
/* The periods of `count` steps in a row that are past warm-up and nearest to their usual length.
 * NO_TIME unless there are three steps or more. */
Range steps_typical(const Steps *steps, size_t count);

#endif
