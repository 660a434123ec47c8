/* The table of `diff`: a view of one run against the same view of another. */
#ifndef GPUSCOPE_VIEWS_DIFF_H
#define GPUSCOPE_VIEWS_DIFF_H

#include "gpuscope/analysis/comparison.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/views/view.h"

bool diff_offers(const View *view);

/* Fills the table, which must be freed whatever the result. `growth` is comparison_growth()'s. */
bool diff_build(const CompareRequest *request, const View *view, Grouping by, Table *table,
                double *growth, Error *error);

/* Adds what moved in the account, and what became of the finding that the change addressed. */
void diff_add_findings(Messages *notes, const Findings sides[SIDE_COUNT]);

#endif
