/* The table of findings. It runs each one's check, and ranks what they find. */
#include "inspection.h"

Check check_starved_by_input, check_launch_bound, check_host_stalls, check_unexplained_idle,
    check_slow_rank, check_exposed_communication, check_blocking_copies, check_outlier_step;

enum {
    JUDGES_GPUS = 1, /* which cannot be done when a filter hides their work */
    BLAMES = 2,      /* which must not be done from a recording that cannot be trusted */
};

static const struct {
    const char *name;
    Check *check;
    unsigned flags;
} checks[] = {
    {"starved by input", check_starved_by_input, JUDGES_GPUS | BLAMES},
    {"launch-bound", check_launch_bound, JUDGES_GPUS | BLAMES},
    {"host stalls", check_host_stalls, JUDGES_GPUS | BLAMES},
    {"unexplained idle", check_unexplained_idle, JUDGES_GPUS},
    {"slow rank", check_slow_rank, JUDGES_GPUS | BLAMES},
    {"exposed communication", check_exposed_communication, JUDGES_GPUS | BLAMES},
    {"blocking copies", check_blocking_copies, JUDGES_GPUS | BLAMES},
    {"outlier step", check_outlier_step, BLAMES},
};

static int compare_findings(const void *first, const void *second)
{
    int order = COMPARE(((const Finding *)second)->cost, ((const Finding *)first)->cost);
    return order ? order : strcmp(((const Finding *)first)->name, ((const Finding *)second)->name);
}

Findings findings_collect(const Selection *selection)
{
    unsigned forbidden = (selection->subset->hides_work ? JUDGES_GPUS : 0) |
                         (catalog_is_blind(selection->catalog) ? BLAMES : 0);
    Inspection inspection = inspection_start(selection);
    Findings findings = {0};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        Finding finding = {.name = checks[i].name};
        if (!(checks[i].flags & forbidden) && checks[i].check(&inspection, &finding))
            ARRAY_PUSH(findings, finding);
    }
    inspection_free(&inspection);
    ARRAY_SORT(findings, compare_findings);
    return findings;
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        buffer_free(&findings->items[i].text);
    ARRAY_FREE(*findings);
}
