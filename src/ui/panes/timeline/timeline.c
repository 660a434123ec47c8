/* The timeline pane: its first view, its status line, and what Enter, Space and the mouse do. */
#include "timeline.h"
#include "../panes.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/trace/counter.h"

/* Lanes are folded at first to fit this share of the screen, less the lines that are always there.
 */
enum { LANES_PERCENT = 64, FIXED_LINES = 7, MOST_WANTED_LINES = 10000 };

static int width_for_cells(const App *app)
{
    return MAX(app->canvas.width - timeline_gutter(app->trace, app->canvas.width), 1);
}

static Range first_range(const App *app)
{
    if (!range_is_empty(app->position.mark))
        return app->position.mark;
    if (!range_is_all(app->run.subset->step_extent))
        return app->run.subset->step_extent;
    Range typical = app->typical_steps;
    if (range_length(typical) && !trace_is_window(app->trace))
        return typical;
    const Steps *steps = catalog_steps(app->catalog);
    if (steps->are_timed && steps->list.count <= STEPS_AT_FIRST && !trace_is_window(app->trace))
        return range_union(steps->list.items[0].period, ARRAY_LAST(steps->list).period);
    if (app->loading)
        return range_intersection(trace_main_extent(app->trace), app->trace->window);
    /* Captures can be minutes apart, and together would be slivers at the edges of the screen. */
    Range first = trace_main_extent(app->trace);
    FOR_EACH (const Gpu, gpu, app->trace->gpus)
        if (app->trace->has_captures && gpu->pauses.count &&
            gpu->pauses.items[0].start > first.start)
            first.end = MIN(first.end, gpu->pauses.items[0].start);
    return first;
}

static void set_up(App *app)
{
    Viewport viewport = viewport_fit(first_range(app), width_for_cells(app));
    app->position.viewport = viewport;
    app->position.cursor = viewport_time(viewport, viewport.width / 2);
    lanes_init(&timeline_of(app)->lanes, app->run.subset,
               (app->canvas.height - FIXED_LINES) * LANES_PERCENT / 100);
    navigation_settle(app);
    navigation_rebuild_lanes(app);
    app_focus(app, PANE_TIMELINE);
}

static void tear_down(App *app)
{
    TimelinePane *pane = timeline_of(app);
    lanes_free(&pane->lanes);
    ARRAY_FREE(pane->whole_shares);
    ARRAY_FREE(pane->trail);
    buffer_free(&pane->search);
    memory_free(pane->path);
    subset_free(pane->matches);
}

static void notice(App *app, Notice what)
{
    TimelinePane *pane = timeline_of(app);
    Viewport *viewport = &app->position.viewport;
    if (what == NOTICE_FRAME && viewport->width != width_for_cells(app))
        *viewport = viewport_fit(viewport_range(*viewport), width_for_cells(app));
    if (what == NOTICE_FRAME || what == NOTICE_KEY)
        navigation_settle(app);
    if (what == NOTICE_RECORDING)
        lanes_use(&pane->lanes, app->catalog);
    if (what == NOTICE_SUBSET) {
        path_refresh(app);
        subset_free(pane->matches);
        pane->matches = NULL;
        pane->whole_shares.count = pane->most_lanes = 0;
    }
    if (what == NOTICE_UNDO && app->position.event != NO_EVENT)
        lanes_reveal(&pane->lanes, app->position.event);
    bool has_moved =
        viewport->start != pane->listed_for.start || viewport->cell != pane->listed_for.cell;
    if (what == NOTICE_SUBSET || what == NOTICE_UNDO || what == NOTICE_LAYERS ||
        (has_moved && what != NOTICE_RECORDING))
        navigation_rebuild_lanes(app);
}

static int height(const App *app, int available)
{
    (void)available;
    return (int)MIN(timeline_of(app)->most_lanes, MOST_WANTED_LINES);
}

static void describe_event(const App *app, EventId event, Buffer *name, Buffer *rest)
{
    const Trace *trace = app->trace;
    catalog_add_label(name, app->catalog, event);
    buffer_printf(
        rest, "%s at %s · ", format_duration(trace->events.duration[event]).text,
        format_instant(trace->events.start[event], MIN(app->position.viewport.cell, MICROSECOND))
            .text);
    trace_add_place(rest, trace, event_track(trace, event));
}

static void describe_counter(const App *app, const Counter *counter, Buffer *rest)
{
    double value = 0;
    Range shown = range_intersection(viewport_range(app->position.viewport), app->trace->extent);
    if (counter_mean(counter, shown, &value))
        buffer_printf(rest, "mean in view %s · ", counter_format(app->trace, counter, value).text);
    buffer_printf(rest, "a full cell is %s · ",
                  counter_format(app->trace, counter, counter->peak).text);
    if (counter_peak(counter, navigation_cursor_cell(app), &value))
        buffer_printf(rest, "%s ", counter_format(app->trace, counter, value).text);
}

static bool is_heading(Lane lane)
{
    return lane.type == LANE_PROCESS || lane.type == LANE_COUNTERS || lane.type == LANE_MORE;
}

static void describe_cursor(const App *app, Buffer *name, Buffer *rest)
{
    TimelinePane *pane = timeline_of(app);
    Viewport viewport = app->position.viewport;
    Lane lane = app->position.lane;

    if (navigation_event(app) != NO_EVENT) {
        describe_event(app, navigation_event(app), name, rest);
        return;
    }
    if (lane.type == LANE_COUNTER && pane->lanes.list.count) {
        lane_add_label(name, &pane->lanes, lane);
        describe_counter(app, &app->trace->counters.items[lane.index], rest);
    }
    if (lane.type == LANE_GPU && pane->lanes.list.count) {
        bool is_recorded =
            gpu_recorded_time(&app->trace->gpus.items[lane.index], navigation_cursor_cell(app)) > 0;
        buffer_add(name, is_recorded ? "idle" : "not recorded");
    }
    buffer_printf(rest, "at %s", format_instant(app->position.cursor, viewport.cell).text);
    if ((is_heading(lane) || lane.hidden) && lane_is_folded(&pane->lanes, lane))
        buffer_add(rest, " · Space unfolds this");
}

static const char *name_under_cursor(const App *app)
{
    EventId event = navigation_event(app);
    return event == NO_EVENT ? NULL : event_name(app->trace, event);
}

static void fold(App *app)
{
    if (!timeline_of(app)->lanes.list.count)
        return;
    app->position.lane = lanes_toggle(&timeline_of(app)->lanes, app->position.lane);
    timeline_of(app)->most_lanes = 0;
    app->position.event = NO_EVENT;
    navigation_rebuild_lanes(app);
    if (app->position.lane.type == LANE_COUNTERS && !app->prediction &&
        trace_has_unloaded_counters(app->trace))
        worker_want(&app->worker, &counters_job);
}

static void show_details(App *app)
{
    app->position.event = navigation_event(app);
    app_open(app, PANE_DETAILS);
}

static void enter(App *app)
{
    if (navigation_event(app) != NO_EVENT)
        show_details(app);
    else if (is_heading(app->position.lane))
        fold(app);
    else
        app_say(app, "There is no event under the cursor; , and . go to one.");
}

static int column_at(const App *app, int x)
{
    return x - timeline_gutter(app->trace, app->canvas.width);
}

static void move_cursor_to(App *app, int x)
{
    int column = CLAMP(column_at(app, x), 0, app->position.viewport.width - 1);
    navigation_move_cursor(app, column - navigation_cursor_column(app));
}

static void click(App *app, Keystroke stroke)
{
    TimelinePane *pane = timeline_of(app);
    size_t lane = pane->scroll.top + (size_t)(stroke.y - app->layout.lanes.y);
    bool is_on_lane = box_has_line(app->layout.lanes, stroke.y) && lane < pane->lanes.list.count;
    app_focus(app, PANE_TIMELINE);
    app->is_marking = false;
    if (is_on_lane)
        navigation_move_lane(app, (int64_t)lane - (int64_t)pane->scroll.current);
    if (column_at(app, stroke.x) < 0) {
        if (is_on_lane && (app->position.lane.type == LANE_GPU || is_heading(app->position.lane)))
            fold(app);
    } else if (stroke.y == app->layout.axis.y && app->layout.axis.height) {
        Viewport whole = viewport_fit(navigation_whole_range(app), app->position.viewport.width);
        position_remember(app);
        app->position.event = NO_EVENT;
        navigation_center_on(app, viewport_time(whole, MIN(column_at(app, stroke.x), whole.width)) +
                                      whole.cell / 2);
    } else {
        move_cursor_to(app, stroke.x);
        pane->press = stroke;
    }
    if (app->overlay == PANE_DETAILS && navigation_event(app) != NO_EVENT)
        show_details(app);
    else
        app_close(app);
}

/* Over the cells the wheel zooms, and over the labels it scrolls. */
static void turn_wheel(App *app, Keystroke stroke)
{
    int lines = keystroke_wheel_lines(stroke);
    if (column_at(app, stroke.x) < 0) {
        navigation_move_lane(app, lines);
        return;
    }
    move_cursor_to(app, stroke.x);
    navigation_zoom(app, lines < 0 ? 1 : -1);
}

static void mouse(App *app, Keystroke stroke)
{
    TimelinePane *pane = timeline_of(app);
    bool is_dragging = pane->press.key == INPUT_PRESS && !app->overlay;
    if (keystroke_wheel_lines(stroke))
        turn_wheel(app, stroke);
    if (stroke.key == INPUT_DRAG && is_dragging && (stroke.x != pane->press.x || app->is_marking)) {
        if (!app->is_marking)
            navigation_mark(app);
        move_cursor_to(app, stroke.x);
    }
    if (stroke.key == INPUT_RELEASE && is_dragging && app->is_marking)
        navigation_mark(app);
    if (stroke.key == INPUT_RELEASE || stroke.key == INPUT_PRESS)
        pane->press.key = INPUT_NONE;
    bool is_inside =
        box_has_line(app->layout.axis, stroke.y) || box_has_line(app->layout.lanes, stroke.y);
    if (stroke.key == INPUT_PRESS && is_inside)
        click(app, stroke);
}

static const Hint *hints(const App *app)
{
    static const Hint marking[] = {{"mark", "end the range"},
                                   {"left right", "move"},
                                   {"previous-event next-event", "event"},
                                   {"zoom-in zoom-out", "zoom"},
                                   {"pan-left pan-right", "pan"},
                                   {"escape", "cancel"},
                                   {0}};
    static const Hint marked[] = {{"slice", "slice"},
                                  {"fit", "fit"},
                                  {"zoom-in zoom-out", "zoom"},
                                  {"pan-left pan-right", "pan"},
                                  {"switch-pane", "table"},
                                  {"previous-step next-step", "step"},
                                  {"enter", "details"},
                                  {"escape", "unmark"},
                                  {0}};
    static const Hint on_event[] = {{"enter", "details"},
                                    {"launcher launched", "launch"},
                                    {"previous-event next-event", "event"},
                                    {"zoom-in zoom-out", "zoom"},
                                    {"mark", "mark"},
                                    {"switch-pane", "table"},
                                    {"undo", "undo"},
                                    {"fit", "fit"},
                                    {"pan-left pan-right", "pan"},
                                    {"filter-name", "only this"},
                                    {"search", "search"},
                                    {"filter", "filter"},
                                    {"slice", "slice"},
                                    {"quit", "quit"},
                                    {0}};
    static const Hint usual[] = {{"zoom-in zoom-out", "zoom"},
                                 {"pan-left pan-right", "pan"},
                                 {"list-views", "views"},
                                 {"flame", "flame"},
                                 {"next-step", "step"},
                                 {"slice", "slice"},
                                 {"switch-pane", "table"},
                                 {"save", "share"},
                                 {"enter", "details"},
                                 {"sql", "SQL"},
                                 {"what-if", "what if"},
                                 {"filter", "filter"},
                                 {"mark", "mark"},
                                 {"next-gap", "gap"},
                                 {"search", "search"},
                                 {"fold", "fold"},
                                 {"compare", "compare"},
                                 {"quit", "quit"},
                                 {0}};
    if (app->is_marking)
        return marking;
    if (!range_is_empty(app->position.mark) || !range_is_empty(app->position.steps))
        return marked;
    return app->position.event != NO_EVENT ? on_event : usual;
}

const Pane timeline_pane = {
    .context = IN_TIMELINE,
    .state_size = sizeof(TimelinePane),
    .set_up = set_up,
    .tear_down = tear_down,
    .notice = notice,
    .height = height,
    .draw = timeline_pane_draw,
    .hints = hints,
    .describe = describe_cursor,
    .name = name_under_cursor,
    .move = navigation_move_lane,
    .enter = enter,
    .fold = fold,
    .mouse = mouse,
};
