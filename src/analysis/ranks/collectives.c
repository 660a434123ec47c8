/* Adds up how each peer fared at collectives, and finds the one that the others wait for. */
#include "gpuscope/analysis/ranks.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/meaning/labels.h"

/* A straggler causes this share of all waiting, and costs this share of the span. */
#define STRAGGLER_SHARE_OF_WAITING 0.7
#define STRAGGLER_SHARE_OF_SPAN 0.02
/* Equal stages differ by a few percent, as GPUs of one model do. */
#define SLOW_STAGE_FACTOR 1.1

int peer_rank(const Trace *trace, size_t peer)
{
    return peer < trace->gpus.count ? trace->gpus.items[peer].rank
                                    : trace->processes.items[peer - trace->gpus.count].rank;
}

ShortText peer_label(const Trace *trace, size_t peer)
{
    AUTO(buffer_free) Buffer label = {0};
    if (peer < trace->gpus.count)
        trace_add_gpu_label(&label, trace, &trace->gpus.items[peer]);
    else
        trace_add_process_label(&label, trace, &trace->processes.items[peer - trace->gpus.count]);
    return format_text("%s", label.bytes);
}

typedef struct {
    const Trace *trace;
    Arrivals *arrivals;
} Register;

static void record_arrivals(void *context, const MatchedCollective *collective)
{
    const Register *all = context;
    for (const Participant *participant = collective->participants;
         participant < collective->participants + collective->count; participant++) {
        Arrivals *own = &all->arrivals[participant->peer];
        own->collectives++;
        own->exchanges += collective->is_exchange;
        own->waited = saturating_add(own->waited, participant->new_wait);
        int64_t *part = kind_is_work(event_kind(all->trace, participant->event))
                            ? &own->waited_on_gpu
                            : &own->waited_on_host;
        *part = saturating_add(*part, participant->sole_wait);
    }
    Arrivals *last = &all->arrivals[collective->participants[collective->last].peer];
    int64_t delay = collective_delay(collective);
    last->times_last++;
    last->delayed = saturating_add(last->delayed, delay);
    if (delay < last->worst_delay)
        return;
    last->worst_delay = delay;
    last->worst = collective->participants[collective->last].event;
}

Arrivals *match_collectives(const Selection *selection)
{
    Register all = {selection->trace,
                    memory_zeroed(peer_count(selection->trace), sizeof(Arrivals))};
    if (collectives_visit(selection, record_arrivals, &all))
        return all.arrivals;
    memory_free(all.arrivals);
    return NULL;
}

/* The peer that causes most of all the waiting. */
static uint32_t find_dominant(const Selection *selection, const Arrivals *arrivals)
{
    uint32_t worst = 0;
    int64_t all_delays = 0;
    for (uint32_t peer = 0; peer < peer_count(selection->trace); peer++) {
        all_delays = saturating_add(all_delays, arrivals[peer].delayed);
        if (arrivals[peer].delayed > arrivals[worst].delayed)
            worst = peer;
    }
    int64_t delayed = arrivals[worst].delayed;
    bool stands_out = ratio(delayed, all_delays) >= STRAGGLER_SHARE_OF_WAITING;
    bool matters = ratio(delayed, selection_mean_recorded(selection)) >= STRAGGLER_SHARE_OF_SPAN;
    return stands_out && matters ? worst : NO_PEER;
}

static bool is_slow_of_itself(const Arrivals *own, int64_t span)
{
    return ratio(arrivals_caused(own), own->delayed) >= STRAGGLER_SHARE_OF_WAITING &&
           ratio(arrivals_caused(own), span) >= STRAGGLER_SHARE_OF_SPAN;
}

/* With several groups none dominates, since those who wait in one are last in another. The slow
 * ones, of which a node may have several, hardly wait themselves. */
static uint32_t find_several(const Selection *selection, Arrivals *arrivals)
{
    int64_t span = selection_mean_recorded(selection);
    uint32_t worst = NO_PEER;
    for (uint32_t peer = 0; peer < peer_count(selection->trace); peer++) {
        arrivals[peer].is_straggler = is_slow_of_itself(&arrivals[peer], span);
        if (arrivals[peer].is_straggler &&
            (worst == NO_PEER ||
             arrivals_caused(&arrivals[peer]) > arrivals_caused(&arrivals[worst])))
            worst = peer;
    }
    return worst;
}

/* In a pipeline every stage waits for its neighbours, and is waited for. A slow one computes
 * longer. */
static uint32_t find_slow_stage(const Selection *selection, Arrivals *arrivals)
{
    AUTO_FREE NumberArray times = {0};
    for (uint32_t gpu = 0; gpu < selection->trace->gpus.count; gpu++)
        ARRAY_PUSH(times, selection_covered(selection, gpu).time[UNION_COMPUTE]);
    NumberArray sorted = times;
    ARRAY_UNSHARE(sorted);
    /* The lower of the two in the middle, so that half of the stages may be slow. */
    if (times.count % 2 == 0)
        ARRAY_PUSH(sorted, 0);
    int64_t usual = sort_median(sorted.items, sorted.count);
    uint32_t worst = NO_PEER;
    for (uint32_t gpu = 0; gpu < times.count; gpu++) {
        arrivals[gpu].is_straggler =
            arrivals[gpu].times_last && ratio(times.items[gpu], usual) >= SLOW_STAGE_FACTOR;
        if (arrivals[gpu].is_straggler &&
            (worst == NO_PEER || times.items[gpu] > times.items[worst]))
            worst = gpu;
    }
    ARRAY_FREE(sorted);
    return worst;
}

uint32_t find_straggler(const Selection *selection, Arrivals *arrivals)
{
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++)
        if (arrivals[gpu].exchanges)
            return find_slow_stage(selection, arrivals);
    uint32_t peer = find_dominant(selection, arrivals);
    if (peer == NO_PEER)
        return find_several(selection, arrivals);
    arrivals[peer].is_straggler = true;
    return peer;
}

size_t count_stragglers(const Trace *trace, const Arrivals *arrivals)
{
    size_t count = 0;
    for (size_t peer = 0; peer < peer_count(trace); peer++)
        count += arrivals[peer].is_straggler;
    return count;
}

void add_other_stragglers(Buffer *out, const Trace *trace, const Arrivals *arrivals, uint32_t worst)
{
    enum { MOST_NAMED = 3 };
    size_t others = count_stragglers(trace, arrivals) - 1;
    size_t named = 0;
    for (size_t peer = 0; peer < peer_count(trace) && named < MOST_NAMED; peer++) {
        if (!arrivals[peer].is_straggler || peer == worst)
            continue;
        buffer_add(out, named++ ? ", " : " They also wait for ");
        peer_add_label_with_host(out, trace, peer);
    }
    if (others > named)
        buffer_printf(out, " and %s more", format_count((int64_t)(others - named)).text);
    buffer_add(out, others ? "." : "");
}

int64_t straggler_cost(const Trace *trace, const Arrivals *arrivals, uint32_t straggler)
{
    int64_t longest = 0;
    for (uint32_t peer = 0; peer < peer_count(trace); peer++)
        longest = MAX(longest, peer == straggler ? 0 : arrivals[peer].waited);
    return MIN(arrivals[straggler].delayed, longest);
}

EventId peer_first_event(const Trace *trace, size_t peer)
{
    uint32_t track = peer < trace->gpus.count
                         ? trace->gpus.items[peer].first_track
                         : trace->processes.items[peer - trace->gpus.count].first_track;
    return trace->tracks.items[track].first;
}

const Source *peer_source(const Trace *trace, size_t peer)
{
    return &trace->sources.items[event_source(trace, peer_first_event(trace, peer))];
}

void peer_add_label_with_host(Buffer *out, const Trace *trace, size_t peer)
{
    ShortText host = source_host(peer_source(trace, peer));
    bool are_alike = true;
    for (size_t i = 0; i < trace->sources.count && are_alike; i++)
        are_alike = strcmp(source_host(&trace->sources.items[i]).text, host.text) == 0;
    buffer_add(out, peer_label(trace, peer).text);
    if (are_alike || !*host.text)
        return;
    buffer_add(out, " on ");
    escape_for_terminal(out, text_of(host.text));
}
