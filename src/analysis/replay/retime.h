/* A copy of a trace with the times of a replay. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_RETIME_H
#define GPUSCOPE_ANALYSIS_REPLAY_RETIME_H

#include "model.h"

/* Takes over the times of the replay's last run, after which that is only fit to be freed. The copy
 * shares everything else with the recorded trace, and is released by retimed_free(). */
Trace retimed_make(Replay *replay);
void retimed_free(Trace *trace);

#endif
