/* Jumps from one event to another: along a line, and along links. */
#include "timeline.h"

#include "../table/table.h"

void jump_to_neighbour(App *app, int direction)
{
    uint32_t first_row = 0;
    uint32_t row_count = 0;
    if (timeline_of(app)->lanes.list.count)
        lane_rows(app->trace, app->position.lane, &first_row, &row_count);
    Lane lane = app->position.lane;
    EventId next = subset_neighbour(app->run.subset, first_row, row_count,
                                    jump_origin(app, navigation_event(app), direction), direction);
    if (next == NO_EVENT) {
        app_say(app, "No %s event on this line.", direction > 0 ? "later" : "earlier");
        return;
    }
    bool stays = lane.type == LANE_GPU && !lane_is_folded(&timeline_of(app)->lanes, lane);
    navigation_go_to_event(app, next, false);
    if (!stays)
        return;
    app->position.lane = lane; /* so that the next key goes on through all its streams */
    navigation_rebuild_lanes(app);
}

/* Captured scopes are not on the timeline. */
static EventId drawn_parent(const App *app, EventId event)
{
    return kind_is_work(event_kind(app->trace, event)) ? event_link(app->trace, event)
                                                       : ancestry_parent(app->catalog, event);
}

static void jump_up(App *app, EventId event)
{
    EventId parent = drawn_parent(app, event);
    if (parent == NO_EVENT) {
        app_say(app, kind_is_work(event_kind(app->trace, event)) ? "Its launch is not in the trace."
                                                                 : "Nothing encloses this.");
        return;
    }
    ARRAY_PUSH(timeline_of(app)->trail, event);
    navigation_go_to_event(app, parent, false);
}

static EventId first_child(const App *app, EventId event)
{
    const Track *track = event_track(app->trace, event);
    uint32_t row = event_row(app->trace, event) + 1;
    EventId child =
        subset_neighbour(app->run.subset, row, track->first_row + track->row_count - row,
                         (Moment){app->trace->events.start[event], event}, 1);
    return child != NO_EVENT && event_link(app->trace, child) == event ? child : NO_EVENT;
}

/* Back the way `[` came, or else to the work that was launched. */
static void jump_down(App *app, EventId event)
{
    TimelinePane *pane = timeline_of(app);
    if (pane->trail.count && drawn_parent(app, ARRAY_LAST(pane->trail)) == event) {
        navigation_go_to_event(app, pane->trail.items[--pane->trail.count], false);
        return;
    }
    AUTO_FREE IndexArray work = {0};
    pane->trail.count = 0;
    if (!kind_is_work(event_kind(app->trace, event)))
        ancestry_find_launched(app->trace, event, 2, &work);
    EventId next = work.count ? work.items[0] : first_child(app, event);
    if (work.count > 1)
        table_list_instances(app, target_event(event));
    else if (next != NO_EVENT)
        navigation_go_to_event(app, next, false);
    else
        app_say(app, "This launched nothing.");
}

void jump_along_links(App *app, int direction)
{
    EventId event = navigation_event(app);
    if (event == NO_EVENT)
        app_say(app, "There is no event under the cursor; , and . go to one.");
    else if (direction < 0)
        jump_up(app, event);
    else
        jump_down(app, event);
}
