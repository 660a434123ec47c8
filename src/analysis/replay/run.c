/* Goes through the nodes once, and gives each its new time. */
#include "edges.h"

typedef struct {
    Replay *replay;
    const WhatIf *changes;
    size_t change_count;
    double overhead_factor;
    EventId last_launched; /* the work with a launch that began last, or NO_EVENT */
} ReplayPass;

static inline double factor_of(const ReplayPass *pass, EventId work)
{
    const Replay *replay = pass->replay;
    double factor = replay->work_factor ? replay->work_factor(replay->factor_context, work) : 1;
    for (const WhatIf *change = pass->changes; change < pass->changes + pass->change_count;
         change++)
        if (change->subset && subset_has(change->subset, work))
            factor *= change->factor;
    return factor;
}

static void arrive(Replay *replay, EventId participant)
{
    const Participation *participation = replay_participation(replay, participant);
    int64_t *lateness = &replay->lateness.items[participation->collective];
    *lateness = MAX(*lateness, replay->starts[participant] - participation->all_arrived);
}

static int64_t all_have_arrived(const Replay *replay, const Participation *participation)
{
    return time_after(participation->all_arrived,
                      replay->lateness.items[participation->collective]);
}

static double overhead_factor_of(const ReplayPass *pass, int64_t length)
{
    return length < SHORTEST_STALL ? pass->overhead_factor : 1;
}

static void reach_call(ReplayPass *pass, const Node *node)
{
    Replay *replay = pass->replay;
    Clock *clock = &replay->clocks.items[node->clock];
    Range call = event_range(replay->trace, node->event);
    ClockPoint last = ARRAY_LAST(clock->points);
    if (node->type == NODE_WAKE) {
        const Clock *leader = &replay->clocks.items[clock->leader];
        int64_t woken =
            time_after(ARRAY_LAST(leader->points).replayed, clock_peek(leader, call.start));
        clock_jump(clock, (ClockPoint){call.start, MAX(last.replayed, woken)});
    } else {
        clock_advance(clock, call.start, overhead_factor_of(pass, call.start - last.recorded));
    }
    int64_t length =
        amount_scaled(clock_peek(clock, call.end), overhead_factor_of(pass, range_length(call)));
    replay->starts[node->event] = ARRAY_LAST(clock->points).replayed;
    replay->ends[node->event] = time_after(replay->starts[node->event], length);
    if (node->flags & IS_PARTICIPANT)
        arrive(replay, node->event);
}

/* The wait is what is left of the call since the clock last moved. What follows the awaited work is
 * the call's own cost, and a change to the call applies to both. */
static void return_from_call(Replay *replay, const Node *node)
{
    Clock *clock = &replay->clocks.items[node->clock];
    ClockPoint begun = ARRAY_LAST(clock->points);
    Edges edges = edges_of_return(replay, node);
    ClockPoint released = {MAX(begun.recorded, edges.binding.moment),
                           MAX(begun.replayed, edges.ready)};
    int64_t end = return_moment(replay, node->event, node->flags);
    if (node->flags & IS_PARTICIPANT) {
        const Participation *participation = replay_participation(replay, node->event);
        released.recorded = MAX(released.recorded, participation->all_arrived);
        released.replayed = MAX(released.replayed, all_have_arrived(replay, participation));
    }
    double factor = end > begun.recorded ? ratio(clock_peek(clock, end), end - begun.recorded) : 1;
    int64_t length = saturating_add(released.replayed - begun.replayed, end - released.recorded);
    clock_jump(clock, (ClockPoint){end, time_after(begun.replayed, amount_scaled(length, factor))});
}

/* Pages move when a kernel or the host touches them, so they keep their place in or after the work
 * that began last. */
static void move_pages(const ReplayPass *pass, const Node *node)
{
    Replay *replay = pass->replay;
    EventId work = node->event;
    Range recorded = event_range(replay->trace, pass->last_launched);
    Range replayed = replay_work_time(replay, pass->last_launched);
    int64_t start =
        time_within(recorded, replayed, MAX(replay->trace->events.start[work], recorded.start));
    int64_t end =
        time_within(recorded, replayed, MAX(event_end(replay->trace, work), recorded.start));
    replay->starts[work] =
        node->flags & FOLLOWS_PREVIOUS ? MAX(start, replay->ends[work - 1]) : start;
    replay->ends[work] =
        time_after(replay->starts[work], amount_scaled(end - start, factor_of(pass, work)));
}

static void start_work(ReplayPass *pass, const Node *node)
{
    Replay *replay = pass->replay;
    EventId work = node->event;
    if (node->flags & FOLLOWS_LAUNCH) {
        pass->last_launched = work;
    } else if (pass->last_launched != NO_EVENT &&
               payload_is_migration(event_payload(replay->trace, work))) {
        move_pages(pass, node);
        return;
    }
    Edges edges = edges_of_work(replay, node);
    int64_t start = edges.time;
    if (edges.binding.event != NO_EVENT) {
        start = time_after(edge_replayed(replay, edges.binding), edges.time - edges.binding.moment);
        start = MAX(start, edges.ready);
    }
    replay->starts[work] = start;
    replay->ends[work] = time_after(
        start, amount_scaled(replay->trace->events.duration[work], factor_of(pass, work)));
    if (node->flags & IS_PARTICIPANT)
        arrive(replay, work);
}

/* A change applies to the transfer. The wait before it follows from the other ranks. */
static void finish_collective(const ReplayPass *pass, EventId work)
{
    Replay *replay = pass->replay;
    const Participation *participation = replay_participation(replay, work);
    int64_t transfer = event_end(replay->trace, work) - participation->all_arrived;
    replay->ends[work] = time_after(all_have_arrived(replay, participation),
                                    amount_scaled(transfer, factor_of(pass, work)));
}

static ReplayPass start_pass(Replay *replay, const WhatIf *changes, size_t count)
{
    ReplayPass pass = {.replay = replay,
                       .changes = changes,
                       .change_count = count,
                       .overhead_factor = 1,
                       .last_launched = NO_EVENT};
    for (size_t i = 0; i < count; i++)
        pass.overhead_factor *= changes[i].subset ? 1 : changes[i].factor;
    if (!replay->starts) {
        replay->starts = memory_allocate_dense(replay->trace->events.count, sizeof *replay->starts);
        replay->ends = memory_allocate_dense(replay->trace->events.count, sizeof *replay->ends);
    }
    for (size_t i = 0; i < replay->lateness.count; i++)
        replay->lateness.items[i] = -TIME_LIMIT;
    clocks_reset(replay, changes, count);
    return pass;
}

void replay_scale_work(Replay *replay, WorkFactor factor, const void *context)
{
    replay->work_factor = factor;
    replay->factor_context = context;
}

void replay_run(Replay *replay, const WhatIf *changes, size_t count)
{
    ReplayPass pass = start_pass(replay, changes, count);
    for (size_t place = 0; place < replay->nodes.count && !progress_cancelled(replay->progress);
         place++) {
        const Node *node = &replay->nodes.items[place];
        if (node->type == NODE_CALL || node->type == NODE_WAKE)
            reach_call(&pass, node);
        else if (node->type == NODE_RETURN)
            return_from_call(replay, node);
        else if (node->type == NODE_WORK)
            start_work(&pass, node);
        else if (node->type == NODE_FINISH)
            finish_collective(&pass, node->event);
    }
    FOR_EACH (Clock, clock, replay->clocks)
        clock_advance(clock, replay->trace->extent.end, 1);
}
