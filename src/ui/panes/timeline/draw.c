/* Draws the timeline pane: the axis, the lanes, the mark and the cursor. */
#include "timeline.h"

static const char *whole_label(const App *app)
{
    if (app->loading)
        return "the beginning";
    return trace_is_window(app->trace) ? "whole window" : "whole trace";
}

static void draw_whole(App *app, const Timeline *timeline, int y)
{
    TimelinePane *pane = timeline_of(app);
    Viewport whole = viewport_fit(navigation_whole_range(app), timeline->viewport.width);
    if (pane->whole_shares.count != (size_t)whole.width) {
        ARRAY_RESERVE(pane->whole_shares, (size_t)whole.width);
        pane->whole_shares.count = (size_t)whole.width;
        timeline_measure_whole(app->run.subset, whole, pane->whole_shares.items);
    }
    Range shown = viewport_range(timeline->viewport);
    canvas_text(&app->canvas, 1, y, timeline->gutter - 2, whole_label(app), FAINT);
    for (int column = 0; column < whole.width; column++) {
        bool is_lit = column >= viewport_column(whole, shown.start) &&
                      column <= viewport_column(whole, shown.end);
        double share = pane->whole_shares.items[column];
        Style style =
            is_lit ? (Style){HUE_ACCENT, 0, app->canvas.has_colour ? 0 : STYLE_UNDERLINE} : FAINT;
        if (share >= 0 || is_lit)
            canvas_put(&app->canvas, timeline->gutter + column, y,
                       share >= 0 ? canvas_block(&app->canvas, share * 0.9, style) : L'·', style);
    }
}

static Box marked_columns(const App *app, const Timeline *timeline)
{
    Range mark = range_is_empty(app_mark(app)) && !range_is_all(app->run.subset->step_extent)
                     ? app->run.subset->step_extent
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

int timeline_axis_lines(const App *app)
{
    return 2 +
           (catalog_steps(app->catalog)->list.count && !lanes_show_steps(&timeline_of(app)->lanes));
}

static void draw_axis(App *app, const Timeline *timeline, Box box)
{
    draw_whole(app, timeline, box.y);
    timeline_draw_ruler(timeline, box.y + 1);
    if (box.height > 2)
        timeline_draw_steps(timeline, box.y + 2);
    Box marked = marked_columns(app, timeline);
    marked.y = box.y + 1;
    canvas_restyle(&app->canvas, marked, (Style){HUE_MARK, 0, STYLE_FILLED});
    CanvasCell *cursor = cell_at(app, timeline->gutter + navigation_cursor_column(app), box.y + 1);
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
            bitset_has(app->run.subset->gpus, gpu))
            return gpu;
    return track->gpu;
}

/* That GPU's strip stays in sight when its own line has scrolled away. */
static void pin_gpu(App *app, const Timeline *timeline, Box *box)
{
    TimelinePane *pane = timeline_of(app);
    Lane strip = lane_of(LANE_GPU, relevant_gpu(app));
    if (strip.index == NO_GPU || box->height < 4 ||
        lanes_find(&pane->lanes, strip) >= pane->scroll.top)
        return;
    timeline_draw_strip(timeline, strip.index, box->y);
    box->y++;
    box->height--;
    if (pane->scroll.current >= pane->scroll.top + (size_t)box->height)
        pane->scroll.top++;
}

static void draw_marks(App *app, const Timeline *timeline, int y, bool is_current)
{
    Box marked = marked_columns(app, timeline);
    const int edges[] = {marked.x, marked.x + marked.width - 1};
    for (size_t i = 0; i < COUNT_OF(edges) && marked.width; i++)
        if (cell_at(app, edges[i], y)->character == ' ' && !cell_at(app, edges[i], y)->style.flags)
            canvas_put(&app->canvas, edges[i], y, L'│', (Style){HUE_MARK, 0, 0});
    if (!is_current)
        return;
    canvas_restyle(&app->canvas, (Box){0, y, timeline->gutter - 1, 1},
                   app->focus == PANE_TIMELINE ? REVERSED : (Style){HUE_PLAIN, 0, STYLE_UNDERLINE});
    CanvasCell *cursor = cell_at(app, timeline->gutter + navigation_cursor_column(app), y);
    /* A reversed block would show its complement, so the cursor takes the place of one. */
    if (cursor->character >= L'▁' && cursor->character <= L'█')
        cursor->character = L'·';
    cursor->style = app->canvas.has_colour || !(cursor->style.flags & STYLE_REVERSE)
                        ? (Style){HUE_ACCENT, 0, STYLE_FILLED}
                        : (Style){HUE_PLAIN, 0, STYLE_UNDERLINE};
}

static void draw_scroll_signs(App *app, const Timeline *timeline, Box box)
{
    TimelinePane *pane = timeline_of(app);
    if (pane->scroll.top)
        canvas_put(&app->canvas, timeline->gutter - 1, box.y, L'↑', ACCENT);
    if (pane->scroll.top + (size_t)box.height < pane->lanes.list.count)
        canvas_put(&app->canvas, timeline->gutter - 1, box.y + box.height - 1, L'↓', ACCENT);
}

void timeline_pane_draw(App *app, Box box)
{
    TimelinePane *pane = timeline_of(app);
    Timeline timeline = {&app->canvas,
                         app->run.subset,
                         &pane->lanes,
                         app->position.viewport,
                         timeline_gutter(app->trace, box.width),
                         navigation_event(app),
                         pane->path,
                         worker_is_busy_with(&app->worker, JOB_COUNTERS),
                         app->loading != NULL};
    if (app->layout.axis.height)
        draw_axis(app, &timeline, app->layout.axis);
    if (!app->run.subset->count || !pane->lanes.list.count) {
        canvas_text(&app->canvas, 2, box.y, box.width - 3,
                    app->trace->events.count
                        ? "Nothing matches the filter. & edits it, and u undoes it."
                        : "There are no events in this trace: the profiler recorded nothing.",
                    FAINT);
        return;
    }
    scroll_reveal(&pane->scroll, pane->lanes.list.count, box.height);
    pin_gpu(app, &timeline, &box);
    app->layout.lanes = box;
    for (size_t index = pane->scroll.top;
         index < MIN(pane->lanes.list.count, pane->scroll.top + (size_t)box.height); index++) {
        int y = box.y + (int)(index - pane->scroll.top);
        Lane lane = pane->lanes.list.items[index];
        lane.has_label |= y == box.y;
        timeline_draw_lane(&timeline, lane, y);
        draw_marks(app, &timeline, y, index == pane->scroll.current);
    }
    draw_scroll_signs(app, &timeline, box);
}
