/* What was asked for when a device ran out of memory, and what held the rest. */
#ifndef GPUSCOPE_ANALYSIS_SHORTAGES_H
#define GPUSCOPE_ANALYSIS_SHORTAGES_H

#include "gpuscope/query/selection.h"

/* Adds a few sentences for each of the first shortages that the selection has. */
void shortages_describe(Messages *out, const Selection *selection);

#endif
