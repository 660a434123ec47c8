/* Merges the findings that ranks made alone. */
#include "inspection.h"

static bool is_of_slow_rank(const Inspection *inspection, const DigestedFinding *own)
{
    const Trace *trace = inspection->trace;
    return inspection->account->straggler != NO_PEER &&
           track_rank(trace, &trace->tracks.items[own->place]) ==
               peer_rank(trace, inspection->account->straggler);
}

static bool makes_host_late(const DigestedFinding *own)
{
    const Cause *cause = cause_named(own->name);
    return cause && cause->fix == FIX_BLAMED && !(cause->situations & (IN_COMM | IN_COPY));
}

const DigestedFinding *digested_cause_of_slowness(const Inspection *inspection)
{
    const Digested *digested = inspection->trace->digested;
    const DigestedFinding *cause = NULL;
    for (size_t i = 0; digested && i < digested->findings.count; i++) {
        const DigestedFinding *own = &digested->findings.items[i];
        if (own->place != NO_TRACK && makes_host_late(own) && is_of_slow_rank(inspection, own) &&
            (!cause || own->cost > cause->cost))
            cause = own;
    }
    return cause;
}

/* All ranks lose about the same time, and the one that caused it is the one that has a fix. */
static double weight_of(const DigestedFinding *own)
{
    return (double)own->cost * (*own->what_if ? 2 : 1);
}

static void fill_in(const Trace *trace, const DigestedFinding *worst, int64_t count,
                    Finding *finding)
{
    const Track *track = &trace->tracks.items[worst->place];
    size_t digests = trace->digested->digests.count;
    if (count > 1)
        buffer_printf(&finding->text,
                      "On %s of %s ranks, as on rank %d: ", format_count(count).text,
                      format_count(trace->rank_count).text, track_rank(trace, track));
    else if (digests > 1)
        buffer_printf(&finding->text, "On rank %d: ", track_rank(trace, track));
    buffer_add_text(&finding->text, digests > 1 ? text_before(text_of(worst->text), MAY_BE_WAITING)
                                                : text_of(worst->text));
    buffer_add(&finding->origin, worst->origin);
    buffer_add(&finding->what_if, worst->what_if);
    finding->is_approximate = digests > 1;
    finding->cost = finding->cost ? finding->cost : worst->cost;
    finding->gain = worst->gain;
    finding->share = worst->share;
    finding->basis = worst->basis < GAIN_BASIS_COUNT ? (GainBasis)worst->basis : GAIN_NONE;
    /* The other ranks were not in its replay. */
    if (digests > 1 && (finding->basis == GAIN_REPLAYED || finding->basis == GAIN_AT_LEAST))
        finding->basis = GAIN_ESTIMATED;
    finding->target = target_time(worst->time, track->first);
}

bool digested_take_finding(const Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->trace;
    const Digested *digested = trace->digested;
    const DigestedFinding *worst = NULL;
    AUTO(number_map_free) NumberMap ranks = {0};
    FOR_EACH (const DigestedFinding, own, digested->findings) {
        if (own->place == NO_TRACK || strcmp(own->name, finding->name) != 0 ||
            (makes_host_late(own) && is_of_slow_rank(inspection, own)))
            continue;
        number_map_set(&ranks, track_rank(trace, &trace->tracks.items[own->place]), 1);
        worst = !worst || weight_of(own) > weight_of(worst) ? own : worst;
    }
    if (worst)
        fill_in(trace, worst, (int64_t)ranks.values.count, finding);
    return worst;
}
