/* One GPU arrives last at collectives, and the others wait for it. */
#include "digested.h"
#include "gains.h"

/* A cause is named if it explains this much of the waiting. */
#define LEAST_EXPLAINED_SHARE 0.3

/* Its own stalls are this finding's, and no longer theirs. Returns the costliest. */
static Blamed take_stalls(Inspection *inspection, uint32_t gpu)
{
    static const IdleType types[] = {IDLE_STARVED, IDLE_ALLOCATING, IDLE_LONG};
    Blamed blamed = {0};
    for (size_t i = 0; i < COUNT_OF(types) && gpu < inspection->selection->trace->gpus.count; i++) {
        Blamed own = blamed_for_idle(inspection, types[i], gpu);
        if (own.count)
            blamed_offer(&blamed, &own.tolls[0]);
        inspection->idle[types[i]][gpu] = (Toll){0};
        inspection->is_needed[types[i]] = false;
    }
    blamed.count = MIN(blamed.count, 1);
    return blamed;
}

/* How much longer than the mean of the others it computes. */
static int64_t extra_compute(const Inspection *inspection, uint32_t slow)
{
    const Selection *selection = &inspection->steady;
    int64_t own = 0;
    int64_t others = 0;
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        int64_t time = selection_has_gpu(selection, gpu)
                           ? selection_covered(selection, gpu).time[UNION_COMPUTE]
                           : 0;
        *(gpu == slow ? &own : &others) += time;
    }
    return own - rounded_mean(others, inspection->gpu_count - 1);
}

static void explain(Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    Blamed stalls = take_stalls(inspection, inspection->slow_peer);
    const DigestedFinding *cause = digested_cause_of_slowness(inspection);
    int64_t stalled = cause ? cause->cost : stalls.tolls[0].time;
    int64_t extra = extra_compute(inspection, inspection->slow_peer);
    gain_at_most(inspection, finding);
    if (ratio(MAX(stalled, extra), finding->cost) < LEAST_EXPLAINED_SHARE) {
        buffer_add(&finding->text, " Its kernels are no slower, so its host launches late: check "
                                   "that process's CPU cores and what shares them.");
    } else if (extra > stalled) {
        buffer_printf(&finding->text,
                      " It computes for %s longer than the others: balance the work, or check that "
                      "GPU's clocks.",
                      format_duration(extra).text);
    } else if (cause) {
        buffer_printf(&finding->text, " In its own trace, %s", cause->text);
        buffer_add(&finding->origin, cause->origin);
    } else {
        buffer_printf(&finding->text, " Meanwhile its host spends %s in ",
                      format_duration(stalled).text);
        finding_add_name(finding, inspection, stalls.tolls[0].worst.event);
        buffer_add(&finding->text, ": find why that is slower there.");
        finding_set_origin(finding, inspection, stalls.tolls[0].worst.event);
        Buffer filter = {0};
        buffer_printf(&filter, "rank:%d ", peer_rank(trace, inspection->slow_peer));
        blamed_add_term(&filter, trace, &stalls);
        /* With others as slow, fixing this one alone would gain nothing. */
        if (count_stragglers(trace, inspection->arrivals) == 1)
            gain_without(inspection, finding, filter.bytes);
        buffer_free(&filter);
    }
}

bool check_slow_rank(Inspection *inspection, Finding *finding)
{
    if (inspection->slow_peer == NO_PEER)
        return false;
    const Trace *trace = inspection->selection->trace;
    const Arrivals *own = &inspection->arrivals[inspection->slow_peer];
    Range worst = event_range(trace, own->worst);
    finding->cost = straggler_cost(trace, inspection->arrivals, inspection->slow_peer);
    finding->target = target_time((Range){worst.start - own->worst_delay, worst.end}, own->worst);
    peer_add_label_with_host(&finding->text, trace, inspection->slow_peer);
    buffer_printf(&finding->text,
                  " is last at %s of %s collectives, and the others wait %s for it.",
                  format_count(own->times_last).text, format_count(own->collectives).text,
                  inspection_amount(inspection, finding->cost).text);
    explain(inspection, finding);
    add_other_stragglers(&finding->text, trace, inspection->arrivals, inspection->slow_peer);
    for (size_t gpu = 0; gpu < trace->gpus.count; gpu++) {
        Toll *waiting = &inspection->idle[IDLE_COMMUNICATING][gpu];
        waiting->time = MAX(waiting->time - inspection->arrivals[gpu].waited_on_host, 0);
    }
    return true;
}
