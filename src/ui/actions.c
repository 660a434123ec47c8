/* The keys that go to whichever pane is active, or that concern several panes. */

#include "panes/panes.h"
#include "panes/table/table.h"
#include "panes/timeline/timeline.h"

/* For actions that take no argument from the keymap. */
#define ACTION(name) void name(App *app, __attribute__((unused)) int unused)

static int page_lines(const App *app)
{
    enum { OVERLAP = 2 };
    Box box = app->focus == PANE_TIMELINE ? app->layout.lanes : app->layout.table;
    return MAX((app->overlay ? app->layout.overlay : box).height - OVERLAP, 1);
}

void action_move(App *app, int by)
{
    app_active_pane(app)->move(app, abs(by) == ONE_PAGE ? COMPARE(by, 0) * page_lines(app) : by);
}

void action_move_sideways(App *app, int by)
{
    const Pane *pane = app_active_pane(app);
    (pane->move_sideways ? pane->move_sideways : navigation_move_cursor)(app, by);
}

void action_zoom(App *app, int direction)
{
    const Pane *pane = app_active_pane(app);
    (pane->zoom ? pane->zoom : navigation_zoom)(app, direction);
}

ACTION(action_regroup)
{
    const Pane *pane = app_active_pane(app);
    (pane->regroup ? pane->regroup : table_group_by_next)(app);
}

ACTION(action_reverse)
{
    if (app_active_pane(app)->reverse)
        app_active_pane(app)->reverse(app);
    else
        table_sort_by_next(app, 0);
}

ACTION(action_enter)
{
    app_active_pane(app)->enter(app);
}

ACTION(action_fold)
{
    app_active_pane(app)->fold(app);
}

void action_open(App *app, int pane)
{
    app_open(app, (PaneId)pane);
}

ACTION(action_fit)
{
    EventId event = navigation_event(app);
    Range range = range_is_empty(app_mark(app)) ? app->run.subset->step_extent : app_mark(app);
    if (event != NO_EVENT && (range_is_all(range) || app->overlay))
        range = event_range(app->trace, event);
    if (range_is_all(range))
        app_say(app, "There is no event under the cursor, and no marked range.");
    else
        navigation_fit(app, range);
    app->is_table_pinned = false;
}

/* First the GPU work, as at the start; from there, everything. */
ACTION(action_show_all)
{
    Viewport *viewport = &app->position.viewport;
    Range work = range_intersection(app->trace->work_extent, app->trace->window);
    Viewport before = *viewport;
    *viewport =
        viewport_fit(range_is_empty(work) ? navigation_whole_range(app) : work, viewport->width);
    navigation_settle(app);
    if (viewport->start == before.start && viewport->cell == before.cell)
        *viewport = viewport_fit(navigation_whole_range(app), viewport->width);
    app->is_table_pinned = false;
}

ACTION(action_mark)
{
    navigation_mark(app);
}

/* The step of a row of the step table, under a cursor on no chosen event, or of a step's range. */
static uint32_t step_to_select(const App *app, EventId event)
{
    const Steps *steps = catalog_steps(app->catalog);
    bool is_in_steps =
        app->focus == PANE_TABLE && table_view(app) == views_find(app->views, TEXT("step"));
    Value start = table_current_value(app, "start_ns");
    if (is_in_steps && start.is_present)
        return steps_at(steps, start.integer);
    bool means_the_time = app->position.lane.type != LANE_ROW || jump_is_on_step(app);
    if (event == NO_EVENT || (app->position.event == NO_EVENT && means_the_time))
        return steps_in_period(steps, app->position.cursor);
    return steps_of_range(steps, app->trace, event);
}

ACTION(action_mark_event)
{
    EventId event = navigation_event(app);
    uint32_t step = step_to_select(app, event);
    if (step != NO_STEP) {
        const Step *chosen = &catalog_steps(app->catalog)->list.items[step];
        app_set_mark(app, NO_TIME);
        position_set_filter(app, app->position.filter, (Range){chosen->number, chosen->number});
        if (app->focus == PANE_TABLE)
            navigation_fit(app, range_union(chosen->time, chosen->period));
        app_focus(app, PANE_TIMELINE);
    } else if (event != NO_EVENT) {
        app_set_mark(app, event_range(app->trace, event));
    } else {
        app_say(app, "There is no event or step under the cursor.");
    }
}

ACTION(action_filter_name)
{
    const TableRow *row = table_current_row(app);
    const char *name = app->focus == PANE_TABLE && row && row->target.type == TARGET_INSTANCES &&
                               row->kind != KIND_COUNT
                           ? event_name(app->trace, row->target.event)
                           : app_name(app);
    if (!name) {
        app_say(app, "There is no name under the cursor.");
        return;
    }
    AUTO(buffer_free) Buffer filter = {0};
    filter_add_literal(&filter, name);
    position_set_filter(app, filter.bytes, app->position.steps);
}

static void accept_what_if(App *app, const char *text)
{
    Demand ignored = {0};
    Error error;
    if (!change_check(text, &ignored, &error)) {
        app_warn(app, "%s%s", error.column ? format_text("Column %d: ", error.column).text : "",
                 error.message);
        return;
    }
    position_remember(app);
    position_add_what_if(app, text);
}

/* "" unless the cursor is on a finding that has one. */
static const char *what_if_of_row(const App *app)
{
    Value own = app->focus == PANE_TABLE ? table_current_value(app, "what_if") : NO_VALUE;
    return own.is_present && table_view(app) != &sql_view ? own.text : "";
}

ACTION(action_ask_what_if)
{
    static const Prompt prompt = {"What if (50% family:gemm, on h100, batch 64)", accept_what_if,
                                  complete_change};
    const char *refusal = prediction_refusal(&app->run.recording.catalog);
    if (refusal)
        app_warn(app, "No prediction can be made: %s.", refusal);
    else
        prompt_open(app, &prompt, what_if_of_row(app));
}

/* That of the finding under the cursor, or else of the best. */
ACTION(action_apply_fix)
{
    const TableRow *row = app->focus == PANE_TABLE ? table_current_row(app) : NULL;
    bool is_on_finding =
        row && row->subject.topic == TOPIC_PROBLEM && table_of(app)->shown.table.first_notable;
    const char *what_if = is_on_finding ? what_if_of_row(app) : advice_what_if(app);
    if (*what_if)
        accept_what_if(app, what_if);
    else
        app_say(app, "There is no fix here that can be replayed; W takes one of your own.");
}

ACTION(action_maximize)
{
    app->is_zoomed = !app->is_zoomed;
}

ACTION(action_switch_pane)
{
    if (app->trace->digested && !app->overlay) {
        app_open(app, PANE_HEAT);
        return;
    }
    app_close(app);
    app_focus(app, app->focus == PANE_TIMELINE ? PANE_TABLE : PANE_TIMELINE);
}

ACTION(action_copy)
{
    const char *name = app_name(app);
    app_say(app, "%s", name ? clipboard_copy(name) : "There is no name under the cursor.");
}

ACTION(action_copy_command)
{
    AUTO(buffer_free) Buffer command = {0};
    app_add_command_line(&command, app);
    clipboard_copy(command.bytes);
    app_say(app, "Copied: %s", command.bytes);
}

ACTION(action_undo)
{
    if (!position_undo(app))
        app_say(app, "There is nothing to undo.");
}

static bool cancel_job(App *app)
{
    JobId job = worker_slow_job(&app->worker);
    if (job == JOB_COUNT || !worker_is_busy_with(&app->worker, job) || job == JOB_ESTIMATE)
        return false;
    if (job == JOB_SUBSET && strcmp(app->position.what_ifs, buffer_text(&app->predicted)) != 0)
        position_set_what_ifs(app, buffer_text(&app->predicted));
    else if (job == JOB_SUBSET)
        position_set_filter(app, "", NO_TIME);
    else
        worker_cancel(&app->worker, job);
    if (job == JOB_TABLE)
        table_abandon(app);
    app_say(app, "Cancelled.");
    return true;
}

static bool clear_choice(App *app)
{
    bool is_marked = !range_is_empty(app_mark(app)) || !range_is_empty(app->position.steps);
    bool is_narrowed = is_marked || *app->position.filter;
    if (!is_narrowed && !*app->position.what_ifs)
        return false;
    position_remember(app);
    if (!is_narrowed)
        position_set_what_ifs(app, "");
    app_set_mark(app, NO_TIME);
    position_set_filter(app, is_marked ? app->position.filter : "", NO_TIME);
    return true;
}

static void take_way_back(App *app)
{
    app->position.viewport = app->way_back.viewport;
    app->position.cursor = app->way_back.cursor;
    app->position.lane = app->way_back.lane;
    app->position.event = NO_EVENT;
    app->is_zoomed = app->way_back.was_zoomed;
    app_focus(app, PANE_TABLE);
}

void action_menu(App *app, int lists_places)
{
    app->lists_places = lists_places;
    if (lists_places && !app->places.count)
        app_say(app, "No place has a name yet; \" gives this one its own.");
    else
        app_open(app, PANE_MENU);
}

/* One that the browser was started with is not something to go back from. */
static bool can_leave_comparison(const App *app)
{
    return app->is_comparing && !app->options->against;
}

bool action_has_way_back(const App *app)
{
    return app->overlay || app->way_back.is_known || app->is_zoomed || can_leave_comparison(app) ||
           (app->focus == PANE_TABLE && table_can_leave(app));
}

void action_back(App *app, int may_quit)
{
    const Pane *overlay = app->panes[app->overlay];
    if (overlay && may_quit && overlay->go_back && overlay->go_back(app))
        return;
    if (overlay)
        app_close(app);
    else if (!may_quit && cancel_job(app))
        return;
    else if (may_quit && app->way_back.is_known)
        take_way_back(app);
    else if (app->focus == PANE_TABLE && table_can_leave(app))
        table_leave(app);
    else if (app->is_zoomed)
        app->is_zoomed = false;
    else if (may_quit && can_leave_comparison(app))
        compare_toggle(app, 0);
    else if (may_quit)
        app->wants_to_quit = true;
    else if (!clear_choice(app) && !table_go_back(app))
        app_focus(app, PANE_TIMELINE);
}

ACTION(action_repaint)
{
    (void)app;
    terminal_repaint();
}
