/* What waits for what, and what would change with a fix. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_H
#define GPUSCOPE_ANALYSIS_REPLAY_H

#include "gpuscope/analysis/account.h"
#include "gpuscope/recording/recording.h"

/* A change to a run, as `50% family:gemm`: the events that match take that share of their time. */

/* In place of a filter, this names the host's time from one launch or wait to the next, wherever
 * that is shorter than SHORTEST_STALL, whether it was traced or not. */
#define LAUNCH_OVERHEAD "launch-overhead"
/* And this, followed by a cause with hyphens for its spaces, names that cause's time in the
 * account. */
#define CAUSE_PREFIX "cause:"

typedef struct {
    double factor;
    Subset *subset;       /* NULL for LAUNCH_OVERHEAD */
    HostTimes host_times; /* of a cause */
} WhatIf;

/* The run in which a what-if finds its events. */
typedef struct {
    const Catalog *catalog;
    Progress *progress;
    GivenPeaks peaks;
    const CauseTime *cause_times; /* those that are known already, for each cause; may be NULL */
} WhatIfScope;

/* Checks the text without a trace, and says what must be loaded for its filter. */
bool what_if_check(const char *text, Demand *demand, Error *error);
/* Whatever the result, end with what_if_free(). */
bool what_if_make(WhatIf *what_if, const char *text, const WhatIfScope *scope, Error *error);
void what_if_free(WhatIf *what_if);
void what_if_add_cause(Buffer *out, const Cause *cause);

/* The one model of what waits for what. It gives the critical path, predictions and gains.
 *
 * Work follows its launch, the work before it on its stream, and work on other streams that it
 * waited for. A waiting call returns after the work that it waited for, and a matched collective
 * ends after its last rank has arrived. All other time on the host is kept as it was. A replay
 * without a change gives the recorded times exactly. */

/* An initializer for what a replay needs, plus more. */
#define REPLAY_DEMAND(more_needs) ACCOUNT_DEMAND(NEED_SURROUNDINGS | (more_needs))

typedef struct Replay Replay;

/* Why a trace cannot be replayed, as a static clause; NULL if it can. */
const char *replay_refusal(const Catalog *catalog);
/* Of the whole trace, which must not be refused. If it is cancelled, it is only fit to be freed. */
Replay *replay_new(const Catalog *catalog, Progress *progress);
/* One that can run beside the original, whose graph it shares and which must outlive it. */
Replay *replay_copy(const Replay *original);
void replay_free(Replay *replay);

/* In later runs each piece of work takes this factor of its time as well; NULL for none. */
typedef double (*WorkFactor)(const void *context, EventId work);
void replay_scale_work(Replay *replay, WorkFactor factor, const void *context);

/* Works out new times, which last until the next run. */
void replay_run(Replay *replay, const WhatIf *changes, size_t count);
/* These two are of the last run. The first gives what periods_step_time() would. */
int64_t replay_step_time(const Replay *replay, const Selection *selection, const Periods *periods);
Steps replay_steps(const Replay *replay);

/* The critical path: the chain of work and host time that the run could not be shorter than. */

/* The first three are the classes of work, in their order. */
typedef enum {
    WAITED_COMPUTE,
    WAITED_COMM,
    WAITED_COPIES,
    WAITED_HOST,
    WAITED_OTHER,
    WAITED_COUNT
} WaitedFor;

/* The stretches of the path that have one type and name. */
typedef struct {
    WaitedFor type;
    const char *name;
    EventId event; /* that of the longest stretch, or NO_EVENT */
    Range longest;
    int64_t time;
} PathPart;

typedef struct {
    ARRAY(PathPart) parts; /* they add up to the span, as far as it is in periods_of_run() */
    uint64_t *events; /* a bit for each event that the path goes through, and those around them */
    Interner names;
} CriticalPath;

/* The trace must not be one that replay_refusal() refuses. */
CriticalPath critical_path_find(const Selection *selection);
void critical_path_free(CriticalPath *path);

/* A copy of the trace with the times of the replay's last run, after which that is only fit to be
 * freed. The copy shares everything else with the recorded trace, and is released by
 * retimed_free(). */
Trace retimed_make(Replay *replay);
void retimed_free(Trace *trace);

#endif
