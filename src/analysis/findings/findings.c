/* Turns the causes of the account into findings, and ranks them. */
#include "inspection.h"

#include <inttypes.h>

#include "gpuscope/recording/cache.h"

/* Findings that are no cause of the account. */
static const struct {
    const char *name;
    bool (*find)(Inspection *inspection, Finding *finding);
    const char *(*lack)(const Selection *selection); /* as for a Cause */
    bool needs_events;                               /* so that digests have it stored */
    bool is_in_account;
} others[] = {
    {"start-up", .find = find_start_up},
    {"memory growth", find_memory_growth, memory_growth_lack, .needs_events = true},
    {"outlier step", .find = find_busy_outlier},
    {"slow rank", .find = find_slow_rank_on_host},
    {"dominant kernel", find_dominant_kernel, .needs_events = true, .is_in_account = true}};

static const struct {
    const char *name, *word;
} bases[GAIN_BASIS_COUNT] = {{"", ""},
                             {"replayed", ""},
                             {"at least", "at least "},
                             {"estimate", "an estimated "},
                             {"at most", "up to "}};

const char *gain_basis_name(GainBasis basis)
{
    return bases[basis].name;
}

ShortText finding_gain_text(const Findings *findings, const Finding *finding)
{
    if (finding->basis == GAIN_NONE)
        return (ShortText){""};
    return format_text("%s%s%s (%.0f%%)", bases[finding->basis].word,
                       format_duration(finding->gain).text,
                       periods_unit(&findings->account.periods).text, 100 * finding->share);
}

static void finding_free(Finding *finding)
{
    buffer_free(&finding->text);
    buffer_free(&finding->origin);
    buffer_free(&finding->what_if);
}

static void keep_if(Findings *findings, Finding *finding, bool is_found)
{
    if (is_found)
        ARRAY_PUSH(findings->list, *finding);
    else
        finding_free(finding);
}

const Finding *findings_named(const Findings *findings, const char *name)
{
    FOR_EACH (const Finding, finding, findings->list)
        if (strcmp(finding->name, name) == 0)
            return finding;
    return NULL;
}

static void note_lack(Findings *findings, const char *name, const char *remedy)
{
    if (remedy && !findings_named(findings, name))
        ARRAY_PUSH(findings->unchecked, (Unchecked){name, remedy});
    else
        findings->checked++;
}

static void find_causes(Inspection *inspection, Findings *findings)
{
    const Selection *selection = inspection->selection;
    AUTO_FREE Judgement *judgements = memory_zeroed(cause_count(), sizeof *judgements);
    findings->with_all_fixes = causes_judge(inspection, judgements);
    for (size_t i = 0; i < cause_count(); i++) {
        const Cause *cause = cause_at(i);
        what_if_free(&judgements[i].fix);
        keep_if(findings, &judgements[i].finding, judgements[i].is_found);
        const char *remedy = cause->lack ? cause->lack(selection) : NULL;
        if (cause->advice && !cause->is_special_case)
            note_lack(findings, cause->name,
                      cause_is_barred(selection, cause)
                          ? "record the run again, as the warning says"
                          : remedy);
    }
}

static void find_others(Inspection *inspection, Findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(others) && !catalog_is_blind(inspection->selection->catalog);
         i++) {
        if (findings_named(findings, others[i].name))
            continue;
        Finding finding = {.name = others[i].name, .is_outside = !others[i].is_in_account};
        bool is_stored = inspection->trace->digested && others[i].needs_events;
        keep_if(findings, &finding,
                is_stored ? digested_take_finding(inspection, &finding)
                          : others[i].find(inspection, &finding));
        if (others[i].lack)
            note_lack(findings, others[i].name, others[i].lack(inspection->selection));
    }
}

static int compare_findings(const void *first_item, const void *second_item)
{
    const Finding *first = first_item;
    const Finding *second = second_item;
    int order = COMPARE(first->basis == GAIN_NONE, second->basis == GAIN_NONE);
    if (!order)
        order = COMPARE(second->share, first->share);
    if (!order)
        order = COMPARE(second->cost, first->cost);
    return order ? order : strcmp(first->name, second->name);
}

typedef struct {
    Inspection *inspection;
    Account *account;
    CauseTime *cause_times; /* NULL unless the whole run is judged */
} Preparation;

static bool is_everything(const Selection *selection)
{
    return !selection->subset->members && range_is_all(selection->range) &&
           !selection->ignores_steps;
}

/* A fix may name its cause, and then need not work the account out again. */
static CauseTime *want_cause_times(const Selection *selection)
{
    if (!is_everything(selection) || selection->stage || selection->trace->digested)
        return NULL;
    CauseTime *times = memory_zeroed(cause_count(), sizeof *times);
    for (size_t i = 0; i < cause_count(); i++)
        if (cause_at(i)->fix != FIX_UNKNOWN && cause_at(i)->fix != FIX_BOUND)
            times[i].work = bitset_new(selection->trace->events.count);
    return times;
}

/* Most runs have some fix to replay, and the replay's graph takes as long as the account. */
static void prepare(void *context, size_t part)
{
    const Preparation *preparation = context;
    Inspection *inspection = preparation->inspection;
    const Selection *selection = inspection->selection;
    if (part == 0)
        *preparation->account =
            account_make_with_times(selection, inspection->scope.peaks, preparation->cause_times);
    else if (!selection->subset->hides_work && !replay_refusal(selection->catalog))
        inspection->replay = replay_new(selection->catalog, selection->progress);
}

static Findings inspect(const Selection *selection, GivenPeaks peaks)
{
    Findings findings = {0};
    CauseTime *cause_times = want_cause_times(selection);
    Inspection inspection = {selection,
                             selection->trace,
                             {selection->catalog, selection->progress, peaks, cause_times},
                             &findings.account,
                             .periods = &findings.account.periods};
    parallel_for(selection->trace->jobs, 2, prepare,
                 &(Preparation){&inspection, &findings.account, cause_times});
    if (selection->subset->hides_work)
        return findings;
    inspection.found = &findings;
    inspection.reader = field_reader_start(selection->catalog);
    if (inspection.periods->total)
        find_causes(&inspection, &findings);
    find_others(&inspection, &findings);
    ARRAY_SORT(findings.list, compare_findings);
    cause_times_free(cause_times);
    replay_free(inspection.replay);
    field_reader_free(&inspection.reader);
    return findings;
}

Findings findings_collect(const Selection *selection, const Recording *recording, GivenPeaks peaks)
{
    if (!recording || selection->catalog != &recording->catalog || !is_everything(selection))
        return inspect(selection, peaks);
    ArchivedFindings archived = {.trace = selection->trace,
                                 .step_count = catalog_steps(selection->catalog)->list.count};
    CachedResult result = {selection->stage ? stage_name(selection->stage) : "findings",
                           format_text("%" PRId64 " %" PRId64, peaks.flops, peaks.bandwidth),
                           findings_archive, .context = &archived};
    if (cache_read_result(recording, &result))
        return archived.findings;
    findings_free(&archived.findings);
    archived.findings = inspect(selection, peaks);
    if (!progress_cancelled(selection->progress))
        cache_write_result(recording, &result);
    return archived.findings;
}

void findings_free(Findings *findings)
{
    FOR_EACH (Finding, finding, findings->list)
        finding_free(finding);
    ARRAY_FREE(findings->list);
    ARRAY_FREE(findings->unchecked);
    account_free(&findings->account);
}
