/* Moving the timeline's view and cursor. A direction is 1 or -1. */
#ifndef GPUSCOPE_UI_PANES_NAVIGATION_H
#define GPUSCOPE_UI_PANES_NAVIGATION_H

#include "../app.h"

int navigation_cursor_column(const App *app);
/* The place of the cursor's lane, from 0 at the top. */
size_t navigation_lane_place(const App *app);
/* The time that the cursor's cell stands for. */
Range navigation_cursor_cell(const App *app);
/* The event that was jumped to, or else the one under the cursor, or NO_EVENT. */
EventId navigation_event(const App *app);
/* All the time that can be shown. */
Range navigation_whole_range(const App *app);

/* Keeps the view within the trace, and the cursor within the view. */
void navigation_settle(App *app);
/* Lists the lanes anew, and keeps the cursor on its lane or near it. */
void navigation_rebuild_lanes(App *app);

void navigation_fit(App *app, Range range);
void navigation_center_on(App *app, int64_t time);
/* Selects the event and brings it into view; with `fits`, at a zoom that shows it well. */
void navigation_go_to_event(App *app, EventId event, bool fits);
/* To an event or a time that a row of the table leads to. */
void navigation_go_to_target(App *app, Target target);

void navigation_zoom(App *app, int direction);
void navigation_pan(App *app, int direction);
void navigation_move_cursor(App *app, int cells);
void navigation_move_lane(App *app, int64_t by);
/* Starts a range at the cursor, or ends the one that was started. */
void navigation_mark(App *app);

#endif
