/* Finds the time in which each GPU was not recorded. Ranks that capture together never start and
 * stop at quite the same moment, so captures that overlap are taken as one sitting, and a GPU
 * counts as recorded for all of a sitting that it takes part in. */
#include "assembly.h"

#include "gpuscope/base/search.h"

typedef ARRAY(Range) Ranges;

static int compare_starts(const void *first, const void *second)
{
    return COMPARE(((const Range *)first)->start, ((const Range *)second)->start);
}

/* Also joins those that are no further apart than `slack`. */
static void join_overlapping(Ranges *ranges, int64_t slack)
{
    ARRAY_SORT(*ranges, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        if (kept && ranges->items[i].start - slack <= ranges->items[kept - 1].end)
            ranges->items[kept - 1] = range_union(ranges->items[kept - 1], ranges->items[i]);
        else
            ranges->items[kept++] = ranges->items[i];
    }
    ranges->count = kept;
}

/* The extent of the GPU's work in each file. */
static Ranges find_captures(const Trace *trace, const Gpu *gpu)
{
    Ranges captures = {0};
    for (size_t i = 0; i < gpu->work_count; i++) {
        EventId event = gpu->work[i];
        if (i == 0 || event_source(trace, event) != event_source(trace, gpu->work[i - 1]))
            ARRAY_PUSH(captures, NO_TIME);
        ARRAY_LAST(captures) = range_union(ARRAY_LAST(captures), event_range(trace, event));
    }
    join_overlapping(&captures, 0);
    return captures;
}

/* A sitting is the extent of the work of files that overlap, on whichever GPUs. */
static Ranges find_sittings(const Trace *trace)
{
    Range *extents = memory_allocate(trace->sources.count, sizeof *extents);
    for (size_t i = 0; i < trace->sources.count; i++)
        extents[i] = NO_TIME;
    FOR_EACH (const Gpu, gpu, trace->gpus) {
        for (size_t j = 0; j < gpu->work_count; j++) {
            Range *extent = &extents[event_source(trace, gpu->work[j])];
            *extent = range_union(*extent, event_range(trace, gpu->work[j]));
        }
    }
    Ranges sittings = {0};
    for (size_t i = 0; i < trace->sources.count; i++)
        if (!range_is_empty(extents[i]))
            ARRAY_PUSH(sittings, extents[i]);
    memory_free(extents);
    join_overlapping(&sittings, trace->has_captures ? 0 : LEAST_TIME_BETWEEN_RUNS);
    return sittings;
}

static Range sitting_of(const Ranges *sittings, Range capture)
{
    size_t started = 0;
    BINARY_SEARCH(started, sittings->count, sittings->items[probe].start <= capture.start);
    return sittings->items[started - 1];
}

static void add_pause(Gpu *gpu, int64_t start, int64_t end)
{
    if (start < end)
        ARRAY_PUSH(gpu->pauses, (Range){start, end});
}

/* Of the event's file, whichever of its events were loaded. */
static Range recorded_extent(const Trace *trace, EventId event)
{
    const Source *source = &trace->sources.items[event_source(trace, event)];
    Range extent = source->fingerprint.extent;
    return range_is_empty(extent) ? ALL_TIME
                                  : (Range){saturating_add(extent.start, source->shift),
                                            saturating_add(extent.end, source->shift)};
}

static void add_pauses(const Trace *trace, Gpu *gpu, const Ranges *captures, const Ranges *sittings)
{
    /* Ranks start and stop their profilers at different moments. */
    Range first = captures->items[0];
    int64_t begun = MIN(recorded_extent(trace, gpu->work[0]).start, first.start);
    add_pause(gpu, trace->work_extent.start, MAX(sitting_of(sittings, first).start, begun));
    for (size_t i = 1; i < captures->count; i++) {
        Range before = sitting_of(sittings, captures->items[i - 1]);
        Range after = sitting_of(sittings, captures->items[i]);
        if (range_equals(before, after))
            add_pause(gpu, captures->items[i - 1].end, captures->items[i].start);
        else
            add_pause(gpu, before.end, after.start);
    }
    /* What a file that was cut short lacks is not idle time. */
    Range last = ARRAY_LAST(*captures);
    bool is_cut =
        trace->sources.items[event_source(trace, gpu->work[gpu->work_count - 1])].is_damaged;
    int64_t stopped = MAX(recorded_extent(trace, gpu->work[gpu->work_count - 1]).end, last.end);
    add_pause(gpu, is_cut ? last.end : MIN(sitting_of(sittings, last).end, stopped),
              trace->work_extent.end);
}

void assemble_pauses(Trace *trace)
{
    if (trace->sources.count < 2)
        return;
    AUTO_FREE Ranges sittings = find_sittings(trace);
    for (size_t i = 0; i < trace->gpus.count; i++) {
        AUTO_FREE Ranges captures = find_captures(trace, &trace->gpus.items[i]);
        if (captures.count)
            add_pauses(trace, &trace->gpus.items[i], &captures, &sittings);
    }
}
