/* Why the rank that the others wait for is slow, and what would bring it up to them. */
#include <math.h>

#include "inspection.h"

/* A reason is named if it explains this much of the waiting. */
#define LEAST_EXPLAINED_SHARE 0.3

typedef struct {
    int64_t waiting; /* that it causes */
    int64_t compute, others_compute;
    AccountLines stalls; /* its own, by name; the caller frees them */
    int64_t stalled;
} Slowness;

static Text own_stall(const AccountLine *line, const void *account)
{
    bool is_own = line->gpu == ((const Account *)account)->straggler &&
                  line->cause == cause_named("slow rank") &&
                  line->longest.situation != IN_RANK_WAIT;
    return is_own && line->name ? (Text){(const char *)&line->name, sizeof line->name} : (Text){0};
}

static Slowness examine(const Inspection *inspection)
{
    const Account *account = inspection->account;
    Slowness slowness = {straggler_cost(inspection->trace, account->arrivals, account->straggler),
                         .stalls = account_sum(account, own_stall, account)};
    int64_t others = 0;
    FOR_EACH (const AccountLine, line, account->lines) {
        if (line->part == PART_COMPUTE && line->gpu == account->straggler)
            slowness.compute = saturating_add(slowness.compute, line->time);
        else if (line->part == PART_COMPUTE && !account->arrivals[line->gpu].is_straggler)
            others = saturating_add(others, line->time);
    }
    int64_t slow = (int64_t)count_stragglers(inspection->trace, account->arrivals);
    slowness.others_compute =
        rounded_mean(others, MAX((int64_t)selection_gpu_count(inspection->selection) - slow, 0));
    const DigestedFinding *stored = digested_cause_of_slowness(inspection);
    slowness.stalled = stored ? stored->cost : 0;
    for (size_t i = 0; i < slowness.stalls.count; i++)
        slowness.stalled = saturating_add(slowness.stalled, slowness.stalls.items[i].time);
    return slowness;
}

static bool computes_longer(const Slowness *slowness)
{
    int64_t extra = slowness->others_compute ? slowness->compute - slowness->others_compute : 0;
    return extra > slowness->stalled && ratio(extra, slowness->waiting) >= LEAST_EXPLAINED_SHARE;
}

static bool stalls(const Slowness *slowness)
{
    return !computes_longer(slowness) &&
           ratio(slowness->stalled, slowness->waiting) >= LEAST_EXPLAINED_SHARE;
}

/* With others as slow, fixing this one alone would gain nothing. */
void slow_rank_add_what_if(Buffer *out, const Inspection *inspection)
{
    const Trace *trace = inspection->trace;
    const Account *account = inspection->account;
    if (account->straggler >= trace->gpus.count || count_stragglers(trace, account->arrivals) > 1)
        return;
    const Gpu *gpu = &trace->gpus.items[account->straggler];
    Slowness slowness = examine(inspection);
    if (computes_longer(&slowness)) {
        buffer_printf(out, "%.0f%% rank:%d gpu:%lld class:compute",
                      round(100 * ratio(slowness.others_compute, slowness.compute)), gpu->rank,
                      (long long)gpu->number);
    } else if (stalls(&slowness)) {
        buffer_printf(out, "0%% rank:%d ", gpu->rank);
        if (blamed_add_term(out, trace, &slowness.stalls) < slowness.stalled / 2)
            buffer_truncate(out, 0);
    }
    ARRAY_FREE(slowness.stalls);
}

static void add_straggler(Finding *finding, const Inspection *inspection)
{
    const Account *account = inspection->account;
    const Arrivals *own = &account->arrivals[account->straggler];
    Range worst = event_range(inspection->trace, own->worst);
    finding->target = target_time((Range){worst.start - own->worst_delay, worst.end}, own->worst);
    peer_add_label_with_host(&finding->text, inspection->trace, account->straggler);
    buffer_printf(&finding->text, " is last at %s of %s collectives.",
                  format_count(own->times_last).text, format_count(own->collectives).text);
    add_other_stragglers(&finding->text, inspection->trace, account->arrivals, account->straggler);
}

const char *describe_slow_rank(Inspection *inspection, const Evidence *evidence, Finding *finding)
{
    (void)evidence;
    Slowness slowness = examine(inspection);
    const DigestedFinding *stored = digested_cause_of_slowness(inspection);
    const char *advice = "Its kernels are no slower, so its host launches late: check that "
                         "process's CPU cores and what shares them.";
    buffer_add(&finding->text, ": ");
    finding->first_words = finding->text.length;
    add_straggler(finding, inspection);
    if (computes_longer(&slowness)) {
        buffer_printf(
            &finding->text, " It computes for %.0f%% longer than the others.",
            100 * ratio(slowness.compute - slowness.others_compute, slowness.others_compute));
        advice = "Balance the work, or check that GPU's clocks.";
    } else if (stalls(&slowness) && stored) {
        buffer_printf(&finding->text, " In its own trace: %s", stored->text);
        buffer_add(&finding->origin, stored->origin);
        advice = "";
    } else if (stalls(&slowness)) {
        buffer_add(&finding->text, " Meanwhile its host is ");
        finding_add_host_place(finding, inspection, &slowness.stalls.items[0].longest);
        advice = "Find why that is slower there.";
    }
    ARRAY_FREE(slowness.stalls);
    return advice;
}

bool find_slow_rank_on_host(Inspection *inspection, Finding *finding)
{
    const Account *account = inspection->account;
    if (inspection->trace->gpus.count || account->straggler == NO_PEER)
        return false;
    add_straggler(finding, inspection);
    finding->cost = straggler_cost(inspection->trace, account->arrivals, account->straggler);
    finding->gain = rounded_mean(finding->cost, MAX(inspection->periods->step_count, 1));
    finding->share = ratio(finding->cost, inspection->periods->length);
    finding->basis = GAIN_AT_MOST;
    return finding->share >= LEAST_GAIN_SHARE;
}
