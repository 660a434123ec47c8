/* Compares the kernels, operators or ranges of two runs by name. */
#ifndef GPUSCOPE_VIEWS_DIFF_H
#define GPUSCOPE_VIEWS_DIFF_H

#include "gpuscope/views/view.h"

typedef struct {
    const Catalog *before, *after;
    Criteria criteria;
    Range range;
    int jobs;
    Progress *progress;
} DiffRequest;

bool diff_offers(const View *view);

/* Fills the table, which must be freed whatever the result, and gives the growth of the total time
 * in percent, or NaN if either run has none. Figures are per step if both runs have steps and no
 * range of time is chosen. */
bool diff_build(const DiffRequest *request, const View *view, Table *table, double *growth,
                Error *error);

#endif
