/* The implicit interval tree: what a stretch of a row holds, without visiting its events.
 *
 * A row's events are a sorted run of the trace's arrays and never overlap, so "what overlaps this
 * range" is two searches. One array-encoded tree over blocks of all events then gives the longest
 * event of any run, and prefix sums give its busy time. It takes about one byte an event. */
#ifndef GPUSCOPE_TRACE_TREE_H
#define GPUSCOPE_TRACE_TREE_H

#include "gpuscope/trace/trace.h"

typedef struct {
    int64_t duration; /* -1 for no event */
    EventId event;
} Longest;

typedef struct {
    const Trace *trace;
    const uint64_t *members; /* a bit per event, or NULL for all; borrowed */
    size_t block_count;
    int64_t *block_starts; /* a sample of the starts, small enough to stay in the cache */
    uint64_t *time_before; /* the members' durations in earlier blocks; only differences count */
    Longest *nodes;        /* leaves from index `block_count` */
} IntervalTree;

void tree_build(IntervalTree *tree, const Trace *trace, const uint64_t *members, int jobs);
void tree_free(IntervalTree *tree);
/* Of all events. */
void tree_archive(Archive *archive, IntervalTree *tree, const Trace *trace);

/* What members cover of one half-open stretch of time. */
typedef struct {
    int64_t busy;
    EventId
        dominant; /* covers the most of it; NO_EVENT if there is no member, not even an instant */
} Occupancy;

/* Fills `cells[i]` for the time from `edges[i]` up to `edges[i + 1]`, in O(count log n). */
void tree_sample_row(const IntervalTree *tree, const Row *row, const int64_t *edges, size_t count,
                     Occupancy *cells);

#endif
