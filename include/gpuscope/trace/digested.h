/* What a trace that was opened from digests knows beyond its few events. Those are the collectives,
 * a kernel of each name, and the ends of each track; totals stand in for the rest.
 *
 * A digest stores the same rows. There `place` is an index of its own and times are on their file's
 * clock; in a trace, the place of a span or finding is a track or NO_TRACK, and times are the
 * trace's. */
#ifndef GPUSCOPE_TRACE_DIGESTED_H
#define GPUSCOPE_TRACE_DIGESTED_H

#include "gpuscope/base/error.h"
#include "gpuscope/base/intern.h"
#include "gpuscope/base/units.h"
#include "gpuscope/trace/event.h"

/* The kernels of one name. Those of several ranks can be merged. */
typedef struct {
    int64_t name;
    int64_t count, total, least, most;
    double squares;                 /* of the durations' distances from their mean */
    int64_t step_count, step_total; /* of those that belong to a step */
} KernelSummary;

void kernel_summary_merge(KernelSummary *sum, const KernelSummary *more);

enum { BUSY_UNIONS = 5 }; /* those of coverage.h */

/* How long a GPU was busy in a stretch of time. In a trace, it is the sum up to the stretch's end.
 */
typedef struct {
    int64_t place;
    Range time;
    int64_t covered[BUSY_UNIONS];
} BusyStretch;

/* One process's part in a step. */
typedef struct {
    int64_t place, source, number;
    Range time;
    int64_t wait, kernels_hash; /* these three as in a StepSpan */
    bool updates_weights;
    bool lacks_work;              /* it began before the GPU was recorded */
    int64_t stage, batch, tokens; /* as in a Serving */
} DigestedSpan;

/* One GPU's work in a step. */
typedef struct {
    int64_t place, span;
    int64_t kernels;
    Range time;
} DigestedWork;

/* A GPU's time in the steady steps for one cause, or of one family. */
typedef struct {
    int64_t place, part, time;
    char *cause, *family; /* their names, or "" */
} DigestedLine;

/* A finding of one rank, made without the others. */
typedef struct {
    int64_t place;
    char *name, *text, *origin, *what_if;
    int64_t cost, gain, basis;
    double share;
    Range time;
} DigestedFinding;

/* Counts and times that add up over ranks, and nothing else. */
typedef struct {
    int64_t counts[KIND_COUNT], skipped;
    int64_t api_time, operator_time; /* as in the overview */
    int64_t work_time, stepless_time, unlaunched_time, unlaunched_count;
    int64_t without_shapes, without_limits, without_allocations; /* how many ranks are */
} RunSums;

typedef struct {
    bool is_inferred, is_numbered_by_position, ignores_launches, may_be_layers;
} StepTraits;

typedef struct {
    ARRAY(BusyStretch) busy; /* in order */
    ARRAY(DigestedWork) steps;
    ARRAY(DigestedLine) lines;
} DigestedGpu;

/* Where the files of a digest are. */
typedef struct {
    char *host;     /* that it was made on */
    Messages paths; /* absolute */
    bool is_here;   /* they can be opened on this machine */
} DigestLocation;

typedef struct {
    RunSums sums;
    StepTraits traits;
    KernelSummary *kernels; /* for each name */
    ARRAY(DigestedGpu) gpus;
    ARRAY(DigestedSpan) spans;
    ARRAY(DigestedFinding) findings;
    ARRAY(DigestLocation) digests;
    IndexArray digest_of_source;
    Interner texts;                          /* what findings and sources point to */
    const char *comm_pattern, *step_pattern; /* that they were made with; NULL for the usual ones */
} Digested;

/* It takes NULL. */
void digested_free(Digested *digested);

#endif
