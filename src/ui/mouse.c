/* The mouse: click to choose, wheel to zoom or scroll, drag to mark. */
#include "actions.h"

enum { WHEEL_LINES = 3 };

static bool is_inside(Box box, Keystroke stroke)
{
    return stroke.y >= box.y && stroke.y < box.y + box.height;
}

static int column_at(const App *app, int x)
{
    return x - timeline_gutter(app->trace, app->canvas.width);
}

static void move_cursor_to(App *app, int x)
{
    int column = CLAMP(column_at(app, x), 0, app->position.viewport.width - 1);
    app_move_cursor(app, column - app_cursor_column(app));
}

static void click_timeline(App *app, Keystroke stroke)
{
    size_t lane = app->lane_scroll.top + (size_t)(stroke.y - app->layout.lanes.y);
    bool is_on_lane = is_inside(app->layout.lanes, stroke) && lane < app->lanes.list.count;
    app->focus = &timeline_pane;
    app->is_marking = false;
    if (is_on_lane)
        app_move_lane(app, (int64_t)lane - (int64_t)app->lane_scroll.current);
    if (column_at(app, stroke.x) < 0) {
        if (is_on_lane && app->position.lane.type < LANE_ROW)
            action_fold(app, 0);
    } else if (stroke.y == app->layout.axis.y && app->layout.axis.height) {
        Viewport whole = viewport_fit(app_whole_range(app), app->position.viewport.width);
        app_remember(app);
        app->position.event = NO_EVENT;
        app_center_on(app, viewport_time(whole, MIN(column_at(app, stroke.x), whole.width)) +
                               whole.cell / 2);
    } else {
        move_cursor_to(app, stroke.x);
        app->press = stroke;
    }
    if (app->overlay == &details_pane && app_event(app) != NO_EVENT)
        details_open(app);
    else
        app_close(app);
}

/* A click on the row that is already chosen opens it. */
static void click_table(App *app, Keystroke stroke)
{
    Scroll *scroll = &app->sheet.scroll;
    size_t row = scroll->top + (size_t)(stroke.y - app->table_rows.y);
    bool is_chosen = app->focus == &table_pane && row == scroll->current;
    app_close(app);
    app->focus = &table_pane;
    for (int i = 0; i < (int)COUNT_OF(app->tabs) && stroke.y == app->layout.table.y; i++)
        if (stroke.x >= app->tabs[i].start && stroke.x < app->tabs[i].end)
            action_choose_view(app, i);
    if (!is_inside(app->table_rows, stroke))
        return;
    scroll->current = row;
    if (is_chosen)
        sheet_enter(app);
}

static void turn_wheel(App *app, Keystroke stroke, int direction)
{
    if (is_inside(app->layout.overlay, stroke)) {
        action_move(app, direction * WHEEL_LINES);
    } else if (is_inside(app->layout.table, stroke)) {
        scroll_move(&app->sheet.scroll, (int64_t)direction * WHEEL_LINES,
                    app->sheet.table.order.count);
    } else if (!trace_is_untimed(app->trace) && !app->overlay) {
        if (column_at(app, stroke.x) >= 0)
            move_cursor_to(app, stroke.x);
        if (column_at(app, stroke.x) >= 0)
            app_zoom(app, -direction);
        else
            app_move_lane(app, (int64_t)direction * WHEEL_LINES);
    }
}

void mouse_handle(App *app, Keystroke stroke)
{
    if (!app_active_pane(app)->context)
        return;
    bool is_dragging = app->press.key == INPUT_PRESS && !app->overlay;
    if (stroke.key == INPUT_WHEEL_UP || stroke.key == INPUT_WHEEL_DOWN)
        turn_wheel(app, stroke, stroke.key == INPUT_WHEEL_UP ? -1 : 1);
    if (stroke.key == INPUT_DRAG && is_dragging && (stroke.x != app->press.x || app->is_marking)) {
        if (!app->is_marking)
            action_mark(app, 0);
        move_cursor_to(app, stroke.x);
    }
    if (stroke.key == INPUT_RELEASE && is_dragging && app->is_marking)
        action_mark(app, 0);
    if (stroke.key == INPUT_RELEASE || stroke.key == INPUT_PRESS)
        app->press.key = INPUT_NONE;
    if (stroke.key != INPUT_PRESS)
        return;
    if (is_inside(app->layout.axis, stroke) || is_inside(app->layout.lanes, stroke))
        click_timeline(app, stroke);
    else if (is_inside(app->layout.table, stroke))
        click_table(app, stroke);
}
