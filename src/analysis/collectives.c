/* Adds up how each peer fared at collectives, and finds the one that the others wait for. */
#include "gpuscope/analysis/collectives.h"
#include "gpuscope/analysis/meetings.h"
#include "gpuscope/query/labels.h"

/* A straggler causes this share of all waiting, and costs this share of the span. */
#define STRAGGLER_SHARE_OF_WAITING 0.7
#define STRAGGLER_SHARE_OF_SPAN 0.02

int peer_rank(const Trace *trace, size_t peer)
{
    return peer < trace->gpus.count ? trace->gpus.items[peer].rank
                                    : trace->processes.items[peer - trace->gpus.count].rank;
}

ShortText peer_label(const Trace *trace, size_t peer)
{
    Buffer label = {0};
    if (peer < trace->gpus.count)
        trace_add_gpu_label(&label, trace, &trace->gpus.items[peer]);
    else
        trace_add_process_label(&label, trace, &trace->processes.items[peer - trace->gpus.count]);
    ShortText text = format_text("%s", label.bytes);
    buffer_free(&label);
    return text;
}

typedef struct {
    const Trace *trace;
    Arrivals *arrivals;
} Register;

static void record_arrivals(void *context, const Meeting *meeting)
{
    const Register *all = context;
    int64_t all_waits = 0;
    for (const Party *party = meeting->parties; party < meeting->parties + meeting->count;
         party++) {
        Arrivals *own = &all->arrivals[party->peer];
        own->collectives++;
        own->waited = saturating_add(own->waited, party->new_wait);
        if (!kind_is_work(event_kind(all->trace, party->event)))
            own->waited_on_host = saturating_add(own->waited_on_host, party->new_wait);
        all_waits = saturating_add(all_waits, party->new_wait);
    }
    Arrivals *last = &all->arrivals[meeting->parties[meeting->last].peer];
    int64_t delay = rounded_mean(all_waits, (int64_t)meeting->count - 1);
    last->times_last++;
    last->delayed = saturating_add(last->delayed, delay);
    if (delay < last->worst_delay)
        return;
    last->worst_delay = delay;
    last->worst = meeting->parties[meeting->last].event;
}

Arrivals *match_collectives(const Selection *selection)
{
    Register all = {selection->trace,
                    memory_zeroed(peer_count(selection->trace), sizeof(Arrivals))};
    if (meetings_visit(selection, record_arrivals, &all))
        return all.arrivals;
    free(all.arrivals);
    return NULL;
}

uint32_t find_straggler(const Selection *selection, const Arrivals *arrivals)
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
