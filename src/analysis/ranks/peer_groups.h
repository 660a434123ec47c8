/* The collectives of a run, sorted by the group of peers that they are among. */
#ifndef GPUSCOPE_ANALYSIS_RANKS_PEER_GROUPS_H
#define GPUSCOPE_ANALYSIS_RANKS_PEER_GROUPS_H

#include "gpuscope/analysis/ranks.h"

typedef struct {
    uint32_t peer;
    IndexArray kernels; /* or calls on the host; by start, and never empty */
    /* The rest is for whoever matches them. */
    size_t next;
    int64_t waited_until, ran_until; /* gloo runs several at once; a wait for two is one wait */
} Member;

typedef ARRAY(Member) Members;

typedef struct {
    Interner keys;
    ARRAY(Members) list;
} Groups;

bool is_send_or_receive(const Trace *trace, EventId kernel);

/* Of the GPUs that are not ruled out, whatever else the selection says. */
Groups groups_collect(const Selection *selection);
void groups_free(Groups *groups);

/* A new array that says for each file how far its clock is ahead of the median one. */
int64_t *groups_find_clock_offsets(const Groups *groups, const Catalog *catalog);

#endif
