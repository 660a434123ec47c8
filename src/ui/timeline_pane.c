#include "app.h"

static void draw_whole(App *app, const Timeline *timeline, int y)
{
    Viewport whole = viewport_fit(app_whole_range(app), timeline->viewport.width);
    if (app->whole_shares.count != (size_t)whole.width) {
        ARRAY_RESERVE(app->whole_shares, (size_t)whole.width);
        app->whole_shares.count = (size_t)whole.width;
        timeline_measure_whole(app->subset, whole, app->whole_shares.items);
    }
    Range shown = viewport_range(timeline->viewport);
    canvas_text(&app->canvas, 1, y, timeline->gutter - 2,
                range_is_all(app->trace->window) ? "whole trace" : "whole window", FAINT);
    for (int column = 0; column < whole.width; column++) {
        bool is_lit = column >= viewport_column(whole, shown.start) &&
                      column <= viewport_column(whole, shown.end);
        double share = app->whole_shares.items[column];
        Style style =
            is_lit ? (Style){HUE_ACCENT, 0, app->canvas.has_colour ? 0 : STYLE_UNDERLINE} : FAINT;
        if (share >= 0 || is_lit)
            canvas_put(&app->canvas, timeline->gutter + column, y,
                       share >= 0 ? canvas_block(&app->canvas, share * 0.9, style) : L'·', style);
    }
}

static Box marked_columns(const App *app, const Timeline *timeline)
{
    Range mark = range_is_empty(app_mark(app)) && !range_is_all(app->subset->step_extent)
                     ? app->subset->step_extent
                     : app_mark(app);
    mark = range_intersection(mark, viewport_range(timeline->viewport));
    if (range_is_empty(mark))
        return (Box){0};
    int first = viewport_column(timeline->viewport, mark.start);
    return (Box){timeline->gutter + first, 0,
                 viewport_column(timeline->viewport, mark.end) - first + 1, 1};
}

static CanvasCell *cell_at(App *app, int x, int y)
{
    return &app->canvas.cells[y * app->canvas.width + MIN(x, app->canvas.width - 1)];
}

static void draw_axis(App *app, const Timeline *timeline, Box box)
{
    draw_whole(app, timeline, box.y);
    timeline_draw_ruler(timeline, box.y + 1);
    if (box.height > 2)
        timeline_draw_steps(timeline, box.y + 2);
    Box marked = marked_columns(app, timeline);
    marked.y = box.y + 1;
    canvas_restyle(&app->canvas, marked, (Style){HUE_MEMORY, 0, STYLE_FILLED});
    CanvasCell *cursor = cell_at(app, timeline->gutter + app_cursor_column(app), box.y + 1);
    if (cursor->character == ' ')
        cursor->character = L'▾';
    cursor->style = (Style){HUE_ACCENT, 0, STYLE_FILLED};
}

/* The GPU that the cursor's lane is on, or that its process drives. */
static uint32_t relevant_gpu(const App *app)
{
    const Trace *trace = app->trace;
    Lane lane = app->position.lane;
    if (lane.type != LANE_ROW)
        return NO_GPU;
    const Track *track = &trace->tracks.items[trace->rows.items[lane.index].track];
    for (uint32_t gpu = 0; gpu < trace->gpus.count && track->gpu == NO_GPU; gpu++)
        if (trace->tracks.items[trace->gpus.items[gpu].first_track].process == track->process &&
            bitset_has(app->subset->gpus, gpu))
            return gpu;
    return track->gpu;
}

/* That GPU's strip stays in sight when its own line has scrolled away. */
static void pin_gpu(App *app, const Timeline *timeline, Box *box)
{
    Lane strip = {LANE_GPU, relevant_gpu(app), true};
    if (strip.index == NO_GPU || box->height < 4 ||
        lanes_find(&app->lanes, strip) >= app->lane_scroll.top)
        return;
    timeline_draw_lane(timeline, strip, box->y);
    box->y++;
    box->height--;
    if (app->lane_scroll.current >= app->lane_scroll.top + (size_t)box->height)
        app->lane_scroll.top++;
}

static void draw_marks(App *app, const Timeline *timeline, int y, bool is_current)
{
    Box marked = marked_columns(app, timeline);
    const int edges[] = {marked.x, marked.x + marked.width - 1};
    for (size_t i = 0; i < COUNT_OF(edges) && marked.width; i++)
        if (cell_at(app, edges[i], y)->character == ' ' && !cell_at(app, edges[i], y)->style.flags)
            canvas_put(&app->canvas, edges[i], y, L'│', (Style){HUE_MEMORY, 0, 0});
    if (!is_current)
        return;
    canvas_restyle(&app->canvas, (Box){0, y, timeline->gutter - 1, 1},
                   app->focus == &timeline_pane ? REVERSED
                                                : (Style){HUE_PLAIN, 0, STYLE_UNDERLINE});
    CanvasCell *cursor = cell_at(app, timeline->gutter + app_cursor_column(app), y);
    /* A reversed block would show its complement, so the cursor takes the place of one. */
    if (cursor->character >= L'▁' && cursor->character <= L'█')
        cursor->character = L'·';
    cursor->style = app->canvas.has_colour || !(cursor->style.flags & STYLE_REVERSE)
                        ? (Style){HUE_ACCENT, 0, STYLE_FILLED}
                        : (Style){HUE_PLAIN, 0, STYLE_UNDERLINE};
}

static void draw_scroll_signs(App *app, const Timeline *timeline, Box box)
{
    if (app->lane_scroll.top)
        canvas_put(&app->canvas, timeline->gutter - 1, box.y, L'↑', ACCENT);
    if (app->lane_scroll.top + (size_t)box.height < app->lanes.list.count)
        canvas_put(&app->canvas, timeline->gutter - 1, box.y + box.height - 1, L'↓', ACCENT);
}

static void draw(App *app, Box box)
{
    Timeline timeline = {&app->canvas,
                         app->subset,
                         &app->lanes,
                         app->position.viewport,
                         timeline_gutter(app->trace, box.width),
                         app_event(app)};
    if (app->layout.axis.height)
        draw_axis(app, &timeline, app->layout.axis);
    if (!app->subset->count || !app->lanes.list.count) {
        canvas_text(&app->canvas, 2, box.y, box.width - 3,
                    app->trace->events.count
                        ? "Nothing matches the filter. & edits it, and u undoes it."
                        : "There are no events in this trace: the profiler recorded nothing.",
                    FAINT);
        return;
    }
    scroll_reveal(&app->lane_scroll, app->lanes.list.count, box.height);
    pin_gpu(app, &timeline, &box);
    app->layout.lanes = box;
    for (size_t index = app->lane_scroll.top;
         index < MIN(app->lanes.list.count, app->lane_scroll.top + (size_t)box.height); index++) {
        int y = box.y + (int)(index - app->lane_scroll.top);
        Lane lane = app->lanes.list.items[index];
        lane.has_label |= y == box.y;
        timeline_draw_lane(&timeline, lane, y);
        draw_marks(app, &timeline, y, index == app->lane_scroll.current);
    }
    draw_scroll_signs(app, &timeline, box);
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
                                 {"next-step", "step"},
                                 {"mark", "mark"},
                                 {"filter", "filter"},
                                 {"slice", "slice"},
                                 {"switch-pane", "table"},
                                 {"next-gap", "gap"},
                                 {"enter", "details"},
                                 {"previous-event next-event", "event"},
                                 {"launcher", "launcher"},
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

const Pane timeline_pane = {.context = IN_TIMELINE, .draw = draw, .hints = hints};
