/* Draws the timeline on a canvas. A line costs its cells times log n, and never visits the events.
 */
#ifndef GPUSCOPE_RENDER_TIMELINE_H
#define GPUSCOPE_RENDER_TIMELINE_H

#include "gpuscope/render/canvas.h"
#include "gpuscope/render/lanes.h"

typedef struct {
    Canvas *canvas;
    const Subset *subset;
    const Lanes *lanes;
    Viewport viewport;
    int gutter; /* the width of the labels, and so the x of the first cell */
    EventId highlighted;
    const uint64_t *lit; /* a bitset; events that it lacks are grey. NULL for all */
    bool is_loading_counters;
    bool may_lack_work; /* so that no share is given */
} Timeline;

/* The gutter that suits a canvas of this width. */
int timeline_gutter(const Trace *trace, int width);

/* The time between ticks: the first of 1, 2, 5, 10, 20... that is at least this long. */
int64_t timeline_round_interval(int64_t least);
void timeline_draw_ruler(const Timeline *timeline, int y);
/* Those of the run, as a line of the axis. */
void timeline_draw_steps(const Timeline *timeline, int y);
/* The same without a label. */
void timeline_draw_step_bars(const Timeline *timeline, int y);
void timeline_draw_lane(const Timeline *timeline, Lane lane, int y);
/* A GPU's line as it is when folded: how busy it is, and with what. */
void timeline_draw_strip(const Timeline *timeline, uint32_t gpu, int y);
/* These two are false for memory whose roles are unknown, and then draw nothing. */
bool timeline_draw_stack(const Timeline *timeline, Lane lane, int y);
bool timeline_draw_stack_legend(const Timeline *timeline, int y);

/* How busy all GPUs together are in each of the viewport's cells: from 0 to 1, or -1 if idle. */
void timeline_measure_whole(const Subset *subset, Viewport whole, double *shares);

/* The event that a row or GPU lane shows in the time, or NO_EVENT. */
EventId timeline_event_at(const Subset *subset, Lane lane, Range cell);

#endif
