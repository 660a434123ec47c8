/* How time passes on the host: at the pace that the changes give it, and in jumps where it waits.
 */
#include "gpuscope/base/search.h"
#include "model.h"

#include <math.h>

/* Where an event that a change applies to begins or ends. */
typedef struct {
    int64_t time;
    uint32_t change;
    int32_t step; /* 1 or -1 */
} Border;

typedef ARRAY(Border) Borders;

static int compare_borders(const void *borders, uint32_t first, uint32_t second)
{
    return COMPARE(((const Border *)borders)[first].time, ((const Border *)borders)[second].time);
}

static void add_borders(Borders *borders, const Track *track, const Subset *subset, uint32_t change)
{
    const Trace *trace = subset->catalog->trace;
    for (EventId event = subset_next(subset, track->first, track->end); event < track->end;
         event = subset_next(subset, event + 1, track->end)) {
        EventId parent = event_link(trace, event);
        if (parent != NO_EVENT && subset_has(subset, parent))
            continue;
        ARRAY_PUSH(*borders, (Border){trace->events.start[event], change, 1});
        ARRAY_PUSH(*borders, (Border){event_end(trace, event), change, -1});
    }
}

/* A thread that is in nothing waits for its process's leading clock, so both take the change. */
static void add_host_times(Borders *borders, const Replay *replay, const WhatIf *what_if,
                           uint32_t change)
{
    FOR_EACH (const HostTime, own, what_if->host_times) {
        uint32_t clocks[] = {
            replay->track_clocks[own->thread],
            replay->process_clocks[replay->trace->tracks.items[own->thread].process]};
        for (size_t i = clocks[0] == clocks[1]; i < COUNT_OF(clocks); i++) {
            if (clocks[i] == NO_CLOCK)
                continue;
            ARRAY_PUSH(borders[clocks[i]], (Border){own->time.start, change, 1});
            ARRAY_PUSH(borders[clocks[i]], (Border){own->time.end, change, -1});
        }
    }
}

/* A change applies once however many of its events hold a moment, and different changes multiply.
 */
static void add_paces(Clock *clock, Borders *borders, const WhatIf *changes, size_t count)
{
    AUTO_FREE int32_t *depths = memory_zeroed(count, sizeof *depths);
    AUTO_FREE uint32_t *order = sort_sequence(0, borders->count, compare_borders, borders->items);
    for (size_t place = 0; place < borders->count; place++) {
        const Border *border = &borders->items[order[place]];
        depths[border->change] += border->step;
        if (place + 1 < borders->count && borders->items[order[place + 1]].time == border->time)
            continue;
        double factor = 1;
        for (size_t i = 0; i < count; i++)
            factor *= depths[i] > 0 ? changes[i].factor : 1;
        if (factor != ARRAY_LAST(clock->paces).factor)
            ARRAY_PUSH(clock->paces, (Pace){border->time, factor});
    }
}

void clocks_reset(Replay *replay, const WhatIf *changes, size_t count)
{
    const Trace *trace = replay->trace;
    AUTO_FREE Borders *borders = memory_zeroed(replay->clocks.count, sizeof *borders);
    for (size_t track = 0; track < trace->tracks.count; track++)
        for (uint32_t change = 0; change < count && replay->track_clocks[track] != NO_CLOCK;
             change++)
            if (changes[change].subset)
                add_borders(&borders[replay->track_clocks[track]], &trace->tracks.items[track],
                            changes[change].subset, change);
    for (uint32_t change = 0; change < count; change++)
        add_host_times(borders, replay, &changes[change], change);
    for (size_t i = 0; i < replay->clocks.count; i++) {
        Clock *clock = &replay->clocks.items[i];
        clock->paces.count = clock->points.count = clock->pace = 0;
        clock->last_factor = -1;
        ARRAY_PUSH(clock->paces, (Pace){-TIME_LIMIT, 1});
        ARRAY_PUSH(clock->points, (ClockPoint){trace->extent.start, trace->extent.start});
        add_paces(clock, &borders[i], changes, count);
        ARRAY_FREE(borders[i]);
    }
}

/* Moves `pace` on to the one that holds at `from`. Returns where that ends, or `until`. */
static int64_t end_of_pace(const Clock *clock, size_t *pace, int64_t from, int64_t until)
{
    while (*pace + 1 < clock->paces.count && clock->paces.items[*pace + 1].recorded <= from)
        ++*pace;
    return *pace + 1 < clock->paces.count ? MIN(clock->paces.items[*pace + 1].recorded, until)
                                          : until;
}

int64_t clock_peek(const Clock *clock, int64_t time)
{
    int64_t length = 0;
    size_t pace = clock->pace;
    for (int64_t from = ARRAY_LAST(clock->points).recorded; from < time;) {
        int64_t until = end_of_pace(clock, &pace, from, time);
        length =
            saturating_add(length, amount_scaled(until - from, clock->paces.items[pace].factor));
        from = until;
    }
    return length;
}

void clock_advance(Clock *clock, int64_t time, double factor)
{
    for (int64_t from = ARRAY_LAST(clock->points).recorded; from < time;) {
        int64_t until = end_of_pace(clock, &clock->pace, from, time);
        double own = clock->paces.items[clock->pace].factor * factor;
        int64_t replayed =
            time_after(ARRAY_LAST(clock->points).replayed, amount_scaled(until - from, own));
        /* Other factors round, and merging their stretches would move the calls between them. */
        clock->points.count -= own == clock->last_factor && (own == 1 || own == 0);
        clock->last_factor = own;
        ARRAY_PUSH(clock->points, (ClockPoint){until, replayed});
        from = until;
    }
}

void clock_jump(Clock *clock, ClockPoint point)
{
    end_of_pace(clock, &clock->pace, point.recorded, point.recorded);
    clock->last_factor = -1;
    ARRAY_PUSH(clock->points, point);
}

int64_t replay_host_time(const Replay *replay, const Track *track, int64_t time)
{
    uint32_t index = replay->track_clocks[track_index(replay->trace, track)];
    if (index == NO_CLOCK)
        index = replay->process_clocks[track->process];
    if (index == NO_CLOCK)
        return time;
    const Clock *clock = &replay->clocks.items[index];
    size_t next = 0;
    BINARY_SEARCH(next, clock->points.count, clock->points.items[probe].recorded <= time);
    if (!next)
        return time;
    const ClockPoint *before = &clock->points.items[next - 1];
    const ClockPoint *after = next < clock->points.count ? before + 1 : before;
    return time_within((Range){before->recorded, after->recorded},
                       (Range){before->replayed, after->replayed}, time);
}
