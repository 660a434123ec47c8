/* The table of findings. It runs each one's check, and ranks what they find. */
#include "digested.h"
#include "gains.h"

Check check_start_up, check_compilation, check_outlier_step, check_slow_rank,
    check_starved_by_input, check_allocator_churn, check_blocking_copies,
    check_exposed_communication, check_host_stalls, check_synchronization, check_launch_bound,
    check_unexplained_idle, check_no_tensor_cores, check_misaligned_shapes, check_layout_conversion,
    check_unfused_elementwise, check_memory_growth;

enum {
    JUDGES_GPUS = 1,  /* which cannot be done when a filter hides their work */
    BLAMES = 2,       /* which must not be done from a recording that cannot be trusted */
    ACROSS_RANKS = 4, /* it concerns collectives, and so is not left to each rank's digest */
};

/* The more specific come first. */
static const struct {
    const char *name;
    Check *check;
    unsigned flags;
} checks[] = {
    {"start-up", check_start_up, JUDGES_GPUS | BLAMES},
    {"compilation", check_compilation, JUDGES_GPUS | BLAMES},
    {"outlier step", check_outlier_step, BLAMES},
    {"slow rank", check_slow_rank, JUDGES_GPUS | BLAMES | ACROSS_RANKS},
    {"starved by input", check_starved_by_input, JUDGES_GPUS | BLAMES},
    {"allocator churn", check_allocator_churn, JUDGES_GPUS | BLAMES},
    {"blocking copies", check_blocking_copies, JUDGES_GPUS | BLAMES},
    {"exposed communication", check_exposed_communication, JUDGES_GPUS | BLAMES | ACROSS_RANKS},
    {"host stalls", check_host_stalls, JUDGES_GPUS | BLAMES},
    {"synchronization", check_synchronization, JUDGES_GPUS | BLAMES},
    {"launch-bound", check_launch_bound, JUDGES_GPUS | BLAMES},
    {"unexplained idle", check_unexplained_idle, JUDGES_GPUS},
    {"no tensor cores", check_no_tensor_cores, JUDGES_GPUS | BLAMES},
    {"misaligned shapes", check_misaligned_shapes, JUDGES_GPUS | BLAMES},
    {"layout conversion", check_layout_conversion, JUDGES_GPUS | BLAMES},
    {"unfused elementwise", check_unfused_elementwise, JUDGES_GPUS | BLAMES},
    {"memory growth", check_memory_growth, BLAMES},
};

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
                       format_duration(finding->gain).text, findings->step_time ? " a step" : "",
                       100 * finding->share);
}

ShortText finding_share_text(const Finding *finding)
{
    const char *word = finding->basis == GAIN_ESTIMATED ? "about " : bases[finding->basis].word;
    return finding->basis == GAIN_NONE ? (ShortText){""}
                                       : format_text("%s%.0f%%", word, 100 * finding->share);
}

static int compare_findings(const void *first_item, const void *second_item)
{
    const Finding *first = first_item;
    const Finding *second = second_item;
    int order = COMPARE(first->basis == GAIN_NONE, second->basis == GAIN_NONE);
    if (!order)
        order = first->gain != second->gain ? COMPARE(second->gain, first->gain)
                                            : COMPARE(second->cost, first->cost);
    return order ? order : strcmp(first->name, second->name);
}

static void finding_free(Finding *finding)
{
    buffer_free(&finding->text);
    buffer_free(&finding->origin);
    buffer_free(&finding->what_if);
}

/* What a rank alone took for communication may have been waiting for a slow one. */
static bool run_check(size_t index, Inspection *inspection, Finding *finding)
{
    const Digested *digested = inspection->selection->trace->digested;
    if (!digested)
        return checks[index].check(inspection, finding);
    if (digested->digests.count > 1 && (checks[index].flags & ACROSS_RANKS) &&
        inspection->slow_peer != NO_PEER)
        return checks[index].check(inspection, finding);
    return digested_take_finding(inspection, finding);
}

Findings findings_collect(const Selection *selection, const Recording *recording, GivenPeaks peaks)
{
    unsigned forbidden = (selection->subset->hides_work ? JUDGES_GPUS : 0) |
                         (catalog_is_blind(selection->catalog) ? BLAMES : 0);
    Inspection inspection;
    inspection_start(&inspection, selection);
    inspection.recording = recording;
    inspection.peaks = peaks;
    Findings findings = {.step_time = inspection.periods.step_time};
    for (size_t i = 0; i < COUNT_OF(checks) && !progress_cancelled(selection->progress); i++) {
        Finding finding = {.name = checks[i].name};
        bool is_found = !(checks[i].flags & forbidden) && run_check(i, &inspection, &finding);
        if (finding.share == 0)
            finding.share = gain_share(&inspection, finding.gain);
        if (is_found)
            ARRAY_PUSH(findings.list, finding);
        else
            finding_free(&finding);
    }
    inspection_free(&inspection);
    ARRAY_SORT(findings.list, compare_findings);
    return findings;
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        finding_free(&findings->list.items[i]);
    ARRAY_FREE(findings->list);
}
