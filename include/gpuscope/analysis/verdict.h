/* A whole run in two lines: what it is, and what to fix first. */
#ifndef GPUSCOPE_ANALYSIS_VERDICT_H
#define GPUSCOPE_ANALYSIS_VERDICT_H

#include "gpuscope/analysis/findings.h"

/* "PyTorch · H200 · 5 steps of 90.50 ms · GPU busy 79%", whatever the subset leaves out. */
void verdict_add_headline(Buffer *out, const Subset *subset);

typedef struct {
    const char *problem; /* the name of the best finding; NULL if there is none */
    ShortText gain;      /* as finding_gain_text() gives it */
    ShortText share;     /* the same in fewer words, such as "about 47%" */
    Buffer words;        /* where the problem is and what it is, or else why there is none */
    size_t others;       /* further findings */
} RunVerdict;

/* The subset must be indexed. The caller frees `words`. */
RunVerdict verdict_reach(const Selection *selection, const Recording *recording, GivenPeaks peaks);

#endif
