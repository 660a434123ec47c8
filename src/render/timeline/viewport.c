/* From times to columns. */
#include "gpuscope/render/viewport.h"

#include "gpuscope/base/arithmetic.h"

Viewport viewport_fit(Range range, int width)
{
    width = MAX(width, 1);
    if (range_is_empty(range))
        range = (Range){0, MILLISECOND};
    range = range_intersection(range, (Range){-TIME_LIMIT / 2, TIME_LIMIT / 2});
    int64_t cell = range_length(range) / width + 1;
    return (Viewport){range.start - (cell * width - range_length(range) - 1) / 2, cell, width};
}

int viewport_column(Viewport viewport, int64_t time)
{
    if (time < viewport.start)
        return -1;
    return time >= viewport_time(viewport, viewport.width)
               ? viewport.width
               : (int)((time - viewport.start) / viewport.cell);
}

int64_t *viewport_edges(Viewport viewport)
{
    int64_t *edges = memory_allocate((size_t)viewport.width + 1, sizeof *edges);
    for (int column = 0; column <= viewport.width; column++)
        edges[column] = viewport_time(viewport, column);
    return edges;
}
