/* What collectives move, and how fast: by their kind, group size and message size. */
#ifndef GPUSCOPE_ANALYSIS_TRAFFIC_H
#define GPUSCOPE_ANALYSIS_TRAFFIC_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/query/selection.h"

typedef struct {
    EventId first;
    Message message;
    int64_t count, time;
    int64_t matched, wait; /* how many could be matched with other ranks', and their waiting */
    /* Of those whose time is that of the transfer, without their waiting. */
    int64_t timed_count, transfer_time;
} Traffic;

typedef ARRAY(Traffic) Traffics;

/* The caller frees the array. */
Traffics traffic_measure(const Selection *selection);
/* What puts the events of one row together. */
Grouping traffic_grouping(void);
/* The message's size over its time, in bytes a second; 0 if that is unknown. */
double traffic_rate(const Traffic *traffic);
/* What each link carries for that, as nccl-tests counts it; 0 if it is unknown. */
double traffic_bus_rate(const Traffic *traffic);

#endif
