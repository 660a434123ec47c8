/* Draws the timeline on a canvas. A line costs its cells times log n, and never visits the events.
 */
#ifndef GPUSCOPE_VIEWS_TIMELINE_H
#define GPUSCOPE_VIEWS_TIMELINE_H

#include "gpuscope/views/canvas.h"
#include "gpuscope/views/lanes.h"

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

typedef struct {
    Canvas *canvas;
    const Subset *subset;
    const Lanes *lanes;
    Viewport viewport;
    int gutter; /* the width of the labels, and so the x of the first cell */
    EventId highlighted;
} Timeline;

/* The gutter that suits a canvas of this width. */
int timeline_gutter(const Trace *trace, int width);

void timeline_draw_ruler(const Timeline *timeline, int y);
void timeline_draw_steps(const Timeline *timeline, int y);
void timeline_draw_lane(const Timeline *timeline, Lane lane, int y);

/* How busy all GPUs together are in each of the viewport's cells: from 0 to 1, or -1 if idle. */
void timeline_measure_whole(const Subset *subset, Viewport whole, double *shares);

/* The event that a row or GPU lane shows in the time, or NO_EVENT. */
EventId timeline_event_at(const Subset *subset, Lane lane, Range cell);
void timeline_add_counter_label(Buffer *out, const Trace *trace, const Counter *counter);

#endif
