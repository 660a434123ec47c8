/* The view, the cursor and the lane that it is on. */
#include "timeline.h"

enum { FIT_MARGIN_PARTS = 12, PAN_PARTS = 5, CONTEXT_FACTOR = 2, LEAST_CONTEXT = 20 };

int navigation_cursor_column(const App *app)
{
    int column = viewport_column(app->position.viewport, app->position.cursor);
    return CLAMP(column, 0, app->position.viewport.width - 1);
}

size_t navigation_lane_place(const App *app)
{
    return timeline_of(app)->scroll.current;
}

Range navigation_cursor_cell(const App *app)
{
    int64_t start = viewport_time(app->position.viewport, navigation_cursor_column(app));
    return (Range){start, start + app->position.viewport.cell - 1};
}

EventId navigation_event(const App *app)
{
    if (app->position.event != NO_EVENT || !timeline_of(app)->lanes.list.count)
        return app->position.event;
    return timeline_event_at(app->run.subset, app->position.lane, navigation_cursor_cell(app));
}

void navigation_rebuild_lanes(App *app)
{
    TimelinePane *pane = timeline_of(app);
    Lane present = app->position.lane;
    lanes_build(&pane->lanes, app->run.subset, app->position.viewport,
                present.type == LANE_ROW ? present.index : NO_ROW);
    pane->listed_for = app->position.viewport;
    pane->most_lanes = MAX(pane->most_lanes, pane->lanes.list.count);
    if (!pane->lanes.list.count)
        return;
    pane->scroll.current = lanes_find(&pane->lanes, app->position.lane);
    app->position.lane = pane->lanes.list.items[pane->scroll.current];
}

Range navigation_whole_range(const App *app)
{
    Range whole = range_intersection(app->trace->extent, app->trace->window);
    return range_is_empty(whole) ? (Range){0, MILLISECOND} : whole;
}

void navigation_settle(App *app)
{
    Viewport *viewport = &app->position.viewport;
    Viewport whole = viewport_fit(navigation_whole_range(app), viewport->width);
    viewport->cell = CLAMP(viewport->cell, 1, whole.cell);
    int64_t length = viewport->cell * viewport->width;
    int64_t slack = viewport->cell < whole.cell
                        ? MIN(length / 2, (whole.cell - viewport->cell) * viewport->width)
                        : 0;
    viewport->start = CLAMP(viewport->start, whole.start - slack,
                            viewport_time(whole, whole.width) - length + slack);
    Range shown = viewport_range(*viewport);
    if (app->position.event != NO_EVENT &&
        !range_touches(event_range(app->trace, app->position.event), shown) &&
        app->overlay != PANE_DETAILS)
        app->position.event = NO_EVENT;
    app->position.cursor = CLAMP(app->position.cursor, shown.start, shown.end);
}

void navigation_fit(App *app, Range range)
{
    int64_t margin = MAX(range_length(range) / FIT_MARGIN_PARTS, 1);
    app->position.viewport = viewport_fit(
        (Range){saturating_add(range.start, -margin), saturating_add(range.end, margin)},
        app->position.viewport.width);
    if (!range_holds(range, app->position.cursor))
        app->position.cursor = range_middle(range);
}

void navigation_center_on(App *app, int64_t time)
{
    Viewport *viewport = &app->position.viewport;
    int column = viewport_column(*viewport, time);
    if (column < 0 || column >= viewport->width)
        viewport->start = time - viewport->cell * (viewport->width / 2);
    app->position.cursor = time;
}

static void go_to_lane_of(App *app, EventId event)
{
    app->position.lane = lane_of(LANE_ROW, event_row(app->trace, event));
    lanes_reveal(&timeline_of(app)->lanes, event);
    navigation_rebuild_lanes(app);
}

void navigation_go_to_event(App *app, EventId event, bool fits)
{
    Range time = event_range(app->trace, event);
    int64_t context = MAX(MIN(range_length(time), TIME_LIMIT / 8) * CONTEXT_FACTOR, LEAST_CONTEXT);
    if (fits)
        navigation_fit(app, (Range){time.start - context, time.end + context});
    Range visible = range_intersection(time, viewport_range(app->position.viewport));
    Viewport viewport = app->position.viewport;
    int64_t half_the_view = viewport.cell * viewport.width / 2;
    if (range_is_empty(visible))
        navigation_center_on(app, time.start + MIN(range_length(time), half_the_view) / 2);
    else
        app->position.cursor = range_middle(visible);
    go_to_lane_of(app, event);
    app->position.event = event;
}

/* The cursor stays in its column. An event under it stays under it, to be zoomed in on. */
void navigation_zoom(App *app, int direction)
{
    Viewport *viewport = &app->position.viewport;
    int column = navigation_cursor_column(app);
    EventId event = navigation_event(app);
    if (event != NO_EVENT && direction > 0)
        app->position.cursor =
            CLAMP(app->position.cursor, app->trace->events.start[event],
                  MAX(event_end(app->trace, event) - 1, app->trace->events.start[event]));
    int64_t widest = viewport_fit(navigation_whole_range(app), viewport->width).cell;
    viewport->cell =
        direction > 0 ? MAX(viewport->cell / 2, 1) : MIN(viewport->cell, widest / 2 + 1) * 2;
    viewport->start = app->position.cursor - viewport->cell * column - viewport->cell / 2;
    app->is_table_pinned = false;
}

void navigation_pan(App *app, int direction)
{
    Viewport *viewport = &app->position.viewport;
    int64_t before = viewport->start;
    int64_t cursor = app->position.cursor;
    viewport->start += direction * viewport->cell * MAX(viewport->width / PAN_PARTS, 1);
    app->position.event = NO_EVENT;
    navigation_settle(app);
    app->position.cursor = cursor + (viewport->start - before);
    app->is_table_pinned = false;
}

void navigation_move_cursor(App *app, int cells)
{
    Viewport *viewport = &app->position.viewport;
    int column = navigation_cursor_column(app) + cells;
    app->position.cursor = viewport_time(*viewport, column) + viewport->cell / 2;
    app->position.event = NO_EVENT;
    if (column >= 0 && column < viewport->width)
        return;
    viewport->start +=
        COMPARE(cells, 0) * viewport->cell * MAX(viewport->width / PAN_PARTS, abs(cells));
    app->is_table_pinned = false;
}

void navigation_move_lane(App *app, int64_t by)
{
    TimelinePane *pane = timeline_of(app);
    if (!pane->lanes.list.count)
        return;
    scroll_move(&pane->scroll, by, pane->lanes.list.count);
    app->position.lane = pane->lanes.list.items[pane->scroll.current];
    app->position.event = NO_EVENT;
}

void navigation_go_to_target(App *app, Target target)
{
    position_remember(app);
    app->way_back = (WayBack){true, app->is_zoomed, app->position.viewport, app->position.cursor,
                              app->position.lane};
    app->is_table_pinned = true;
    app->is_zoomed = false;
    app_focus(app, PANE_TIMELINE);
    if (target.type == TARGET_EVENT) {
        navigation_go_to_event(app, target.event, true);
        return;
    }
    app->position.cursor = range_middle(target.time);
    app->position.event = NO_EVENT;
    navigation_fit(app, target.time);
    if (target.event != NO_EVENT)
        go_to_lane_of(app, target.event);
}

void navigation_mark(App *app)
{
    Viewport viewport = app->position.viewport;
    if (!app->is_marking) {
        position_remember(app);
        app->position.mark = NO_TIME;
        app->anchor = app->position.cursor;
        app->is_marking = true;
        app_focus(app, PANE_TIMELINE);
        return;
    }
    /* An end that is on a chosen event takes all of it; a range of one cell takes the cell. */
    Range mark = app_mark(app);
    if (app->position.event != NO_EVENT &&
        app->trace->events.duration[app->position.event] < range_length(mark) * 2)
        mark = range_union(mark, event_range(app->trace, app->position.event));
    if (!range_length(mark))
        mark = (Range){viewport_time(viewport, navigation_cursor_column(app)),
                       viewport_time(viewport, navigation_cursor_column(app) + 1)};
    app_set_mark(app, mark);
}
