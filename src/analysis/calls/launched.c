/* Sorts work by its launch, and keeps sums over it in a tree. */
#include "scopes.h"

#include "gpuscope/base/search.h"

static Launched launched_together(Launched first, Launched second)
{
    return (Launched){saturating_add(first.time, second.time),
                      range_union(first.extent, second.extent)};
}

static int compare_places(const void *first_place, const void *second_place)
{
    const LaunchPlace *first = first_place;
    const LaunchPlace *second = second_place;
    return first->thread != second->thread ? COMPARE(first->thread, second->thread)
                                           : COMPARE(first->start, second->start);
}

LaunchIndex launch_index_build(const Selection *selection)
{
    const Trace *trace = selection->trace;
    LaunchIndex index = {.trace = trace};
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        EventId launch = event_link(trace, walk.event);
        const Track *thread = launch == NO_EVENT ? NULL : event_track(trace, launch);
        if (thread && thread->crossed.count)
            ARRAY_PUSH(index.places,
                       (LaunchPlace){trace->events.start[launch], thread->first, walk.event});
    }
    ARRAY_SORT(index.places, compare_places);
    size_t count = index.places.count;
    index.sums = memory_allocate(2 * count, sizeof *index.sums);
    for (size_t i = 0; i < count; i++) {
        EventId work = index.places.items[i].work;
        index.sums[count + i] = (Launched){trace->events.duration[work], event_range(trace, work)};
    }
    for (size_t node = count; node-- > 1;)
        index.sums[node] = launched_together(index.sums[2 * node], index.sums[2 * node + 1]);
    return index;
}

void launch_index_free(LaunchIndex *index)
{
    ARRAY_FREE(index->places);
    memory_free(index->sums);
}

static size_t count_before(const LaunchIndex *index, const Track *thread, int64_t time)
{
    LaunchPlace limit = {.start = time, .thread = thread->first};
    size_t count = 0;
    BINARY_SEARCH(count, index->places.count,
                  compare_places(&index->places.items[probe], &limit) < 0);
    return count;
}

Launched launch_index_sum(const LaunchIndex *index, const Track *thread, Range time)
{
    size_t first = count_before(index, thread, time.start);
    size_t end = count_before(index, thread, time.end);
    /* The last launch may itself be what crosses the end. */
    if (end > first) {
        const LaunchPlace *last = &index->places.items[end - 1];
        if (event_end(index->trace, event_link(index->trace, last->work)) > time.end)
            end = count_before(index, thread, last->start);
    }
    Launched sum = {0, NO_TIME};
    for (first += index->places.count, end += index->places.count; first < end;
         first /= 2, end /= 2) {
        if (first % 2)
            sum = launched_together(sum, index->sums[first++]);
        if (end % 2)
            sum = launched_together(sum, index->sums[--end]);
    }
    return sum;
}
