/* Merges the rows of a selection through a heap. */
#include "gpuscope/query/selection.h"

static bool is_earlier(const Chronology *chronology, size_t first, size_t second)
{
    const int64_t *starts = chronology->selection->trace->events.start;
    EventId first_event = chronology->heap.items[first].first;
    EventId second_event = chronology->heap.items[second].first;
    return starts[first_event] != starts[second_event] ? starts[first_event] < starts[second_event]
                                                       : first_event < second_event;
}

static void sift_down(Chronology *chronology, size_t node)
{
    for (size_t child = 2 * node + 1; child < chronology->heap.count;
         node = child, child = 2 * node + 1) {
        if (child + 1 < chronology->heap.count && is_earlier(chronology, child + 1, child))
            child++;
        if (!is_earlier(chronology, child, node))
            return;
        Row parent = chronology->heap.items[node];
        chronology->heap.items[node] = chronology->heap.items[child];
        chronology->heap.items[child] = parent;
    }
}

Chronology chronology_start(const Selection *selection)
{
    Chronology chronology = {.selection = selection};
    const Trace *trace = selection->trace;
    for (size_t i = 0; i < trace->rows.count; i++) {
        Row part = row_touching(trace, &trace->rows.items[i], selection->range);
        part.first = subset_next(selection->subset, part.first, part.end);
        if (part.first < part.end)
            ARRAY_PUSH(chronology.heap, part);
    }
    for (size_t node = chronology.heap.count / 2; node-- > 0;)
        sift_down(&chronology, node);
    return chronology;
}

EventId chronology_next(Chronology *chronology)
{
    if (!chronology->heap.count)
        return NO_EVENT;
    Row *top = chronology->heap.items;
    EventId event = top->first;
    top->first = subset_next(chronology->selection->subset, event + 1, top->end);
    if (top->first == top->end)
        *top = chronology->heap.items[--chronology->heap.count];
    sift_down(chronology, 0);
    return event;
}

void chronology_free(Chronology *chronology)
{
    ARRAY_FREE(chronology->heap);
}
