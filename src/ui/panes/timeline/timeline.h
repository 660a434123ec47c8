/* What the files of the timeline pane share. */
#ifndef GPUSCOPE_UI_PANES_TIMELINE_TIMELINE_H
#define GPUSCOPE_UI_PANES_TIMELINE_TIMELINE_H

#include "../../app.h"
#include "gpuscope/render/timeline.h"

/* The timeline pane's own state, which only its files read. */
typedef struct {
    Lanes lanes;
    Viewport listed_for;
    size_t
        most_lanes; /* since the last folding, so that the table below holds still while zooming */
    Scroll scroll;
    ARRAY(double) whole_shares; /* the top strip, until the subset or the width changes */
    Keystroke press;            /* where a drag began */
    IndexArray trail;           /* the events that `[` came from */
    int64_t last_step;          /* where the last jump to a step left the cursor */
    int direction;              /* of the search or gap job */
    Buffer search;              /* the last one that was typed */
    Subset *matches;            /* its events; NULL until they are wanted */
    bool lights_path;
    uint64_t *path; /* a bit for each event on the critical path, once that is known */
} TimelinePane;

static inline TimelinePane *timeline_of(const App *app)
{
    return app->states[PANE_TIMELINE];
}

void timeline_pane_draw(App *app, Box box);
/* The whole trace, the ruler, and the steps unless a GPU's line has them. */
int timeline_axis_lines(const App *app);

/* Moving the timeline's view and cursor. A direction is 1 or -1. */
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

/* Going from one thing on the timeline to another. A direction is 1 or -1. */
void jump_to_neighbour(App *app, int direction);
void jump_to_step(App *app, int direction);
/* Whether the cursor is where the last jump to a step left it. */
bool jump_is_on_step(const App *app);
/* Up to what launched or encloses the event, or down again. */
void jump_along_links(App *app, int direction);
void jump_to_gap(App *app, int direction);
void jump_to_match(App *app, int direction);

/* These ask for a time or step, and for a search. */
void jump_ask_place(App *app, int unused);
void jump_ask_search(App *app, int unused);

/* Where the cursor is in the order of all events, for a search in this direction. */
static inline Moment jump_origin(const App *app, EventId event, int direction)
{
    if (event != NO_EVENT)
        return (Moment){app->trace->events.start[event], event};
    return (Moment){app->position.cursor, direction > 0 ? 0 : NO_EVENT};
}

/* Large tables of counters are loaded only when their lanes are unfolded. */
extern const Job counters_job;

/* Lighting the critical path on the timeline. */
void path_toggle(App *app, int unused);
/* Finds it anew if it is lit, as when another recording is shown. */
void path_refresh(App *app);

#endif
