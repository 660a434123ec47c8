/* What the checks share. A new finding is a file with one Check, and a row in findings.c. Each is
 * reported only above a share of the time that a healthy run stays under. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H
#define GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H

#include "gpuscope/analysis/findings.h"
#include "gpuscope/analysis/periods.h"
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/analysis/replay.h"
#include "gpuscope/analysis/totals.h"

/* Runs of one program differ by a percent or two, so a smaller gain could not even be seen. */
#define LEAST_GAIN_SHARE 0.03

/* The time that one problem takes on one GPU, and its longest occurrence. */
typedef struct {
    int64_t time, count;
    Ranked worst;
} Toll;

static inline void toll_add(Toll *cost, int64_t time, Ranked occurrence)
{
    if (!cost->count++ || range_length(occurrence.time) > range_length(cost->worst.time))
        cost->worst = occurrence;
    cost->time = saturating_add(cost->time, time);
}

/* Idle time goes to the first of these that fits, so that no two findings count it. Up to
 * IDLE_LONG, an occurrence's event is what the host was in; from there on, the work that ended it.
 */
typedef enum {
    IDLE_COMPILING,
    IDLE_STARVED,
    IDLE_OUTLIER, /* it has no event */
    IDLE_ALLOCATING,
    IDLE_COPYING,
    IDLE_COMMUNICATING, /* on the host */
    IDLE_LONG,          /* before any other late launch */
    IDLE_SHORT,
    IDLE_UNEXPLAINED, /* all the rest; the event may be NO_EVENT */
    IDLE_TYPE_COUNT
} IdleType;

/* The host events of one name that are to blame for one type of idle time on one GPU. */
typedef struct {
    IdleType type;
    uint32_t gpu;
    Toll toll;
} Culprit;

/* The steady kernels of one name. */
typedef struct {
    Toll toll;
    const char *family;
    bool avoids_tensor_cores;
} KernelSum;

/* The last work of a step on one stream. */
typedef struct {
    uint32_t step;
    EventId work;
} Closer;

/* Measurements that several checks need. */
typedef struct {
    const Selection *selection;
    const Recording *recording;
    GivenPeaks peaks;
    FieldReader reader;
    Periods periods;
    Range start_up;   /* the part of the span that it takes; may be empty */
    Selection steady; /* the selection without that */
    Range span;       /* of that */
    int64_t length;   /* of the span, without the time between captures */
    int64_t gpu_count;

    Toll *idle[IDLE_TYPE_COUNT]; /* each has one for each GPU */
    ARRAY(Culprit) culprits;
    int64_t *turnarounds; /* the part of IDLE_UNEXPLAINED between work that was launched in time */
    /* The types that must be reported, however small, to account for a GPU that idles much. */
    bool is_needed[IDLE_TYPE_COUNT];
    int64_t explained_excess; /* of outlier steps, by the types before IDLE_OUTLIER */
    Arrivals *arrivals;       /* NULL if no collective could be matched */
    uint32_t slow_peer;       /* the one that holds up the others enough to report, or NO_PEER */
    KernelSum *kernels;       /* for each name */

    /* These are made when a check first needs them. */
    Efficiency efficiency;
    bool has_efficiency;
    Replay *replay;
    ARRAY(Closer) closers;
    int64_t unchanged; /* the step time, or the length, of a replay without a change */
} Inspection;

/* Fills in all but the finding's name, and says whether there is one. Checks run in the order of
 * their table, and one may take idle time from those after it. */
typedef bool Check(Inspection *inspection, Finding *finding);

/* Makes the shared measurements, unless a filter hides some of the work. It must not move. */
void inspection_start(Inspection *inspection, const Selection *selection);
void inspection_free(Inspection *inspection);

/* Of the span, from 0 to 1. */
static inline double inspection_share(const Inspection *inspection, int64_t time)
{
    return ratio(time, inspection->length);
}

#endif
