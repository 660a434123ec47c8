/* The usual reasons why a job is slow: what is wrong, where, and what fixing it would gain. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_H
#define GPUSCOPE_ANALYSIS_FINDINGS_H

#include "gpuscope/analysis/totals.h"
#include "gpuscope/meaning/costs.h"
#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

/* How a gain is known. */
typedef enum {
    GAIN_NONE,      /* it saves no time */
    GAIN_REPLAYED,  /* by its what-if */
    GAIN_AT_LEAST,  /* likewise, but the real fix does more */
    GAIN_ESTIMATED, /* likewise, from rates that such a GPU reaches */
    GAIN_AT_MOST,   /* it is the time that was lost, since no what-if stands for the fix */
    GAIN_BASIS_COUNT
} GainBasis;

typedef struct {
    const char *name;       /* static */
    Buffer text;            /* the evidence, and what to do */
    Buffer origin, what_if; /* either may be empty */
    int64_t cost;           /* the time it explains, in all */
    int64_t gain;           /* a step, or in all where there are no steps */
    int64_t replayed;       /* what its what-if gains, of which a part may be other findings' too */
    double share;           /* the gain's, of a step or of the span */
    GainBasis basis;
    bool is_approximate; /* it was made from one rank of several */
    Target target;
} Finding;

typedef struct {
    ARRAY(Finding) list; /* the largest gain first */
    int64_t step_time;   /* 0 if there are no steps */
} Findings;

/* The trace must have been loaded with REPLAY_DEMAND(NEED_COUNTERS). */
Findings findings_collect(const Selection *selection, const Recording *recording, GivenPeaks peaks);
void findings_free(Findings *findings);
/* "replayed", "at least" and so on; "" for none. */
const char *gain_basis_name(GainBasis basis);
/* "up to 19.0 ms a step (21%)"; "" for no gain. */
ShortText finding_gain_text(const Findings *findings, const Finding *finding);
/* The same as a share alone: "about 47%". */
ShortText finding_share_text(const Finding *finding);

#endif
