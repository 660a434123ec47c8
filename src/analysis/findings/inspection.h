/* What the checks share. A new finding is a file with one Check, and a row in findings.c. Each is
 * reported only above a share of the selected time that a healthy run stays under. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H
#define GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H

#include "gpuscope/analysis/collectives.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/analysis/ranking.h"

/* The time that one problem takes on one GPU, and its longest occurrence. */
typedef struct {
    int64_t time, count;
    Ranked worst;
} Toll;

void toll_add(Toll *cost, int64_t time, Ranked occurrence);

typedef enum {
    IDLE_STARVED, /* the host was loading data; the occurrence's event is that phase */
    IDLE_SHORT,   /* before a late launch; the event is the work that ended the gap */
    IDLE_LONG,
    IDLE_UNEXPLAINED, /* all the rest; the event may be NO_EVENT */
    IDLE_TYPE_COUNT
} IdleType;

/* Measurements that several checks need. Arrays have one item for each GPU. */
typedef struct {
    const Selection *selection;
    Range span;
    int64_t length; /* of the span, without the time between captures */
    Toll *idle[IDLE_TYPE_COUNT];
    int64_t *turnarounds; /* the part of IDLE_UNEXPLAINED between work that was launched in time */
    /* The types that must be reported, however small, to account for a GPU that idles much. */
    bool is_needed[IDLE_TYPE_COUNT];
    Arrivals *arrivals; /* NULL if no collective could be matched */
    uint32_t slow_peer; /* the one that holds up the others enough to report, or NO_PEER */
} Inspection;

/* Fills in all but the finding's name, and says whether there is one. */
typedef bool Check(const Inspection *inspection, Finding *finding);

/* Makes the shared measurements, unless a filter hides some of the work. */
Inspection inspection_start(const Selection *selection);
void inspection_free(Inspection *inspection);

/* Of the span, from 0 to 1. */
double inspection_share(const Inspection *inspection, int64_t time);
/* "1.20 ms (12%)". */
ShortText inspection_amount(const Inspection *inspection, int64_t time);

typedef struct {
    size_t index;
    Toll cost;
    ShortText gpu, amount;
} WorstGpu;

/* Finds the GPU with the highest of the costs. If that reaches the share, it is the finding's cost
 * and target. */
bool inspection_find_worst(const Inspection *inspection, const Toll *costs, double least_share,
                           WorstGpu *worst, Finding *finding);
/* The same for a type of idle time, which is also reported if it is needed. */
bool inspection_find_idle(const Inspection *inspection, IdleType type, double least_share,
                          WorstGpu *worst, Finding *finding);

#endif
