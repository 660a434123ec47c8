/* Sorts each track's events, nests them, and packs them into rows. */
#include "assembly.h"

#include "gpuscope/base/sort.h"

enum { MOST_ROWS_TO_SEARCH = 24 };

/* When each row of a track is free again, as a tree of minimums: the first free row at or below a
 * depth is found in O(log rows), however many events overlap. */
typedef struct {
    int64_t *free_at; /* leaves from index `leaves`; the root is 1 */
    size_t leaves;
    Range stale; /* the rows whose minimums are out of date */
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
    memory_free(finder->free_at);
    *finder = (RowFinder){free_at, leaves, NO_TIME};
}

static void finder_update(RowFinder *finder)
{
    if (range_is_empty(finder->stale))
        return;
    size_t first = (finder->leaves + (size_t)finder->stale.start) / 2;
    size_t last = (finder->leaves + (size_t)finder->stale.end) / 2;
    for (; first > 0; first /= 2, last /= 2)
        for (size_t node = first; node <= last; node++)
            finder->free_at[node] = MIN(finder->free_at[2 * node], finder->free_at[2 * node + 1]);
    finder->stale = NO_TIME;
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

/* Events that nest find their first choice free. The minimums above it are only brought up to date
 * for a search, so that costs them nothing. */
static inline uint32_t finder_take(RowFinder *finder, size_t least, Range time)
{
    size_t row = least;
    if (least < finder->leaves && finder->free_at[finder->leaves + least] > time.start) {
        finder_update(finder);
        row = finder_search(finder, least, time.start);
    }
    if (row >= finder->leaves)
        finder_grow(finder);
    finder->free_at[finder->leaves + row] = time.end;
    finder->stale = range_union(finder->stale, (Range){(int64_t)row, (int64_t)row});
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
    AUTO_FREE IndexArray open = {0};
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
    memory_free(finder.free_at);
}

/* Turns each event's row into its place in the track. Returns whether any event must move. */
static bool choose_places(const Track *track, const EventId *order, uint32_t *rows,
                          const IndexArray *row_sizes)
{
    AUTO_FREE uint32_t *next = memory_zeroed(row_sizes->count, sizeof *next);
    for (size_t row = 1; row < row_sizes->count; row++)
        next[row] = next[row - 1] + row_sizes->items[row - 1];
    bool moves = false;
    for (size_t i = 0; i < track->end - track->first; i++) {
        uint32_t present = order[i] - track->first;
        rows[present] = next[rows[present]]++;
        moves |= rows[present] != present;
    }
    return moves;
}

typedef struct {
    const uint32_t *places;
    EventId first;
    char *column, *scratch;
    size_t size; /* of one value */
} Permutation;

static inline void scatter(const Permutation *permutation, size_t first, size_t end, size_t size)
{
    const uint32_t *places = permutation->places;
    const char *column = permutation->column;
    char *scratch = permutation->scratch;
    for (size_t i = first; i < end; i++)
        memcpy(scratch + places[i] * size, column + i * size, size);
}

/* With a constant size, each value is one move. */
static void scatter_span(void *context, size_t first, size_t end)
{
    const Permutation *permutation = context;
    if (permutation->size == sizeof(int64_t))
        scatter(permutation, first, end, sizeof(int64_t));
    else if (permutation->size == sizeof(uint32_t))
        scatter(permutation, first, end, sizeof(uint32_t));
    else
        scatter(permutation, first, end, 1);
}

static void copy_back_span(void *context, size_t first, size_t end)
{
    const Permutation *permutation = context;
    size_t size = permutation->size;
    memcpy(permutation->column + first * size, permutation->scratch + first * size,
           (end - first) * size);
}

static void relink_span(void *context, size_t first, size_t end)
{
    const Permutation *permutation = context;
    EventId *links = (EventId *)permutation->column;
    for (size_t i = first; i < end; i++)
        if (links[i] != NO_EVENT)
            links[i] = permutation->first + permutation->places[links[i] - permutation->first];
}

static void move_events(Assembly *assembly, const Track *track, const uint32_t *places, int jobs)
{
    Events *events = &assembly->trace->events;
    size_t count = track->end - track->first;
    const struct {
        void *values;
        size_t size;
    } columns[] = {{events->start, sizeof *events->start},
                   {events->duration, sizeof *events->duration},
                   {events->locator, sizeof *events->locator},
                   {events->name, sizeof *events->name},
                   {events->payload, sizeof *events->payload},
                   {events->kind, sizeof *events->kind},
                   {events->context, sizeof *events->context},
                   {assembly->correlations, sizeof *assembly->correlations},
                   {track->type == TRACK_STREAM ? NULL : events->link, sizeof *events->link}};
    Permutation permutation = {places, track->first, (char *)(events->link + track->first),
                               memory_allocate_dense(count, sizeof(int64_t)), 0};
    parallel_spans(jobs, count, relink_span, &permutation);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!columns[i].values)
            continue;
        permutation.size = columns[i].size;
        permutation.column = (char *)columns[i].values + track->first * permutation.size;
        parallel_spans(jobs, count, scatter_span, &permutation);
        parallel_spans(jobs, count, copy_back_span, &permutation);
    }
    memory_free(permutation.scratch);
}

static void pack_track(void *context, size_t turn)
{
    Packing *packing = context;
    Trace *trace = packing->assembly->trace;
    uint32_t index = packing->largest_first[turn];
    Track *track = &trace->tracks.items[index];
    size_t count = track->end - track->first;
    int jobs = parallel_share(packing->assembly->jobs, count, trace->events.count);
    EventId *order = sort_sequence_on(jobs, track->first, count, compare_events, &trace->events);
    AUTO_FREE uint32_t *places = memory_allocate_dense(count, sizeof *places);
    choose_rows(trace, track, order, places, &packing->row_sizes[index]);
    bool moves = choose_places(track, order, places, &packing->row_sizes[index]);
    if (packing->row_sizes[index].count > MOST_ROWS_TO_SEARCH) {
        for (size_t i = 0; i < count; i++)
            order[i] = track->first + places[order[i] - track->first];
        track->by_start = order;
    } else {
        memory_free(order);
    }
    FOR_EACH (Crossed, crossed, track->crossed)
        crossed->scope = track->first + places[crossed->scope - track->first];
    if (moves)
        move_events(packing->assembly, track, places, jobs);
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
    memory_free(packing.row_sizes);
    memory_free(packing.largest_first);
}
