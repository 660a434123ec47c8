/* The CPU and GPU time of operators, as PyTorch's key_averages() counts it. */
#ifndef GPUSCOPE_ANALYSIS_OPERATORS_H
#define GPUSCOPE_ANALYSIS_OPERATORS_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

typedef struct {
    Totals cpu, gpu; /* over its calls */
    int64_t self_cpu, self_gpu;
} OperatorTimes;

/* GPU work of one name that the operators of one group launched themselves. */
typedef struct {
    uint32_t group;
    EventId first;
    int64_t count, time;
} OperatorWork;

/* An operator that has no event on the host, and is known from the work that names it. */
typedef struct {
    NameId name;
    Totals gpu;
} StatedOperator;

typedef struct {
    ARRAY(OperatorTimes) groups;  /* one for each of the grouper's */
    ARRAY(StatedOperator) stated; /* as groups, they are numbered after those */
    ARRAY(OperatorWork) work;
} Operators;

Operators operators_measure(const Selection *selection, Grouper *grouper);
void operators_free(Operators *operators);

#endif
