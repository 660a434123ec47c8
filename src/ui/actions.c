#include "actions.h"

/* For actions that take no argument from the keymap. */
#define ACTION(name) void name(App *app, __attribute__((unused)) int unused)

void action_move(App *app, int by)
{
    const Pane *pane = app_active_pane(app);
    Box box = pane == &timeline_pane ? app->layout.lanes : app->layout.table;
    int page = MAX((app->overlay ? app->layout.overlay : box).height - 2, 1);
    int64_t lines = abs(by) == ONE_PAGE ? COMPARE(by, 0) * page : by;
    if (pane == &timeline_pane)
        app_move_lane(app, lines);
    else if (pane == &table_pane)
        scroll_move(&app->sheet.scroll, lines, app->sheet.table.order.count);
    else if (pane == &views_pane)
        scroll_move(&app->view_scroll, lines, app_view_count(app));
    else
        text_scroll(app, lines);
}

ACTION(action_fit)
{
    EventId event = app_event(app);
    Range range = range_is_empty(app_mark(app)) ? app->subset->step_extent : app_mark(app);
    if (event != NO_EVENT && (range_is_all(range) || app->overlay))
        range = event_range(app->trace, event);
    if (range_is_all(range))
        app_say(app, "There is no event under the cursor, and no marked range.");
    else
        app_fit(app, range);
    app->is_table_pinned = false;
}

/* First the GPU work, as at the start; from there, everything. */
ACTION(action_show_all)
{
    Viewport *viewport = &app->position.viewport;
    Range work = range_intersection(app->trace->work_extent, app->trace->window);
    Viewport before = *viewport;
    *viewport = viewport_fit(range_is_empty(work) ? app_whole_range(app) : work, viewport->width);
    app_settle_view(app);
    if (viewport->start == before.start && viewport->cell == before.cell)
        *viewport = viewport_fit(app_whole_range(app), viewport->width);
    app->is_table_pinned = false;
}

static void set_mark(App *app, Range mark)
{
    app->position.mark = mark;
    app->is_marking = app->is_table_pinned = false;
    if (app->sheet.view == &instances_view)
        sheet_go_back(app);
}

ACTION(action_mark)
{
    Viewport viewport = app->position.viewport;
    if (!app->is_marking) {
        app_remember(app);
        app->position.mark = NO_TIME;
        app->anchor = app->position.cursor;
        app->is_marking = true;
        app->focus = &timeline_pane;
        return;
    }
    /* An end that is on a chosen event takes all of it; a range of one cell takes the cell. */
    Range mark = app_mark(app);
    if (app->position.event != NO_EVENT &&
        app->trace->events.duration[app->position.event] < range_length(mark) * 2)
        mark = range_union(mark, event_range(app->trace, app->position.event));
    if (!range_length(mark))
        mark = (Range){viewport_time(viewport, app_cursor_column(app)),
                       viewport_time(viewport, app_cursor_column(app) + 1)};
    set_mark(app, mark);
}

/* The step of a row of the step table, of a step's own range, or under a cursor on no chosen event.
 */
static uint32_t step_to_select(const App *app, EventId event)
{
    const Steps *steps = &app->catalog->steps;
    const TableRow *row = sheet_current_row(app);
    if (app->focus == &table_pane && app->sheet.view == &step_view && row)
        return steps_at(
            steps,
            table_cells(&app->sheet.table, (size_t)(row - app->sheet.table.rows.items))[1].integer);
    if (event == NO_EVENT ||
        (app->position.event == NO_EVENT &&
         (app->position.lane.type != LANE_ROW || app->last_step == app->position.cursor)))
        return steps_at(steps, app->position.cursor);
    const Track *track = event_track(app->trace, event);
    for (size_t i = steps->first_span[track->process];
         i < steps->first_span[track->process + 1] && !track_is_on_gpu(track); i++)
        if (steps->spans.items[i].time.start == app->trace->events.start[event] &&
            steps->spans.items[i].time.end <= event_end(app->trace, event))
            return steps->spans.items[i].step;
    return NO_STEP;
}

ACTION(action_mark_event)
{
    EventId event = app_event(app);
    uint32_t step = step_to_select(app, event);
    if (step != NO_STEP) {
        const Step *chosen = &app->catalog->steps.list.items[step];
        set_mark(app, NO_TIME);
        app_set_filter(app, app->position.filter, (Range){chosen->number, chosen->number});
        if (app->focus == &table_pane)
            app_fit(app, chosen->time);
        app->focus = &timeline_pane;
    } else if (event != NO_EVENT) {
        set_mark(app, event_range(app->trace, event));
    } else {
        app_say(app, "There is no event or step under the cursor.");
    }
}

ACTION(action_filter_name)
{
    const TableRow *row = sheet_current_row(app);
    const char *name = app->focus == &table_pane && row && row->target.type == TARGET_INSTANCES &&
                               row->kind != KIND_COUNT
                           ? event_name(app->trace, row->target.event)
                           : app_name(app);
    if (!name) {
        app_say(app, "There is no name under the cursor.");
        return;
    }
    Buffer filter = {0};
    filter_add_literal(&filter, name);
    app_set_filter(app, filter.bytes, app->position.steps);
    buffer_free(&filter);
}

ACTION(action_fold)
{
    if (app->focus == &table_pane) {
        sheet_toggle_row(app);
    } else if (app->lanes.list.count) {
        app->position.lane = lanes_toggle(&app->lanes, app->position.lane);
        app->position.event = NO_EVENT;
        app_rebuild_lanes(app);
        if (app->position.lane.type == LANE_COUNTERS && trace_has_unloaded_counters(app->trace))
            worker_want(app, JOB_COUNTERS);
    }
}

ACTION(action_maximize)
{
    app->is_zoomed = !app->is_zoomed;
}

ACTION(action_switch_pane)
{
    app_close(app);
    app->focus =
        app->focus == &timeline_pane || trace_is_untimed(app->trace) ? &table_pane : &timeline_pane;
}

void action_choose_view(App *app, int index)
{
    const View *view = view_at((size_t)index, trace_is_untimed(app->trace));
    if (!view)
        return;
    if (view != app->sheet.view || app->sheet.compares || !app->sheet.is_built)
        sheet_choose(app, view);
    app_close(app);
    app->focus = &table_pane;
}

ACTION(action_list_views)
{
    for (size_t i = 0; i < app_view_count(app); i++)
        if (view_at(i, trace_is_untimed(app->trace)) == app->sheet.view)
            app->view_scroll.current = i;
    app_open(app, &views_pane);
}

ACTION(action_enter)
{
    if (app->overlay == &views_pane)
        action_choose_view(app, (int)app->view_scroll.current);
    else if (app->overlay)
        app_close(app);
    else if (app->focus == &table_pane)
        sheet_enter(app);
    else if (app_event(app) != NO_EVENT)
        details_open(app);
    else if (app->position.lane.type == LANE_PROCESS || app->position.lane.type == LANE_COUNTERS)
        action_fold(app, 0);
    else
        app_say(app, "There is no event under the cursor; , and . go to one.");
}

ACTION(action_copy)
{
    const char *name = app_name(app);
    if (name)
        terminal_copy(name);
    app_say(app, name ? "Copied the name, if your terminal allows that (OSC 52)."
                      : "There is no name under the cursor.");
}

ACTION(action_undo)
{
    if (!app_undo(app))
        app_say(app, "There is nothing to undo.");
    if (app->overlay == &details_pane && app->position.event == NO_EVENT)
        app_close(app);
    if (app->overlay == &details_pane)
        details_refresh(app);
}

static bool cancel_job(App *app)
{
    JobId job = app->worker.running;
    if (!worker_is_slow(app) || !worker_is_busy_with(app, job) || job == JOB_ESTIMATE)
        return false;
    if (job == JOB_SUBSET)
        app_set_filter(app, "", NO_TIME);
    else
        worker_cancel(app, job);
    if (job == JOB_TABLE)
        sheet_abandon(app);
    app_say(app, "Cancelled.");
    return true;
}

static bool clear_choice(App *app)
{
    bool is_marked = !range_is_empty(app_mark(app)) || !range_is_empty(app->position.steps);
    if (!is_marked && !*app->position.filter)
        return false;
    app_remember(app);
    set_mark(app, NO_TIME);
    app_set_filter(app, is_marked ? app->position.filter : "", NO_TIME);
    return true;
}

void action_back(App *app, int may_quit)
{
    if (app->overlay)
        app_close(app);
    else if (!may_quit && cancel_job(app))
        return;
    else if (app->focus == &table_pane && sheet_go_back(app))
        app->is_table_pinned = true;
    else if (app->is_zoomed)
        app->is_zoomed = false;
    else if (may_quit)
        app->wants_to_quit = true;
    else if (!clear_choice(app) && !sheet_go_back(app) && !trace_is_untimed(app->trace))
        app->focus = &timeline_pane;
}

ACTION(action_repaint)
{
    (void)app;
    terminal_repaint();
}
