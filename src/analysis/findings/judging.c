/* Judges all causes, with several replays at a time. */
#include "inspection.h"

/* That run at once. Each takes 16 bytes an event. */
enum { MOST_REPLAYS = 2 };

static Text name_within_cause(const AccountLine *line, const void *cause)
{
    /* The flag follows the name in a line, and the two are the key. */
    size_t length =
        offsetof(AccountLine, is_self_time) + sizeof(bool) - offsetof(AccountLine, name);
    return line->cause == cause ? (Text){(const char *)&line->name, length} : (Text){0};
}

static Evidence gather_evidence(const Account *account, const Cause *cause)
{
    Evidence evidence = {cause, .blamed = account_sum(account, name_within_cause, cause)};
    for (size_t i = 0; i < evidence.blamed.count; i++) {
        if (i)
            line_merge(&evidence.sum, &evidence.blamed.items[i]);
        else
            evidence.sum = evidence.blamed.items[0];
    }
    return evidence;
}

/* Only waiting for ranks shows in no digest alone. */
static bool judge_cause(Inspection *inspection, const Evidence *evidence, Judgement *judgement)
{
    Finding *finding = &judgement->finding;
    const Digested *digested = inspection->trace->digested;
    const AccountEntry *longest = &evidence->sum.longest;
    finding->cost = periods_mean(inspection->periods, evidence->sum.time);
    bool concerns_ranks = (evidence->cause->situations & (IN_RANK_WAIT | IN_COMM)) &&
                          evidence->cause->fix != FIX_TIME && inspection->account->arrivals;
    if (digested && !(concerns_ranks && digested->digests.count > 1))
        return (finding->cost || !digested->gpus.items[0].lines.count) &&
               digested_take_finding(inspection, finding);
    if (!evidence->sum.time)
        return false;
    EventId blamed = entry_blamed(longest);
    /* Digests have sums, and no times to go to. */
    if (!range_is_empty(longest->time))
        finding->target = target_time(longest->time, blamed == NO_EVENT ? longest->work : blamed);
    if (!judgement_try_fix(judgement, inspection, evidence))
        return false;
    finding_describe(inspection, evidence, finding);
    return true;
}

typedef struct {
    const Inspection *inspection;
    Replay *replays[MOST_REPLAYS];
    Judgement *judgements;
    atomic_size_t next;  /* the first cause that no thread has taken */
    ARRAY(WhatIf) fixes; /* borrowed from the judgements */
    int64_t with_all_fixes;
} CauseWork;

static void judge_some(void *context, size_t thread)
{
    CauseWork *work = context;
    Inspection own = *work->inspection;
    own.reader = field_reader_start(own.selection->catalog);
    own.replay = work->replays[thread];
    for (size_t i = work->next++; cause_at(i) && !progress_cancelled(own.selection->progress);
         i = work->next++) {
        if (!cause_at(i)->advice || cause_is_barred(own.selection, cause_at(i)))
            continue;
        Evidence evidence = gather_evidence(own.account, cause_at(i));
        Judgement *judgement = &work->judgements[i];
        judgement->finding.name = cause_at(i)->name;
        judgement->is_found = judge_cause(&own, &evidence, judgement);
        ARRAY_FREE(evidence.blamed);
    }
    field_reader_free(&own.reader);
}

/* The first thread replays all fixes together, and then helps with those that were narrowed. */
static void replay_rest(void *context, size_t thread)
{
    CauseWork *work = context;
    Inspection own = *work->inspection;
    own.replay = work->replays[thread];
    if (!thread && work->fixes.count > 1)
        work->with_all_fixes = inspection_replay(&own, work->fixes.items, work->fixes.count);
    for (size_t i = work->next++; cause_at(i); i = work->next++)
        if (work->judgements[i].awaits_replay)
            judgement_replay(&work->judgements[i], &own);
}

/* Lists the fixes of the findings, and returns whether it is a new list. They only get fewer. */
static bool list_fixes(CauseWork *work)
{
    size_t before = work->fixes.count;
    int64_t gain = 0;
    work->fixes.count = 0;
    for (const Judgement *own = work->judgements; own < work->judgements + cause_count(); own++) {
        if (own->is_found && own->finding.what_if.length) {
            ARRAY_PUSH(work->fixes, own->fix);
            gain = own->finding.gain;
        }
    }
    if (work->fixes.count < 2)
        work->with_all_fixes =
            work->fixes.count ? periods_step_time(work->inspection->periods) - gain : 0;
    return work->fixes.count != before;
}

int64_t causes_judge(const Inspection *inspection, Judgement *judgements)
{
    int jobs = inspection->trace->jobs;
    CauseWork work = {inspection, {inspection->replay}, .judgements = judgements};
    for (size_t i = 1; i < MOST_REPLAYS; i++)
        work.replays[i] = inspection->replay ? replay_copy(inspection->replay) : NULL;
    parallel_for(jobs, MOST_REPLAYS, judge_some, &work);
    /* A narrowed fix may turn out to gain too little, and then all are replayed without it. */
    while (inspection->replay && list_fixes(&work)) {
        work.next = 0;
        parallel_for(jobs, MOST_REPLAYS, replay_rest, &work);
    }
    for (size_t i = 1; i < MOST_REPLAYS; i++)
        replay_free(work.replays[i]);
    ARRAY_FREE(work.fixes);
    return work.with_all_fixes;
}
