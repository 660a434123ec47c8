/* The table of `diff`: a view of one run against the same view of another. */
#ifndef GPUSCOPE_VIEWS_DIFF_H
#define GPUSCOPE_VIEWS_DIFF_H

#include "gpuscope/analysis/comparison.h"
#include "gpuscope/analysis/findings.h"
#include "gpuscope/views/view.h"

bool diff_offers(const View *view);
bool diff_groups_by(const View *view, Grouping by);

/* Fills the table, which must be freed whatever the result. `growth` is comparison_growth()'s. */
bool diff_build(const CompareRequest *request, const View *view, Grouping by, Table *table,
                double *growth, Error *error);

typedef struct {
    Messages notes; /* on the step time, what moved in the account, and the finding before */
    AccountShares shares[SIDE_COUNT];
} DiffSummary;

/* The traces must be loaded as for findings. Whatever the result, end with diff_summary_free(). */
bool diff_summarize(DiffSummary *summary, const CompareRequest *request,
                    const Recording *const recordings[SIDE_COUNT], Error *error);
void diff_summary_free(DiffSummary *summary);

#endif
