/* Steps and their periods. */
#ifndef GPUSCOPE_MEANING_STEPS_H
#define GPUSCOPE_MEANING_STEPS_H

#include "gpuscope/base/parallel.h"
#include "gpuscope/trace/trace.h"

/* What steps are made of, whether they are annotated or inferred. */
#define NO_STEP UINT32_MAX

/* One process's part in a step. It holds what starts from `time.start` up to `time.end`. */
typedef struct {
    uint32_t process, step;
    int64_t number; /* -1 while it has none */
    Range time;
    uint32_t source;
} StepSpan;

typedef ARRAY(StepSpan) StepSpans;

/* The steps of a run: from annotations, or else inferred from the repeating sequence of kernels. */
typedef struct {
    int64_t number; /* the annotation's, else the position from 0; epochs may repeat one */
    Range time;     /* over all processes */
    /* The host runs ahead of the GPU, so `time` says little. A step finishes when its range and the
     * work it launched have both ended, and its period runs from the finish of the step before, or
     * for the first of a capture from its own start. */
    Range period;
    bool has_work;
    bool begins_capture; /* the time before it was not recorded */
} Step;

typedef struct Steps {
    ARRAY(Step) list;   /* by start */
    StepSpans spans;    /* by process, then start; those of a process do not overlap */
    size_t *first_span; /* for each process, and one more */
    bool is_inferred;
    bool is_numbered_by_position;
    bool ignores_launches; /* work belongs to the step it runs in */
    /* Of a prediction, the recording that tells each event's step; else NULL. Both are borrowed. */
    const struct Steps *recorded;
    const Trace *recorded_trace;
} Steps;

/* `name_pattern` says which ranges are steps; NULL means the usual names. */
bool steps_find(Steps *steps, const Trace *trace, const char *name_pattern, Error *error);
/* The same steps for a prediction, in which their ranges may have shrunk to nothing. Each event
 * keeps its step. `times` has the new time of each span. */
Steps steps_retimed(const Steps *recorded, const Trace *recorded_trace, const Trace *trace,
                    const Range *times);
void steps_free(Steps *steps);

/* The step that holds a host event, or that launched GPU work from any thread of its process. */
uint32_t steps_of_event(const Steps *steps, const Trace *trace, const Track *track, EventId event);
/* The same for a row of a trace that came from digests, whose events have no steps. */
uint32_t steps_of_digested_work(const Steps *steps, const Trace *trace, const DigestedWork *work);

/* The last step to have started, if it is still running at `time`. */
uint32_t steps_at(const Steps *steps, int64_t time);

/* How many periods, which is where the steps' work runs, start at or before `time`; and the step
 * whose period holds it. */
size_t steps_periods_started(const Steps *steps, int64_t time);
uint32_t steps_in_period(const Steps *steps, int64_t time);
/* The median period of the steps that have work, or of all if none has; 0 without steps. */
int64_t steps_median_period(const Steps *steps);
/* The periods of `count` steps in a row that are past warm-up and nearest to the median. NO_TIME
 * unless there are three steps or more. */
Range steps_typical(const Steps *steps, size_t count);
/* The step whose own range the host event is, or NO_STEP. */
uint32_t steps_of_range(const Steps *steps, const Trace *trace, EventId event);

#endif
