/* The table of findings. It runs each one's check, and ranks what they find. */
#include "inspection.h"

enum { MOST_FINDINGS = 5 };

Check check_starved_by_input, check_launch_bound, check_host_stalls, check_slow_rank,
    check_exposed_communication, check_blocking_copies, check_outlier_step;

static const struct {
    const char *name;
    Check *check;
    bool judges_gpus; /* which cannot be done when a filter hides their work */
} checks[] = {
    {"starved by input", check_starved_by_input, true},
    {"launch-bound", check_launch_bound, true},
    {"host stalls", check_host_stalls, true},
    {"slow rank", check_slow_rank, true},
    {"exposed communication", check_exposed_communication, true},
    {"blocking copies", check_blocking_copies, true},
    {"outlier step", check_outlier_step, false},
};

static int compare_findings(const void *first, const void *second)
{
    int order = COMPARE(((const Finding *)second)->cost, ((const Finding *)first)->cost);
    return order ? order : strcmp(((const Finding *)first)->name, ((const Finding *)second)->name);
}

Findings findings_collect(const Selection *selection)
{
    Inspection inspection = {.selection = selection, .span = selection_span(selection)};
    bool can_judge_gpus = selection->trace->gpus.count && !selection->subset->hides_work;
    if (can_judge_gpus)
        inspection_measure_gpus(&inspection);
    Findings findings = {0};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        Finding finding = {.name = checks[i].name};
        if ((can_judge_gpus || !checks[i].judges_gpus) && checks[i].check(&inspection, &finding))
            ARRAY_PUSH(findings, finding);
    }
    inspection_free(&inspection);
    ARRAY_SORT(findings, compare_findings);
    while (findings.count > MOST_FINDINGS)
        buffer_free(&findings.items[--findings.count].text);
    return findings;
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        buffer_free(&findings->items[i].text);
    ARRAY_FREE(*findings);
}
