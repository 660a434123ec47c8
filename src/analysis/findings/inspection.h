/* What the files that make findings share. */
#ifndef GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H
#define GPUSCOPE_ANALYSIS_FINDINGS_INSPECTION_H

#include "gpuscope/analysis/findings.h"

typedef struct {
    const Selection *selection;
    const Trace *trace;
    WhatIfScope scope;
    const Account *account;
    const Periods *periods;
    FieldReader reader;
    Replay *replay;        /* NULL if the trace cannot be replayed */
    const Findings *found; /* so far */
} Inspection;

/* A cause's lines in the account. */
typedef struct {
    const Cause *cause;
    AccountLine sum;
    AccountLines blamed; /* by the name of the event, the costliest first */
} Evidence;

/* What has become of a cause. The caller frees the finding and the fix. */
typedef struct {
    Finding finding;
    WhatIf fix;
    bool is_found;
    bool awaits_replay; /* its fix was narrowed, and the gain of that is yet to be found */
} Judgement;

/* Of a recording that cannot be trusted, all that can be said is that it shows no work. */
static inline bool cause_is_barred(const Selection *selection, const Cause *cause)
{
    return catalog_is_blind(selection->catalog) && cause->situations != IN_UNKNOWN_GAP;
}

/* Fills in a judgement for each cause. Returns the step time with all the fixes that were worth it;
 * 0 if there were none. */
int64_t causes_judge(const Inspection *inspection, Judgement *judgements);
/* Gives the finding its what-if and gain. False if it is not worth reporting. */
bool judgement_try_fix(Judgement *judgement, Inspection *inspection, const Evidence *evidence);
/* For one that awaits its replay. */
void judgement_replay(Judgement *judgement, const Inspection *inspection);
/* The step time with these fixes. */
int64_t inspection_replay(const Inspection *inspection, const WhatIf *fixes, size_t count);
/* Adds a term of the filter that matches the costliest events, and returns their time. */
int64_t blamed_add_term(Buffer *out, const Trace *trace, const AccountLines *blamed);

/* The size to pad, for misaligned shapes whose operator has them; else zeros. */
Padding evidence_padding(Inspection *inspection, const Evidence *evidence);
/* Gives the finding its text and origin. */
void finding_describe(Inspection *inspection, const Evidence *evidence, Finding *finding);
/* "1.20 ms a step (12%)", of a time that is summed over all GPUs. */
ShortText inspection_amount(const Inspection *inspection, int64_t sum);
/* Adds the words and then the short name of an event; nothing for NO_EVENT. */
void finding_add_name(Finding *finding, const Inspection *inspection, const char *words,
                      EventId event);
/* Sets the origin to where the event is in the user's code. NO_EVENT may be given. */
void finding_set_origin(Finding *finding, Inspection *inspection, EventId event);
ThreadDoing entry_thread_doing(const Inspection *inspection, const AccountEntry *entry);
/* Adds "in X, and there in Y" for an entry in which the host is late, and sets the origin. False if
 * the trace does not show what the host did. */
bool finding_add_host_place(Finding *finding, Inspection *inspection, const AccountEntry *entry);

/* These add to the first sentence of their finding. They return their own advice, or NULL. */
typedef const char *Describer(Inspection *inspection, const Evidence *evidence, Finding *finding);
Describer describe_slow_rank, describe_outlier;
/* Adds the what-if that brings the slow rank up to the others, if one can. */
void slow_rank_add_what_if(Buffer *out, const Inspection *inspection);

/* Findings that are no cause of the account. Each is false if there is nothing to say. */
bool find_start_up(Inspection *inspection, Finding *finding);
bool find_memory_growth(Inspection *inspection, Finding *finding);
const char *memory_growth_lack(const Selection *selection);
bool find_dominant_kernel(Inspection *inspection, Finding *finding);
bool find_busy_outlier(Inspection *inspection, Finding *finding);
/* This is for a run that has no GPU, and so no account. */
bool find_slow_rank_on_host(Inspection *inspection, Finding *finding);

/* Takes the finding of this name from the digest in which it is worst. */
bool digested_take_finding(const Inspection *inspection, Finding *finding);
/* What makes the slow rank's host late, by its own digest; or NULL. */
const DigestedFinding *digested_cause_of_slowness(const Inspection *inspection);

#define MAY_BE_WAITING " It may be waiting for other ranks; open them together to see."

typedef struct {
    Findings findings;
    const Trace *trace;
    size_t step_count;
} ArchivedFindings;

Archiver findings_archive;

#endif
