/* Estimates how far the files' clocks disagree. A collective such as an all-reduce ends for all of
 * its ranks at once, so a difference between its ends that is always the same is the clocks'. */
#include "gpuscope/base/search.h"
#include "gpuscope/base/sort.h"
#include "peer_groups.h"
#include <math.h>

enum { MOST_PAIRS = 64, FARTHEST_LAG = 24, NEIGHBOURS = 4 };
/* Among many lags that are tried, a few ends may agree by chance. */
enum { FEWEST_PAIRS = 2, FEWEST_PAIRS_AT_ANY_LAG = 4 };
/* How closely the differences must agree: kernels end more alike than calls on the host do. */
#define SPREAD_ON_GPU (100 * MICROSECOND)
#define SPREAD_ON_HOST (500 * MICROSECOND)
#define CLUSTER_WIDTH (2 * SPREAD_ON_HOST)
/* Steps repeat, so there are lesser clusters at other offsets. */
#define LARGEST_RIVAL_SHARE (2.0 / 3)
/* Less than this may be the order in which a ring finishes. It is harmless unless the collectives
 * are shorter. */
#define LEAST_OFFSET (100 * MICROSECOND)
enum { LEAST_OFFSET_IN_SPREADS = 4 };
/* Of two pairings, the one with the larger offset must fit this many times as well. */
enum { CLEARLY_BETTER = 2 };

/* One member's collectives in one file. */
typedef struct {
    const EventId *events;
    int64_t count;
    uint32_t source;
} Capture;

typedef struct {
    int64_t offset; /* 0 if it is too small to tell */
    double misfit;  /* INFINITY if the ends do not agree */
} Fit;

/* Files whose clocks have been related form trees, in which each knows its offset from its parent.
 */
typedef struct {
    const Trace *trace;
    FieldReader reader;
    NumberMap end_together; /* by name, once it has been asked */
    uint32_t *parents;
    int64_t *offsets;
} Clocks;

/* An all-to-all runs as a kernel that sends and receives, and only the range around it tells. */
static bool ends_together(Clocks *clocks, EventId event)
{
    NameId stated = event_payload(clocks->trace, event)->collective;
    NameId name = stated ? stated : clocks->trace->events.name[event];
    if (number_map_get(&clocks->end_together, name, -1) < 0)
        number_map_set(&clocks->end_together, name,
                       framework_ends_together(
                           framework_collective(text_of(trace_text(clocks->trace, name)))));
    return number_map_get(&clocks->end_together, name, 0) ||
           (!stated &&
            framework_ends_together(field_reader_message(&clocks->reader, event).collective));
}

/* It overwrites the differences between ends. */
static Fit judge(int64_t *differences, size_t count, int64_t most_spread, int64_t least_offset)
{
    int64_t offset = sort_median(differences, count);
    double misfit = 0;
    for (size_t i = 0; i < count; i++) {
        differences[i] = llabs(differences[i] - offset);
        misfit += ratio(differences[i], (int64_t)count);
    }
    int64_t spread = sort_median(differences, count);
    if (spread > most_spread || llabs(offset) > LEAST_TIME_BETWEEN_RUNS)
        return (Fit){0, INFINITY};

    bool is_clear = llabs(offset) > MAX(LEAST_OFFSET_IN_SPREADS * spread, least_offset);
    return (Fit){is_clear ? offset : 0, misfit};
}

/* Pairs each of the reference's collectives with the one that stands `lag` places later in `own`.
 */
static Fit fit_at(Clocks *clocks, Capture reference, Capture own, int64_t lag)
{
    const Trace *trace = clocks->trace;
    int64_t first = MAX(-lag, 0);
    int64_t overlap = MIN(reference.count, own.count - lag) - first;
    if (2 * overlap < MIN(reference.count, own.count))
        return (Fit){0, INFINITY};
    int64_t differences[MOST_PAIRS];
    int64_t lengths[MOST_PAIRS];
    size_t count = 0;
    int64_t samples = MIN(overlap, MOST_PAIRS);
    for (int64_t i = 0; i < samples; i++) {
        int64_t place = first + i * overlap / samples;
        EventId one = reference.events[place];
        EventId other = own.events[place + lag];
        if (trace->events.name[one] != trace->events.name[other] || !ends_together(clocks, one))
            continue;
        differences[count] = event_end(trace, other) - event_end(trace, one);
        lengths[count++] = MIN(trace->events.duration[one], trace->events.duration[other]);
    }
    if (count < (reference.count == own.count && !lag ? FEWEST_PAIRS : FEWEST_PAIRS_AT_ANY_LAG))
        return (Fit){0, INFINITY};
    bool is_on_gpu = kind_is_work(event_kind(trace, own.events[0]));
    return judge(differences, count, is_on_gpu ? SPREAD_ON_GPU : SPREAD_ON_HOST,
                 MIN(LEAST_OFFSET, sort_median(lengths, count)));
}

/* The place of the collective whose end is nearest to the time. */
static int64_t nearest_end(const Trace *trace, Capture own, int64_t time)
{
    size_t later = 0;
    BINARY_SEARCH(later, (size_t)own.count - 1, event_end(trace, own.events[probe]) < time);
    bool is_earlier_nearer = later && time - event_end(trace, own.events[later - 1]) <
                                          event_end(trace, own.events[later]) - time;
    return (int64_t)later - is_earlier_nearer;
}

/* The most of these sorted differences that lie close together, apart from those near `avoided`. */
static Range find_cluster(const NumberArray *differences, Range avoided)
{
    Range best = {0, 0};
    for (size_t first = 0, end = 0; first < differences->count; first++) {
        while (end < differences->count &&
               differences->items[end] - differences->items[first] <= CLUSTER_WIDTH)
            end++;
        Range places = {(int64_t)first, (int64_t)end};
        if (range_length(places) > range_length(best) &&
            !range_length(range_intersection(places, avoided)))
            best = places;
    }
    return best;
}

/* Where groups have no names, two ranks share only some of their collectives, and order is no
 * guide. Among the differences between all ends that are near each other, those then stand out. */
static Fit fit_by_cluster(Clocks *clocks, Capture reference, Capture own)
{
    const Trace *trace = clocks->trace;
    AUTO_FREE NumberArray differences = {0};
    int64_t samples = MIN(reference.count, MOST_PAIRS);
    for (int64_t i = 0; i < samples; i++) {
        EventId one = reference.events[i * reference.count / samples];
        int64_t middle = nearest_end(trace, own, event_end(trace, one));
        int64_t end = ends_together(clocks, one) ? MIN(middle + NEIGHBOURS + 1, own.count) : 0;
        for (int64_t place = MAX(middle - NEIGHBOURS, 0); place < end; place++)
            if (trace->events.name[own.events[place]] == trace->events.name[one])
                ARRAY_PUSH(differences,
                           event_end(trace, own.events[place]) - event_end(trace, one));
    }
    ARRAY_SORT(differences, compare_numbers);
    Range best = find_cluster(&differences, NO_TIME);
    int64_t rival = range_length(find_cluster(&differences, best));
    Fit fit = {0, INFINITY};
    if (range_length(best) >= FEWEST_PAIRS_AT_ANY_LAG &&
        ratio(rival, range_length(best)) <= LARGEST_RIVAL_SHARE)
        fit = judge(differences.items + best.start, (size_t)range_length(best), CLUSTER_WIDTH,
                    LEAST_OFFSET);
    return fit;
}

/* Captures may begin at different collectives, unless they have equally many. */
static Fit find_best_fit(Clocks *clocks, Capture reference, Capture own)
{
    Fit best = fit_at(clocks, reference, own, 0);
    int64_t middle = reference.count / 2;
    int64_t apparent =
        nearest_end(clocks->trace, own, event_end(clocks->trace, reference.events[middle])) -
        middle;
    int64_t reach = reference.count == own.count ? 0 : FARTHEST_LAG;
    for (int64_t lag = apparent - reach; lag <= apparent + reach; lag++) {
        Fit fit = fit_at(clocks, reference, own, lag);
        bool is_better = llabs(fit.offset) < llabs(best.offset)
                             ? fit.misfit <= CLEARLY_BETTER * best.misfit
                             : CLEARLY_BETTER * fit.misfit < best.misfit;
        best = is_better ? fit : best;
    }
    return isinf(best.misfit) ? fit_by_cluster(clocks, reference, own) : best;
}

/* Hangs the file on its root directly, and returns that. */
static uint32_t find_root(Clocks *clocks, uint32_t source)
{
    for (uint32_t parent = clocks->parents[source]; clocks->parents[parent] != parent;
         parent = clocks->parents[source]) {
        clocks->offsets[source] += clocks->offsets[parent];
        clocks->parents[source] = clocks->parents[parent];
    }
    return clocks->parents[source];
}

static void relate(Clocks *clocks, Capture reference, Capture own)
{
    uint32_t root = find_root(clocks, reference.source);
    uint32_t own_root = find_root(clocks, own.source);
    Fit fit = root == own_root ? (Fit){0, INFINITY} : find_best_fit(clocks, reference, own);
    if (isinf(fit.misfit))
        return;
    clocks->offsets[own_root] =
        clocks->offsets[reference.source] + fit.offset - clocks->offsets[own.source];
    clocks->parents[own_root] = root;
}

/* Moves on to the member's next capture, or from a zeroed one to its first. */
static bool next_capture(const Trace *trace, const Member *member, Capture *capture)
{
    const EventId *end = member->kernels.items + member->kernels.count;
    const EventId *first =
        capture->events ? capture->events + capture->count : member->kernels.items;
    if (first == end)
        return false;
    *capture = (Capture){first, 0, event_source(trace, *first)};
    while (first + capture->count < end &&
           event_source(trace, first[capture->count]) == capture->source)
        capture->count++;
    return true;
}

static Range time_of(const Trace *trace, Capture capture, int64_t margin)
{
    return (Range){trace->events.start[capture.events[0]] - margin,
                   event_end(trace, capture.events[capture.count - 1]) + margin};
}

static void relate_members(Clocks *clocks, const Member *first, const Member *other)
{
    const Trace *trace = clocks->trace;
    for (Capture reference = {0}; next_capture(trace, first, &reference);) {
        Range near = time_of(trace, reference, LEAST_TIME_BETWEEN_RUNS);
        Capture nearest = {0};
        int64_t least = TIME_LIMIT;
        for (Capture own = {0}; next_capture(trace, other, &own);) {
            Range time = time_of(trace, own, 0);
            int64_t distance = llabs(range_middle(time) - range_middle(near));
            if (range_touches(time, near) && distance < least) {
                least = distance;
                nearest = own;
            }
        }
        if (nearest.count)
            relate(clocks, reference, nearest);
    }
}

/* The lower median, so that of two clocks one stays as it is. */
static void centre(int64_t *offsets, size_t count)
{
    AUTO_FREE int64_t *sorted = memory_allocate(count, sizeof *sorted);
    memcpy(sorted, offsets, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    for (size_t i = 0; i < count; i++)
        offsets[i] -= sorted[(count - 1) / 2];
}

int64_t *groups_find_clock_offsets(const Groups *groups, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    size_t count = trace->sources.count;
    Clocks clocks = {.trace = trace,
                     .reader = field_reader_start(catalog),
                     .parents = memory_allocate(count, sizeof(uint32_t)),
                     .offsets = memory_zeroed(count, sizeof(int64_t))};
    for (uint32_t i = 0; i < count; i++)
        clocks.parents[i] = i;
    for (size_t i = 0; i < groups->list.count && count > 1; i++) {
        const Members *members = &groups->list.items[i];
        for (size_t j = 1; j < members->count; j++)
            relate_members(&clocks, &members->items[0], &members->items[j]);
    }
    for (uint32_t i = 0; i < count; i++)
        find_root(&clocks, i);
    centre(clocks.offsets, count);
    number_map_free(&clocks.end_together);
    field_reader_free(&clocks.reader);
    memory_free(clocks.parents);
    return clocks.offsets;
}
