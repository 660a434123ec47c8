/* What a node comes after, and by how long. The edge that bound in the recording keeps its whole
 * delay; any other gets only the delay that is usual. A replay does this for every node, so it is
 * inline. */
#ifndef GPUSCOPE_ANALYSIS_REPLAY_EDGES_H
#define GPUSCOPE_ANALYSIS_REPLAY_EDGES_H

#include "model.h"

/* Something that work or a return comes after: a moment of an event, usually its end. */
typedef struct {
    EventId event;
    int64_t moment, usual_lag;
} Edge;

typedef struct {
    int64_t time; /* of the node, as recorded */
    Edge binding; /* the one that this time follows from; its event is NO_EVENT if there are none */
    int64_t ready; /* during a run, when all of them now let the node go on */
} Edges;

static ALWAYS_INLINE int64_t edge_replayed(const Replay *replay, Edge edge)
{
    return time_within(event_range(replay->trace, edge.event), replay_work_time(replay, edge.event),
                       edge.moment);
}

static ALWAYS_INLINE void edges_add(Edges *edges, const Replay *replay, Edge edge)
{
    if (edges->binding.event == NO_EVENT ||
        edge.moment + edge.usual_lag > edges->binding.moment + edges->binding.usual_lag)
        edges->binding = edge;
    if (!replay->starts)
        return;
    int64_t ready =
        time_after(edge_replayed(replay, edge), MIN(edge.usual_lag, edges->time - edge.moment));
    edges->ready = MAX(edges->ready, ready);
}

/* Starts with the work that the nodes just before this one list. */
static ALWAYS_INLINE Edges edges_of_needs(const Replay *replay, const Node *node, int64_t time,
                                          int64_t usual_lag)
{
    Edges edges = {time, {NO_EVENT, -TIME_LIMIT, 0}, -TIME_LIMIT};
    for (; node > replay->nodes.items && node[-1].type == NODE_NEED; node--)
        edges_add(
            &edges, replay,
            (Edge){node[-1].event, MIN(event_end(replay->trace, node[-1].event), time), usual_lag});
    return edges;
}

static ALWAYS_INLINE Edges edges_of_return(const Replay *replay, const Node *node)
{
    return edges_of_needs(replay, node, event_end(replay->trace, node->event), 0);
}

static ALWAYS_INLINE Edges edges_of_work(const Replay *replay, const Node *node)
{
    const Trace *trace = replay->trace;
    EventId work = node->event;
    Edges edges = edges_of_needs(replay, node, trace->events.start[work], replay->stream_lag);
    if (node->flags & FOLLOWS_PREVIOUS)
        edges_add(&edges, replay, (Edge){work - 1, event_end(trace, work - 1), replay->stream_lag});
    /* So far all edges have one lag, so the binding one is the last work to end. */
    if (node->flags & FOLLOWS_LAUNCH)
        edges_add(&edges, replay,
                  (Edge){event_link(trace, work), launch_moment(trace, work, edges.binding.moment),
                         replay->launch_lag});
    return edges;
}

#endif
