/* What a node comes after, and by how long. The edge that bound in the recording keeps its whole
 * delay; any other gets only the delay that is usual. */
#include "model.h"

const Participation *replay_participation(const Replay *replay, EventId event)
{
    int64_t number = replay->participations.count
                         ? number_map_get(&replay->participation_numbers, event, -1)
                         : -1;
    return number < 0 ? NULL : &replay->participations.items[number];
}

int64_t launch_moment(const Trace *trace, EventId work, int64_t stream_free)
{
    Range call = event_range(trace, event_link(trace, work));
    int64_t start = trace->events.start[work];
    if (call.end <= start)
        return call.end;
    /* A call that is still running may be waiting for the stream, and not the stream for it. */
    return stream_free > call.start ? call.start : MAX(start, call.start);
}

int64_t return_moment(const Replay *replay, EventId call, unsigned flags)
{
    return flags & IS_PARTICIPANT ? replay_participation(replay, call)->released
                                  : event_end(replay->trace, call);
}

static void add_edge(Edges *edges, EventId event, int64_t moment, int64_t usual_lag)
{
    const Edge *best = edges->list.count ? &edges->list.items[edges->binding] : NULL;
    if (!best || moment + usual_lag > best->moment + best->lag)
        edges->binding = edges->list.count;
    ARRAY_PUSH(edges->list, (Edge){event, moment, usual_lag});
}

void replay_find_edges(const Replay *replay, size_t place, Edges *edges)
{
    const Trace *trace = replay->trace;
    const Node *node = &replay->nodes.items[place];
    bool is_work = node->type == NODE_WORK;
    int64_t time = is_work ? trace->events.start[node->event] : event_end(trace, node->event);
    int64_t stream_free = -TIME_LIMIT;
    edges->list.count = 0;
    for (const Node *need = node; need > replay->nodes.items && need[-1].type == NODE_NEED;
         need--) {
        int64_t moment = MIN(event_end(trace, need[-1].event), time);
        add_edge(edges, need[-1].event, moment, is_work ? replay->stream_lag : 0);
        stream_free = MAX(stream_free, moment);
    }
    if (!is_work)
        return;
    if (node->flags & FOLLOWS_PREVIOUS) {
        add_edge(edges, node->event - 1, event_end(trace, node->event - 1), replay->stream_lag);
        stream_free = MAX(stream_free, event_end(trace, node->event - 1));
    }
    if (node->flags & FOLLOWS_LAUNCH)
        add_edge(edges, event_link(trace, node->event),
                 launch_moment(trace, node->event, stream_free), replay->launch_lag);
    for (size_t i = 0; i < edges->list.count; i++) {
        Edge *edge = &edges->list.items[i];
        edge->lag = i == edges->binding ? time - edge->moment : MIN(edge->lag, time - edge->moment);
    }
}
