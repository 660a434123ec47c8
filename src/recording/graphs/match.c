/* Finds the captured graphs that a replay can be of. Wrong shapes are worse than none, so whatever
 * both sides recorded must agree. */
#include "graphs.h"

#include "gpuscope/meaning/costs.h"

/* After a difference, this many kernels in a row must agree again, within so many. */
enum { AGREEING_RUN = 4, LONGEST_DIFFERENCE = 32 };
/* An eager run must have this share of a replay's kernels. */
#define LEAST_ALIGNED_SHARE 0.8
/* Servers capture each power of two up to this size, and at least its multiples from there. */
enum { SIZE_STEP = 8 };

static bool nodes_agree(const GraphNode *first, const GraphNode *second)
{
    return first->name == second->name &&
           (!first->geometry || !second->geometry || first->geometry == second->geometry);
}

static bool run_agrees(const GraphNode *first, const GraphNode *second, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!nodes_agree(&first[i], &second[i]))
            return false;
    return true;
}

static GraphMatch match_from(const CapturedGraph *graph, size_t offset, size_t count)
{
    GraphMatch match = {graph, .extent = {(int64_t)offset, (int64_t)(offset + count) - 1}};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(match.places, (uint32_t)(offset + i));
    return match;
}

/* A launch of CUDA's does not name its kernel. Then no operator that only moves data may have a
 * product's kernel, and each product must have a kernel that can be one. */
static bool operators_fit(const CapturedGraph *graph, const GraphReplay *replay,
                          const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    const Trace *capture = &graph->file->recording->trace;
    EventId open = NO_EVENT; /* a product that has had no such kernel yet */
    EventId done = NO_EVENT;
    for (size_t i = 0; i < replay->kernels.count; i++) {
        EventId call = event_link(capture, graph->kernels.items[i].event);
        if (open != NO_EVENT && call != open)
            return false;
        if (call == NO_EVENT || event_kind(capture, call) != KIND_OP)
            continue;
        CostKind cost = cost_of(capture, call).kind;
        Family family =
            catalog_kernel_sort(catalog, trace->events.name[replay->kernels.items[i].event]).id;
        if (cost == COST_TRAFFIC && family_multiplies(family) && family != FAMILY_MOE)
            return false;
        done = family_multiplies(family) || family == FAMILY_OTHER ? call : done;
        open = cost == COST_PRODUCT && call != done ? call : NO_EVENT;
    }
    return open == NO_EVENT;
}

/* Where both sequences agree again after a difference at these places. False if they do not. */
static bool find_agreement(const GraphNodes *own, size_t *at, const GraphNodes *other, size_t *to)
{
    for (size_t distance = 1; distance <= LONGEST_DIFFERENCE; distance++)
        for (size_t skipped = 0; skipped <= distance && *at + skipped < own->count; skipped++) {
            size_t first = *at + skipped;
            size_t second = *to + distance - skipped;
            size_t run = MIN(own->count - first, (size_t)AGREEING_RUN);
            if (second + run <= other->count &&
                run_agrees(own->items + first, other->items + second, run)) {
                *at = first;
                *to = second;
                return true;
            }
        }
    return false;
}

/* Follows both sequences from these places, and leaves out what only one of them has. */
static bool align(GraphMatch *match, const GraphNodes *own, size_t at, size_t to)
{
    const GraphNodes *other = &match->graph->kernels;
    size_t aligned = 0;
    match->places.count = 0;
    match->extent = NO_TIME;
    while (
        at < own->count && to < other->count &&
        (nodes_agree(&own->items[at], &other->items[to]) || find_agreement(own, &at, other, &to))) {
        while (match->places.count < at)
            ARRAY_PUSH(match->places, NO_NODE);
        ARRAY_PUSH(match->places, (uint32_t)to);
        match->extent = range_union(match->extent, (Range){(int64_t)to, (int64_t)to});
        aligned++;
        at++;
        to++;
    }
    bool is_enough = ratio((int64_t)aligned, (int64_t)own->count) >= LEAST_ALIGNED_SHARE;
    while (is_enough && match->places.count < own->count)
        ARRAY_PUSH(match->places, NO_NODE);
    return is_enough;
}

/* An eager step may hold a graph several times, as it does the layers of a model in pieces. A graph
 * may begin with some kernels of its own. */
static void add_alignments(GraphMatches *matches, const CapturedGraph *graph, const GraphNodes *own)
{
    size_t before = matches->count;
    size_t most_skipped = (size_t)((1 - LEAST_ALIGNED_SHARE) * (double)own->count);
    for (size_t at = 0;
         at <= MIN(most_skipped, (size_t)LONGEST_DIFFERENCE) && matches->count == before; at++) {
        size_t run = MIN(own->count - at, (size_t)AGREEING_RUN);
        for (size_t to = 0; to + run <= graph->kernels.count; to++) {
            GraphMatch match = {.graph = graph};
            if (run_agrees(own->items + at, graph->kernels.items + to, run) &&
                align(&match, own, at, to)) {
                ARRAY_PUSH(*matches, match);
                to = (size_t)match.extent.end;
            } else {
                ARRAY_FREE(match.places);
            }
        }
    }
}

/* The earliest or the latest way to find the replay's kernels among the graph's, in their order. */
static bool embed(GraphMatch *match, const GraphNodes *own, bool is_latest)
{
    const GraphNodes *other = &match->graph->kernels;
    ARRAY_EXTEND(match->places, own->count);
    size_t found = 0;
    for (size_t i = 0; i < other->count && found < own->count; i++) {
        size_t to = is_latest ? other->count - 1 - i : i;
        size_t at = is_latest ? own->count - 1 - found : found;
        if (nodes_agree(&own->items[at], &other->items[to])) {
            match->places.items[at] = (uint32_t)to;
            found++;
        }
    }
    match->extent = (Range){0, (int64_t)other->count - 1};
    return found == own->count;
}

/* A slice by time has a stretch of a replay, and one by a filter some of its kernels. Of the
 * latter, a kernel is known if it has the same place however early or late the others are. */
static void add_parts(GraphMatches *matches, const CapturedGraph *graph, const GraphNodes *own,
                      bool may_be_filtered)
{
    size_t before = matches->count;
    for (size_t offset = 0; offset + own->count <= graph->kernels.count; offset++)
        if (run_agrees(own->items, graph->kernels.items + offset, own->count))
            ARRAY_PUSH(*matches, match_from(graph, offset, own->count));
    GraphMatch earliest = {.graph = graph};
    GraphMatch latest = {.graph = graph};
    if (matches->count == before && may_be_filtered && embed(&earliest, own, false) &&
        embed(&latest, own, true)) {
        for (size_t i = 0; i < own->count; i++)
            if (earliest.places.items[i] != latest.places.items[i])
                earliest.places.items[i] = NO_NODE;
        ARRAY_PUSH(*matches, earliest);
    } else {
        ARRAY_FREE(earliest.places);
    }
    ARRAY_FREE(latest.places);
}

/* A launch of CUDA's takes the name of the kernel that it was first matched with, so that a replay
 * that is cut can be told by it. */
static bool fits_whole(CapturedGraph *graph, const GraphReplay *replay, const Catalog *catalog)
{
    const GraphNodes *own = &replay->kernels;
    if (graph->is_eager || graph->kernels.count != own->count)
        return false;
    if (!graph->is_nameless)
        return run_agrees(own->items, graph->kernels.items, own->count);
    if (!operators_fit(graph, replay, catalog))
        return false;
    for (size_t i = 0; i < own->count; i++)
        graph->kernels.items[i].name = own->items[i].name;
    return true;
}

/* A batch runs the graph of the next size. That is this one only if none can lie between. */
static bool size_fits(const GraphSet *set, const CapturedGraph *graph, int64_t wanted)
{
    if (!wanted || !graph->size || graph->size == wanted)
        return true;
    int64_t usual = 1;
    while (usual < wanted && usual < SIZE_STEP)
        usual *= 2;
    usual = MAX(usual, (wanted + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP * (wanted > SIZE_STEP));
    bool has_smaller = false;
    for (size_t i = 0; i < set->sizes.count; i++)
        has_smaller |= set->sizes.items[i] && set->sizes.items[i] < wanted;
    return !graph->is_eager && graph->size > wanted && (graph->size <= usual || has_smaller);
}

static void keep_smallest(GraphMatches *matches)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < matches->count; i++)
        least = MIN(least, matches->items[i].graph->size);
    size_t kept = 0;
    for (size_t i = 0; i < matches->count; i++) {
        if (matches->items[i].graph->size == least)
            matches->items[kept++] = matches->items[i];
        else
            ARRAY_FREE(matches->items[i].places);
    }
    matches->count = kept;
}

/* The second way is for a replay that is cut, or whose branches ran in another order. */
static void add_inexact(GraphMatches *matches, const CapturedGraph *graph,
                        const GraphReplay *replay, const Trace *trace)
{
    bool is_slice = trace->sources.items[event_source(trace, replay->launch)].is_slice;
    if (graph->is_eager || (graph->kernels.count == replay->kernels.count && replay->has_branches &&
                            !graph->is_nameless))
        add_alignments(matches, graph, &replay->kernels);
    else if ((replay->is_at_edge || is_slice) && graph->kernels.count > replay->kernels.count)
        add_parts(matches, graph, &replay->kernels, is_slice);
}

GraphMatches graph_set_match(GraphSet *set, const GraphReplay *replay, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    GraphMatches matches = {0};
    CapturedGraph *end = set->graphs.items + set->graphs.count;
    for (CapturedGraph *graph = set->graphs.items; graph < end; graph++)
        if (size_fits(set, graph, replay->size) && fits_whole(graph, replay, catalog))
            ARRAY_PUSH(matches, match_from(graph, 0, replay->kernels.count));
    bool is_whole = matches.count;
    for (const CapturedGraph *graph = set->graphs.items; graph < end && !is_whole; graph++)
        if (size_fits(set, graph, replay->size))
            add_inexact(&matches, graph, replay, trace);
    if (replay->size)
        keep_smallest(&matches);
    return matches;
}

void graph_matches_free(GraphMatches *matches)
{
    for (size_t i = 0; i < matches->count; i++)
        ARRAY_FREE(matches->items[i].places);
    ARRAY_FREE(*matches);
}
