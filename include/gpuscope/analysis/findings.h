/* What to fix first. A finding is a cause of the account, a fix and words, and its gain is what a
 * replay of that fix gives. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_H

#include "gpuscope/analysis/replay.h"

/* How a gain is known. Digests store these numbers. */
typedef enum {
    GAIN_NONE,      /* it is not */
    GAIN_REPLAYED,  /* by its what-if */
    GAIN_AT_LEAST,  /* likewise, but the real fix does more */
    GAIN_ESTIMATED, /* likewise, from rates that such a GPU reaches */
    GAIN_AT_MOST, /* by a what-if that does more than the fix can, or else the time that was lost */
    GAIN_BASIS_COUNT
} GainBasis;

typedef struct {
    const char *name;       /* static */
    Buffer text;            /* the evidence, and what to do */
    size_t first_words;     /* where in it to start reading, if there is only room for a line */
    Buffer origin, what_if; /* either may be empty */
    int64_t cost;           /* its time in the account, on the mean GPU */
    int64_t gain;           /* a step, or in all where there are no steps */
    double share;           /* of the step: that of its gain, or without one of its cost */
    GainBasis basis;
    bool is_approximate; /* it was made from one rank of several */
    bool is_outside;     /* its cost is no part of the account */
    Target target;
} Finding;

/* A finding that the trace cannot judge. Both texts are static. */
typedef struct {
    const char *name, *remedy;
} Unchecked;

typedef struct {
    Account account;
    ARRAY(Finding) list; /* the largest gain first, and then those without one */
    ARRAY(Unchecked) unchecked;
    size_t checked;
    int64_t with_all_fixes; /* the step time; 0 if no fix could be replayed */
} Findings;

/* The subset must be indexed, and the trace loaded with REPLAY_DEMAND(NEED_COUNTERS). */
Findings findings_collect(const Selection *selection, const Recording *recording, GivenPeaks peaks);
void findings_free(Findings *findings);
/* NULL if there is none. */
const Finding *findings_named(const Findings *findings, const char *name);

/* "replayed", "at least" and so on; "" for none. */
const char *gain_basis_name(GainBasis basis);
/* "up to 19.0 ms a step (21%)"; "" for no gain. */
ShortText finding_gain_text(const Findings *findings, const Finding *finding);

/* "PyTorch · H200 · 5 steps of 90.50 ms · GPU busy 79%", whatever the subset leaves out. */
void headline_add(Buffer *out, const Subset *subset);

/* Where the time goes, and what to fix first, in a line each. */
typedef struct {
    AccountShares shares;
    const char *problem; /* the name of the best finding; NULL if there is none */
    ShortText gain;      /* such as "−9.7 ms (14%)" */
    Buffer place, words; /* where the problem is and what to do, or else why there is none */
    Buffer what_if;
    size_t others; /* further findings */
} Advice;

/* The subset must be indexed. */
Advice advice_find(const Selection *selection, const Recording *recording, GivenPeaks peaks);
void advice_free(Advice *advice);

#endif
