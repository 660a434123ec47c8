/* Sweeps a GPU's work once, and answers for any range from saved states of that sweep. */
#include "gpuscope/query/selection.h"

#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include <math.h>

enum { EVENTS_PER_SAVE = 48 };

static inline void extend(Sweep *sweep, Union which, Range time)
{
    int64_t from = MAX(time.start, sweep->reach[which]);
    int64_t reach = MAX(time.end, from);
    sweep->covered.time[which] += reach - from;
    sweep->reach[which] = reach;
}

static inline bool is_member(const Coverage *coverage, EventId event)
{
    return !coverage->members || bitset_has(coverage->members, event);
}

/* Sweeps the work from `first` on that starts before `time`, as far as the next save. */
static void advance(const Coverage *coverage, Sweep *sweep, size_t first, int64_t time)
{
    const Trace *trace = coverage->catalog->trace;
    size_t end = MIN(first + EVENTS_PER_SAVE, coverage->gpu->work_count);
    for (size_t i = first; i < end; i++) {
        EventId event = coverage->gpu->work[i];
        if (trace->events.start[event] >= time)
            break;
        if (!is_member(coverage, event))
            continue;
        Range span = event_range(trace, event);
        WorkClass work_class = catalog_class(coverage->catalog, event);
        extend(sweep, (Union)work_class, span);
        if (work_class != CLASS_MEMORY)
            extend(sweep, UNION_KERNELS, span);
        extend(sweep, UNION_BUSY, span);
        sweep->covered.starts++;
    }
}

void coverage_build(Coverage *coverage, const Catalog *catalog, const Gpu *gpu,
                    const uint64_t *members)
{
    size_t count = (gpu->work_count + EVENTS_PER_SAVE - 1) / EVENTS_PER_SAVE;
    *coverage = (Coverage){catalog,
                           gpu,
                           members,
                           memory_allocate_dense(count, sizeof(Sweep)),
                           memory_allocate(count, sizeof(int64_t)),
                           count};
    Sweep sweep = {0};
    for (size_t i = 0; i < UNION_COUNT; i++)
        sweep.reach[i] = -TIME_LIMIT;
    for (size_t save = 0; save < count; save++) {
        coverage->saves[save] = sweep;
        coverage->save_times[save] =
            catalog->trace->events.start[gpu->work[save * EVENTS_PER_SAVE]];
        advance(coverage, &sweep, save * EVENTS_PER_SAVE, INT64_MAX);
    }
}

void coverage_free(Coverage *coverage)
{
    memory_free(coverage->saves);
    memory_free(coverage->save_times);
}

_Static_assert((int)BUSY_UNIONS == (int)UNION_COUNT, "digests store every union");

/* Exact at the ends of a stretch. Within one, its work is taken to be spread evenly. */
static Covered estimate_until(const DigestedGpu *gpu, int64_t time)
{
    size_t over = 0;
    BINARY_SEARCH(over, gpu->busy.count, gpu->busy.items[probe].time.end <= time);
    const BusyStretch *next = over < gpu->busy.count ? &gpu->busy.items[over] : NULL;
    double share = next && time > next->time.start
                       ? ratio(time - next->time.start, range_length(next->time))
                       : 0;
    Covered covered = {0};
    for (size_t i = 0; i < UNION_COUNT; i++) {
        int64_t before = over ? gpu->busy.items[over - 1].covered[i] : 0;
        covered.time[i] =
            before + (next ? llround(share * (double)(next->covered[i] - before)) : 0);
    }
    return covered;
}

Covered coverage_until(const Coverage *coverage, int64_t time)
{
    const Trace *trace = coverage->catalog->trace;
    if (trace->digested)
        return estimate_until(&trace->digested->gpus.items[coverage->gpu - trace->gpus.items],
                              time);
    size_t saves = sort_count_below(coverage->save_times, coverage->save_count, time);
    if (!saves)
        return (Covered){0};
    Sweep sweep = coverage->saves[saves - 1];
    advance(coverage, &sweep, (saves - 1) * EVENTS_PER_SAVE, time);
    for (size_t i = 0; i < UNION_COUNT; i++)
        sweep.covered.time[i] -= MAX(sweep.reach[i], time) - time;
    return sweep.covered;
}

Covered covered_between(const Covered *earlier, const Covered *later)
{
    Covered between = {.starts = later->starts - earlier->starts};
    for (size_t i = 0; i < UNION_COUNT; i++)
        between.time[i] = later->time[i] - earlier->time[i];
    return between;
}

Covered coverage_within(const Coverage *coverage, Range range)
{
    if (range_is_empty(range))
        return (Covered){0};
    Covered earlier = coverage_until(coverage, range.start);
    Covered later = coverage_until(coverage, range.end);
    return covered_between(&earlier, &later);
}

GapWalk coverage_gaps(const Coverage *coverage, Range range)
{
    size_t saves = sort_count_below(coverage->save_times, coverage->save_count, range.start);
    if (!saves)
        return (GapWalk){coverage, 0, -TIME_LIMIT, range, -TIME_LIMIT};
    return (GapWalk){coverage, (saves - 1) * EVENTS_PER_SAVE,
                     coverage->saves[saves - 1].reach[UNION_BUSY], range, -TIME_LIMIT};
}

GapWalk coverage_before_running(const Coverage *coverage, int64_t time)
{
    size_t saves = 0;
    BINARY_SEARCH(saves, coverage->save_count,
                  coverage->save_times[probe] < time &&
                      coverage->saves[probe].reach[UNION_BUSY] <= time);
    return (GapWalk){coverage, saves ? (saves - 1) * EVENTS_PER_SAVE : 0,
                     saves ? coverage->saves[saves - 1].reach[UNION_BUSY] : -TIME_LIMIT, ALL_TIME,
                     -TIME_LIMIT};
}

/* A gap before the first work of a capture began no earlier than that capture did. */
static int64_t recorded_from(const Gpu *gpu, Range gap)
{
    size_t ended = 0;
    BINARY_SEARCH(ended, gpu->pauses.count, gpu->pauses.items[probe].end <= gap.end);
    return ended ? MAX(gap.start, gpu->pauses.items[ended - 1].end) : gap.start;
}

bool gap_next(GapWalk *walk, Gap *gap)
{
    const Coverage *coverage = walk->coverage;
    while (walk->position < coverage->gpu->work_count && walk->reach < walk->range.end) {
        EventId event = coverage->gpu->work[walk->position++];
        Range time = event_range(coverage->catalog->trace, event);
        if (!is_member(coverage, event)) {
            walk->hidden_reach = MAX(walk->hidden_reach, time.end);
            continue;
        }
        *gap = (Gap){{walk->reach, time.start}, event, walk->hidden_reach > walk->reach};
        if (coverage->gpu->pauses.count && walk->reach > -TIME_LIMIT)
            gap->time.start = recorded_from(coverage->gpu, gap->time);
        walk->reach = MAX(walk->reach, time.end);
        if (gap->time.start > -TIME_LIMIT &&
            gap->time.end > MAX(gap->time.start, walk->range.start))
            return true;
    }
    return false;
}
