/* The timeline pane's own state, which only its files read. */
#ifndef GPUSCOPE_UI_PANES_TIMELINE_STATE_H
#define GPUSCOPE_UI_PANES_TIMELINE_STATE_H

#include "../app.h"
#include "../scroll.h"
#include "gpuscope/render/timeline.h"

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

#endif
