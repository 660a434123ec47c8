/* Walks the nodes backwards, and leaves each by the edge that bound. */
#include "edges.h"

/* It is on a piece of work, or else on the clock of a call. */
typedef struct {
    const Replay *replay;
    StretchVisitor visit;
    void *context;
    int64_t time;
    EventId event;
    uint32_t clock; /* NO_CLOCK on work, or once it has ended */
} Tracer;

static void go_back_to(Tracer *tracer, int64_t time, StretchType type)
{
    if (time >= tracer->time)
        return;
    tracer->visit(tracer->context, type, tracer->event, (Range){time, tracer->time});
    tracer->time = time;
}

static void go_to_call(Tracer *tracer, EventId call)
{
    tracer->event = call;
    tracer->clock = clock_of_call(tracer->replay, call);
}

/* Before its last rank had arrived, a collective was waiting for that one. */
static void go_to_work(Tracer *tracer, EventId work)
{
    const Replay *replay = tracer->replay;
    const Participation *participation = catalog_class(replay->catalog, work) == CLASS_COMM
                                             ? replay_participation(replay, work)
                                             : NULL;
    tracer->event = work;
    tracer->clock = NO_CLOCK;
    if (participation && participation->all_arrived > replay->trace->events.start[work] &&
        tracer->time >= event_end(replay->trace, work)) {
        go_back_to(tracer, participation->all_arrived, STRETCH_WORK);
        tracer->event = participation->last;
    }
}

static void leave_work(Tracer *tracer, const Node *node)
{
    const Trace *trace = tracer->replay->trace;
    go_back_to(tracer, trace->events.start[tracer->event], STRETCH_WORK);
    Edge edge = edges_of_work(tracer->replay, node).binding;
    if (edge.event == NO_EVENT) {
        tracer->event = NO_EVENT;
    } else if (kind_is_work(event_kind(trace, edge.event))) {
        go_back_to(tracer, edge.moment, STRETCH_AFTER_WORK);
        go_to_work(tracer, edge.event);
    } else {
        go_back_to(tracer, edge.moment, STRETCH_AFTER_LAUNCH);
        go_to_call(tracer, edge.event);
    }
}

static void leave_return(Tracer *tracer, const Node *node)
{
    const Replay *replay = tracer->replay;
    go_back_to(tracer, return_moment(replay, node->event, node->flags), STRETCH_HOST);
    tracer->event = node->event;
    if (node->flags & IS_PARTICIPANT) {
        const Participation *participation = replay_participation(replay, node->event);
        go_back_to(tracer, participation->all_arrived, STRETCH_HOST);
        go_to_call(tracer, participation->last);
        return;
    }
    Edge edge = edges_of_return(replay, node).binding;
    go_back_to(tracer, edge.moment, STRETCH_HOST);
    go_to_work(tracer, edge.event);
}

static void pass_host_node(Tracer *tracer, const Node *node)
{
    const Replay *replay = tracer->replay;
    Range call = event_range(replay->trace, node->event);
    if (node->type == NODE_RETURN) {
        if ((node->flags & WAS_HELD) &&
            return_moment(replay, node->event, node->flags) <= tracer->time)
            leave_return(tracer, node);
    } else if (call.start <= tracer->time) {
        go_back_to(tracer, call.start, STRETCH_HOST);
        tracer->event = node->event;
        if (node->type == NODE_WAKE)
            tracer->clock = replay->clocks.items[node->clock].leader;
    }
}

void path_trace(const Replay *replay, EventId last, int64_t start, StretchVisitor visit,
                void *context)
{
    Tracer tracer = {.replay = replay,
                     .visit = visit,
                     .context = context,
                     .time = event_end(replay->trace, last)};
    go_to_work(&tracer, last);
    for (size_t place = replay->nodes.count; place-- > 0 && tracer.time > start &&
                                             tracer.event != NO_EVENT &&
                                             !progress_cancelled(replay->progress);) {
        const Node *node = &replay->nodes.items[place];
        if (node->type == NODE_WORK && node->event == tracer.event)
            leave_work(&tracer, node);
        else if (node->type <= NODE_RETURN && node->clock == tracer.clock)
            pass_host_node(&tracer, node);
    }
    go_back_to(&tracer, start, tracer.clock == NO_CLOCK ? STRETCH_UNKNOWN : STRETCH_HOST);
}
