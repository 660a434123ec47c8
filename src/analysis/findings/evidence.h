/* What checks use to choose their worst case, and to put it into words. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_EVIDENCE_H
#define GPUSCOPE_ANALYSIS_FINDINGS_EVIDENCE_H

#include "inspection.h"

/* "1.20 ms (12%)". */
ShortText inspection_amount(const Inspection *inspection, int64_t time);

typedef struct {
    uint32_t index;
    Toll toll;
    ShortText gpu, amount;
} WorstGpu;

/* Finds the GPU with the highest of the tolls, which is the finding's cost and target. False unless
 * that reaches the share. */
bool inspection_find_worst(const Inspection *inspection, const Toll *tolls, double least_share,
                           WorstGpu *worst, Finding *finding);
/* The same for a type of idle time, which is also reported if it is needed. */
bool inspection_find_idle(const Inspection *inspection, IdleType type, double least_share,
                          WorstGpu *worst, Finding *finding);

/* Up to four names of events, the costliest first. A zeroed one is empty. */
enum { MOST_BLAMED = 4 };

typedef struct {
    Toll tolls[MOST_BLAMED]; /* the worst occurrence of each has an event with the name */
    size_t count;
    bool only_long; /* their names may also be those of many short events, which are not to blame */
} Blamed;

void blamed_offer(Blamed *blamed, const Toll *toll);
Blamed blamed_for_idle(const Inspection *inspection, IdleType type, uint32_t gpu);
/* Adds a term of the filter that matches these names, and returns the time that they cost. */
int64_t blamed_add_term(Buffer *out, const Trace *trace, const Blamed *blamed);

/* The short name of an event, cut to fit into a sentence. */
void finding_add_name(Finding *finding, const Inspection *inspection, EventId event);
/* Sets the origin to where the event is in the user's code. NO_EVENT may be given. */
void finding_set_origin(Finding *finding, Inspection *inspection, EventId event);
/* Sums the kernels that pass a test. The finding's cost and target are then theirs. */
Toll inspection_sum_kernels(Inspection *inspection,
                            bool (*passes)(const KernelSum *sum, const char *name),
                            Finding *finding);
const Efficiency *inspection_efficiency(Inspection *inspection);
/* What a workload would take at the rates that GPUs reach, on tensor cores with this type; 0 if
 * that is unknown. */
int64_t workload_reachable_time(const Inspection *inspection, const Workload *workload,
                                const Dtype *dtype);

#endif
