/* The events that make up one group. */
#ifndef GPUSCOPE_ANALYSIS_INSTANCES_H
#define GPUSCOPE_ANALYSIS_INSTANCES_H

#include "gpuscope/analysis/grouping.h"
#include "gpuscope/analysis/histogram.h"
#include "gpuscope/analysis/ranking.h"
#include "gpuscope/query/selection.h"

typedef struct {
    Ranking longest; /* the caller frees `longest.kept` */
    Histogram histogram;
} Instances;

/* The selected events in the group of `example`, or else that one alone: an operator that is not
 * selected may still count through its work. */
void instances_find(Instances *instances, const Selection *selection, EventId example, Grouping by,
                    size_t limit);

#endif
