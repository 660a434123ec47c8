/* The one model of what waits for what. It gives the critical path, predictions and gains.
 *
 * Work follows its launch, the work before it on its stream, and work on other streams that it
 * waited for. A waiting call returns after the work that it waited for, and a matched collective
 * ends after its last rank has arrived. All other time on the host is kept as it was. A replay
 * without a change gives the recorded times exactly. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_H
#define GPUSCOPE_ANALYSIS_REPLAY_H

#include "gpuscope/analysis/what_if.h"

/* An initializer for what a replay needs, plus more. */
#define REPLAY_DEMAND(more_needs)                                                                  \
    LINKED_DEMAND(KINDS(KIND_OTHER) | KINDS(KIND_SYNC), NEED_SURROUNDINGS | (more_needs))

typedef struct Replay Replay;

/* Why a trace cannot be replayed, as a static clause; NULL if it can. */
const char *replay_refusal(const Catalog *catalog);
/* Of the whole trace, which must not be refused. If it is cancelled, it is only fit to be freed. */
Replay *replay_new(const Catalog *catalog, Progress *progress);
void replay_free(Replay *replay);

/* Works out new times, which last until the next run. */
void replay_run(Replay *replay, const WhatIf *changes, size_t count);
/* These two are of the last run. */
Range replay_work_time(const Replay *replay, EventId work);
/* Where a recorded moment of a host track now lies. */
int64_t replay_host_time(const Replay *replay, const Track *track, int64_t time);
/* The same for a step's range in one process, which goes by that process's main thread. */
Range replay_span_time(const Replay *replay, const StepSpan *span);

/* Adds the calls that were held up by GPU work, in order of their return. Launches that only waited
 * for room in the queue are left out. */
void replay_list_waits(const Replay *replay, IndexArray *calls);

#endif
