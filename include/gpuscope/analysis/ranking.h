/* Keeps the longest of many stretches of time, in little memory. */
#ifndef GPUSCOPE_ANALYSIS_RANKING_H
#define GPUSCOPE_ANALYSIS_RANKING_H

#include "gpuscope/trace/trace.h"

typedef struct {
    Range time;
    EventId event;
    int64_t extra; /* the caller's own */
} Ranked;

/* Keeps the `limit` longest of what it is offered. Set the limit and zero the rest. */
typedef struct {
    size_t limit, offered;
    int64_t shortest;
    ARRAY(Ranked) kept;
} Ranking;

void ranking_offer(Ranking *ranking, Ranked item);
/* Leaves them longest first. */
void ranking_settle(Ranking *ranking);

#endif
