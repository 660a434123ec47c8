/* Going from one thing on the timeline to another. A direction is 1 or -1. */
#ifndef GPUSCOPE_UI_PANES_JUMPS_H
#define GPUSCOPE_UI_PANES_JUMPS_H

#include "../app.h"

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

#endif
