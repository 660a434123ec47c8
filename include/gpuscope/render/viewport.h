/* The stretch of time that is in view, and its cells. */
#ifndef GPUSCOPE_RENDER_VIEWPORT_H
#define GPUSCOPE_RENDER_VIEWPORT_H

#include "gpuscope/base/units.h"

/* Cell i holds the time from start + i * cell, up to the next cell's. */
typedef struct {
    int64_t start, cell;
    int width;
} Viewport;

/* The closest view of `width` cells that holds the range. */
Viewport viewport_fit(Range range, int width);

static inline int64_t viewport_time(Viewport viewport, int column)
{
    return viewport.start + viewport.cell * column;
}

static inline Range viewport_range(Viewport viewport)
{
    return (Range){viewport.start, viewport_time(viewport, viewport.width) - 1};
}

/* -1 before the view and `width` after it. */
int viewport_column(Viewport viewport, int64_t time);
/* A new array with the start of each cell, and the end of the last. */
int64_t *viewport_edges(Viewport viewport);

#endif
