/* Moving the view and the cursor. */
#include "app.h"

enum { FIT_MARGIN_PARTS = 12, PAN_PARTS = 5, CONTEXT_FACTOR = 2 };

int app_cursor_column(const App *app)
{
    int column = viewport_column(app->position.viewport, app->position.cursor);
    return CLAMP(column, 0, app->position.viewport.width - 1);
}

Range app_whole_range(const App *app)
{
    Range whole = range_intersection(app->trace->extent, app->trace->window);
    return range_is_empty(whole) ? (Range){0, MILLISECOND} : whole;
}

void app_settle_view(App *app)
{
    Viewport *viewport = &app->position.viewport;
    Viewport whole = viewport_fit(app_whole_range(app), viewport->width);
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
        app->overlay != &details_pane)
        app->position.event = NO_EVENT;
    app->position.cursor = CLAMP(app->position.cursor, shown.start, shown.end);
}

void app_fit(App *app, Range range)
{
    int64_t margin = MAX(range_length(range) / FIT_MARGIN_PARTS, 1);
    app->position.viewport = viewport_fit(
        (Range){saturating_add(range.start, -margin), saturating_add(range.end, margin)},
        app->position.viewport.width);
    if (!range_touches(range, (Range){app->position.cursor, app->position.cursor}))
        app->position.cursor = range.start + range_length(range) / 2;
}

void app_center_on(App *app, int64_t time)
{
    Viewport *viewport = &app->position.viewport;
    int column = viewport_column(*viewport, time);
    if (column < 0 || column >= viewport->width)
        viewport->start = time - viewport->cell * (viewport->width / 2);
    app->position.cursor = time;
}

void app_go_to_lane_of(App *app, EventId event)
{
    app->position.lane = (Lane){LANE_ROW, event_row(app->trace, event), true};
    lanes_reveal(&app->lanes, event);
    app_rebuild_lanes(app);
}

void app_go_to_event(App *app, EventId event, bool fits)
{
    Range time = event_range(app->trace, event);
    int64_t context = MAX(MIN(range_length(time), TIME_LIMIT / 8) * CONTEXT_FACTOR, 20);
    if (fits)
        app_fit(app, (Range){time.start - context, time.end + context});
    Range visible = range_intersection(time, viewport_range(app->position.viewport));
    if (range_is_empty(visible))
        app_center_on(app, time.start +
                               MIN(range_length(time),
                                   app->position.viewport.cell * app->position.viewport.width / 2) /
                                   2);
    else
        app->position.cursor = visible.start + range_length(visible) / 2;
    app_go_to_lane_of(app, event);
    app->position.event = event;
    if (app->overlay == &details_pane)
        details_refresh(app);
}

/* The cursor stays in its column. An event under it stays under it, to be zoomed in on. */
void app_zoom(App *app, int direction)
{
    Viewport *viewport = &app->position.viewport;
    int column = app_cursor_column(app);
    EventId event = app_event(app);
    if (event != NO_EVENT && direction > 0)
        app->position.cursor =
            CLAMP(app->position.cursor, app->trace->events.start[event],
                  MAX(event_end(app->trace, event) - 1, app->trace->events.start[event]));
    int64_t widest = viewport_fit(app_whole_range(app), viewport->width).cell;
    viewport->cell =
        direction > 0 ? MAX(viewport->cell / 2, 1) : MIN(viewport->cell, widest / 2 + 1) * 2;
    viewport->start = app->position.cursor - viewport->cell * column - viewport->cell / 2;
    app->is_table_pinned = false;
}

void app_pan(App *app, int direction)
{
    Viewport *viewport = &app->position.viewport;
    int64_t before = viewport->start;
    int64_t cursor = app->position.cursor;
    viewport->start += direction * viewport->cell * MAX(viewport->width / PAN_PARTS, 1);
    app->position.event = NO_EVENT;
    app_settle_view(app);
    app->position.cursor = cursor + (viewport->start - before);
    app->is_table_pinned = false;
}

void app_move_cursor(App *app, int cells)
{
    Viewport *viewport = &app->position.viewport;
    int column = app_cursor_column(app) + cells;
    app->position.cursor = viewport_time(*viewport, column) + viewport->cell / 2;
    app->position.event = NO_EVENT;
    if (column >= 0 && column < viewport->width)
        return;
    viewport->start +=
        COMPARE(cells, 0) * viewport->cell * MAX(viewport->width / PAN_PARTS, abs(cells));
    app->is_table_pinned = false;
}

void app_move_lane(App *app, int64_t by)
{
    if (!app->lanes.list.count)
        return;
    scroll_move(&app->lane_scroll, by, app->lanes.list.count);
    app->position.lane = app->lanes.list.items[app->lane_scroll.current];
    app->position.event = NO_EVENT;
}
