/* The rows of `diff --views step`. */
#ifndef GPUSCOPE_VIEWS_DIFF_STEPS_H
#define GPUSCOPE_VIEWS_DIFF_STEPS_H

#include "gpuscope/views/diff.h"

/* The table must have the columns of a diff. `growth` is that of the step time, in percent, or NaN.
 */
bool diff_steps_fill(const CompareRequest *request, Table *table, double *growth, Error *error);

#endif
