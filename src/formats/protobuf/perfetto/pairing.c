/* Settles the waiting edges of a track when that is safe. */
#include "perfetto.h"

#include <stdlib.h>

/* A range around the whole run keeps its track from balancing. This many edges in order of time
 * show that the writer emits them as they happen. */
enum { LONGEST_WAIT = 1 << 16 };

static int compare_edges(const void *context, uint32_t first, uint32_t second)
{
    const SliceEdge *edges = context;
    return COMPARE(edges[first].time, edges[second].time);
}

static bool has_early_end(const SliceEdge *edges, const uint32_t *order, size_t count)
{
    int64_t depth = 0;
    for (size_t i = 0; i < count && depth >= 0; i++)
        depth += edges[order[i]].is_end ? -1 : 1;
    return depth < 0;
}

/* Leaves the beginnings that are still open. Before the last time it does nothing if an end has no
 * beginning, since that may yet come. */
static void settle(SlicePairing *pairing, WaitingEdges *track, bool is_last)
{
    size_t count = track->edges.count;
    SliceEdge *edges = track->edges.items;
    uint32_t *order = sort_sequence(0, count, compare_edges, edges);
    track->retry_at = 2 * count;
    if (!is_last && has_early_end(edges, order, count)) {
        memory_free(order);
        return;
    }
    size_t open = 0; /* the stack takes the place of the order that has been passed */
    for (size_t i = 0; i < count; i++) {
        if (!edges[order[i]].is_end)
            order[open++] = order[i];
        else
            pairing->visit(pairing->context, open ? &edges[order[--open]] : NULL, &edges[order[i]]);
    }
    *track = (WaitingEdges){.balance = (int64_t)open,
                            .retry_at = open > LONGEST_WAIT / 2 ? 2 * open : 0};
    for (size_t i = 0; i < open; i++)
        ARRAY_PUSH(track->edges, edges[order[i]]);
    pairing->waiting -= count - open;
    memory_free(edges);
    memory_free(order);
}

void pairing_add(SlicePairing *pairing, uint32_t track, const SliceEdge *edge)
{
    ARRAY_EXTEND(pairing->tracks, (size_t)track + 1);
    WaitingEdges *own = &pairing->tracks.items[track];
    own->is_disordered |= own->edges.count && edge->time < ARRAY_LAST(own->edges).time;
    own->balance += edge->is_end ? -1 : 1;
    if (own->edges.count == 1 && !own->balance && edge->is_end && !own->is_disordered) {
        pairing->visit(pairing->context, own->edges.items, edge);
        own->edges.count = 0;
        pairing->waiting--;
        return;
    }
    ARRAY_PUSH(own->edges, *edge);
    pairing->waiting++;
    bool is_ready = !own->balance || (!own->is_disordered && own->edges.count >= LONGEST_WAIT);
    if (is_ready && own->edges.count >= own->retry_at)
        settle(pairing, own, false);
}

void pairing_finish(SlicePairing *pairing)
{
    FOR_EACH (WaitingEdges, track, pairing->tracks) {
        settle(pairing, track, true);
        for (size_t i = 0; i < track->edges.count; i++)
            pairing->visit(pairing->context, &track->edges.items[i], NULL);
        ARRAY_FREE(track->edges);
    }
    ARRAY_FREE(pairing->tracks);
}
