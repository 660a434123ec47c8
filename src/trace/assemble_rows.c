/* Sorts each track's events, nests them, and packs them into rows. */
#include "assembly.h"

#include "gpuscope/base/memory.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/trace/crossed.h"

enum { MOST_ROWS_TO_SEARCH = 24 };

/* When each row of a track is free again, as a tree of minimums: the first free row at or below a
 * depth is found in O(log rows), however many events overlap. */
typedef struct {
    int64_t *free_at; /* leaves from index `leaves`; the root is 1 */
    size_t leaves;
} RowFinder;

static void finder_grow(RowFinder *finder)
{
    size_t leaves = MAX(finder->leaves * 2, 1);
    int64_t *free_at = memory_allocate(2 * leaves, sizeof *free_at);
    for (size_t row = 0; row < leaves; row++)
        free_at[leaves + row] =
            row < finder->leaves ? finder->free_at[finder->leaves + row] : INT64_MIN;
    for (size_t node = leaves - 1; node > 0; node--)
        free_at[node] = MIN(free_at[2 * node], free_at[2 * node + 1]);
    free(finder->free_at);
    *finder = (RowFinder){free_at, leaves};
}

/* The first row from `least` on that is free at `time`; `leaves` if there is none yet. */
static size_t finder_search(const RowFinder *finder, size_t least, int64_t time)
{
    if (least >= finder->leaves)
        return least;
    size_t node = finder->leaves + least;
    while (finder->free_at[node] > time) {
        while (node % 2)
            node /= 2;
        if (!node)
            return finder->leaves;
        node++;
    }
    while (node < finder->leaves)
        node = 2 * node + (finder->free_at[2 * node] > time);
    return node - finder->leaves;
}

static uint32_t finder_take(RowFinder *finder, size_t least, Range time)
{
    size_t row = finder_search(finder, least, time.start);
    if (row >= finder->leaves)
        finder_grow(finder);
    size_t node = finder->leaves + row;
    finder->free_at[node] = time.end;
    for (node /= 2; node > 0; node /= 2)
        finder->free_at[node] = MIN(finder->free_at[2 * node], finder->free_at[2 * node + 1]);
    return (uint32_t)row;
}

/* Of events with the same start and end, a range holds an operator, which holds a call. */
static int nesting_order(uint8_t kind)
{
    static const int order[KIND_COUNT] = {[KIND_RANGE] = -3, [KIND_PYTHON] = -2, [KIND_OP] = -1};
    return order[kind];
}

static int compare_events(const void *context, uint32_t first, uint32_t second)
{
    const Events *events = context;
    if (events->start[first] != events->start[second])
        return COMPARE(events->start[first], events->start[second]);
    if (events->duration[first] != events->duration[second])
        return COMPARE(events->duration[second], events->duration[first]);
    return nesting_order(events->kind[first]) - nesting_order(events->kind[second]);
}

typedef struct {
    Assembly *assembly;
    IndexArray *row_sizes; /* for each track */
    uint32_t *largest_first;
} Packing;

/* Takes off the stack whatever cannot hold an event at this time. */
static inline void close_scopes(const Trace *trace, Track *track, IndexArray *open, Range time,
                                int64_t slack)
{
    for (; open->count; open->count--) {
        EventId parent = ARRAY_LAST(*open);
        int64_t parent_end = event_end(trace, parent);
        if (time.start >= parent_end)
            continue;
        if (time.end <= parent_end + slack)
            return;
        if (track->type == TRACK_THREAD && (KINDS(event_kind(trace, parent)) & SCOPE_KINDS))
            ARRAY_PUSH(track->crossed,
                       (Crossed){.scope = parent, .rest = {time.start, parent_end}});
    }
}

/* Gives each event its row, and writes its parent's present number to the link column. */
static void choose_rows(Trace *trace, Track *track, const EventId *order, uint32_t *rows,
                        IndexArray *row_sizes)
{
    int64_t slack = trace->sources.items[trace->processes.items[track->process].source].slack;
    RowFinder finder = {0};
    IndexArray open = {0};
    for (size_t i = 0; i < track->end - track->first; i++) {
        EventId event = order[i];
        Range time = event_range(trace, event);
        close_scopes(trace, track, &open, time, slack);
        EventId parent = open.count ? ARRAY_LAST(open) : NO_EVENT;
        uint32_t row = finder_take(&finder, open.count ? rows[parent - track->first] + 1 : 0, time);
        rows[event - track->first] = row;
        trace->events.link[event] = parent;
        if (row >= row_sizes->count)
            ARRAY_EXTEND(*row_sizes, row + 1);
        row_sizes->items[row]++;
        if (track->type != TRACK_STREAM)
            ARRAY_PUSH(open, event);
    }
    ARRAY_FREE(open);
    free(finder.free_at);
}

/* Turns each event's row into its place in the track. Returns whether any event must move. */
static bool choose_places(const Track *track, const EventId *order, uint32_t *rows,
                          const IndexArray *row_sizes)
{
    uint32_t *next = memory_zeroed(row_sizes->count, sizeof *next);
    for (size_t row = 1; row < row_sizes->count; row++)
        next[row] = next[row - 1] + row_sizes->items[row - 1];
    bool moves = false;
    for (size_t i = 0; i < track->end - track->first; i++) {
        uint32_t present = order[i] - track->first;
        rows[present] = next[rows[present]]++;
        moves |= rows[present] != present;
    }
    free(next);
    return moves;
}

typedef struct {
    const uint32_t *places;
    size_t count;
    char *scratch;
} Permutation;

static inline void permute(const Permutation *permutation, void *column, size_t size)
{
    for (size_t i = 0; i < permutation->count; i++)
        memcpy(permutation->scratch + permutation->places[i] * size, (char *)column + i * size,
               size);
    memcpy(column, permutation->scratch, permutation->count * size);
}

static void move_events(Assembly *assembly, const Track *track, const uint32_t *places)
{
    Events *events = &assembly->trace->events;
    EventId first = track->first;
    size_t count = track->end - first;
    Permutation permutation = {places, count, memory_allocate_dense(count, sizeof(int64_t))};
    permute(&permutation, events->start + first, sizeof *events->start);
    permute(&permutation, events->duration + first, sizeof *events->duration);
    permute(&permutation, events->locator + first, sizeof *events->locator);
    permute(&permutation, events->name + first, sizeof *events->name);
    permute(&permutation, events->payload + first, sizeof *events->payload);
    permute(&permutation, events->kind + first, sizeof *events->kind);
    if (assembly->correlations)
        permute(&permutation, assembly->correlations + first, sizeof *assembly->correlations);
    if (track->type != TRACK_STREAM) {
        for (EventId event = first; event < track->end; event++)
            if (events->link[event] != NO_EVENT)
                events->link[event] = first + places[events->link[event] - first];
        permute(&permutation, events->link + first, sizeof *events->link);
    }
    free(permutation.scratch);
}

static void pack_track(void *context, size_t turn)
{
    Packing *packing = context;
    Trace *trace = packing->assembly->trace;
    uint32_t index = packing->largest_first[turn];
    Track *track = &trace->tracks.items[index];
    size_t count = track->end - track->first;
    EventId *order = sort_sequence(track->first, count, compare_events, &trace->events);
    uint32_t *places = memory_allocate_dense(count, sizeof *places);
    choose_rows(trace, track, order, places, &packing->row_sizes[index]);
    bool moves = choose_places(track, order, places, &packing->row_sizes[index]);
    if (packing->row_sizes[index].count > MOST_ROWS_TO_SEARCH) {
        for (size_t i = 0; i < count; i++)
            order[i] = track->first + places[order[i] - track->first];
        track->by_start = order;
    } else {
        free(order);
    }
    for (size_t i = 0; i < track->crossed.count; i++) {
        Crossed *crossed = &track->crossed.items[i];
        crossed->scope = track->first + places[crossed->scope - track->first];
    }
    crossed_index(track);
    if (moves)
        move_events(packing->assembly, track, places);
    free(places);
}

static int compare_sizes(const void *context, uint32_t first, uint32_t second)
{
    const Track *tracks = context;
    return COMPARE(tracks[second].end - tracks[second].first,
                   tracks[first].end - tracks[first].first);
}

void assemble_rows(Assembly *assembly)
{
    Trace *trace = assembly->trace;
    size_t count = trace->tracks.count;
    Packing packing = {assembly, memory_zeroed(count, sizeof(IndexArray)),
                       sort_sequence(0, count, compare_sizes, trace->tracks.items)};
    parallel_for(assembly->jobs, count, pack_track, &packing);
    for (uint32_t i = 0; i < count; i++) {
        Track *track = &trace->tracks.items[i];
        IndexArray *sizes = &packing.row_sizes[i];
        track->first_row = (uint32_t)trace->rows.count;
        track->row_count = (uint32_t)sizes->count;
        EventId first = track->first;
        for (size_t row = 0; row < sizes->count; row++) {
            ARRAY_PUSH(trace->rows, (Row){first, first + sizes->items[row], i});
            first += sizes->items[row];
        }
        ARRAY_FREE(*sizes);
    }
    free(packing.row_sizes);
    free(packing.largest_first);
}
