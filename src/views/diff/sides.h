/* The comparisons that are not of names. */
#ifndef GPUSCOPE_VIEWS_DIFF_SIDES_H
#define GPUSCOPE_VIEWS_DIFF_SIDES_H

#include "gpuscope/views/diff.h"

/* These set `growth`, in percent, if it can be told. The first takes a table with the columns of a
 * diff, and the second makes its own. */
bool diff_steps_fill(const CompareRequest *request, Table *table, double *growth, Error *error);
bool diff_peak_fill(const CompareRequest *request, Table *table, double *growth, Error *error);

/* Adds what moved in the account, and what became of the finding that the change addressed. */
void diff_add_findings(Messages *notes, const Findings sides[SIDE_COUNT]);

#endif
