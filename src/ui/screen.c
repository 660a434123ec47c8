/* One frame: the title, the panes, the status line and the hints. */

#include "gpuscope/base/escape.h"
#include "panes/table/table.h"
#include "panes/timeline/timeline.h"

enum { BARE_LINES = 3 }; /* the title, the status line and the hints */
enum { WIDTH_FOR_HELP = 60, WIDTH_FOR_SENTENCE = 160, HEIGHT_FOR_BOTH = 30 };

/* What narrows the selection is always in sight. */
static void add_choices(Buffer *out, const App *app, int width)
{
    Range mark = app_mark(app);
    Range steps = app->position.steps;
    if (app->prediction) {
        buffer_add(out, " ");
        text_add_fitted(
            out, width >= WIDTH_FOR_SENTENCE ? app->trace->prediction : app->prediction->changes,
            width >= WIDTH_FOR_SENTENCE ? width / 2 : width / 4);
        buffer_add(out, " ");
    }
    if (*app->position.filter) {
        buffer_add(out, " filter ");
        text_add_fitted(out, app->position.filter, width / 4);
        buffer_add(out, " ");
    }
    if (!range_is_empty(steps))
        buffer_printf(out, " %s %s ", steps.end > steps.start ? "steps" : "step",
                      format_number_range(steps).text);
    if (!range_is_empty(mark))
        buffer_printf(out, " %s %s ", app->is_marking ? "marking" : "marked",
                      format_duration(range_length(mark)).text);
}

/* The figures are at the headline's end, so it loses fields from its start, but not the warnings
 * there, which are in capitals or after a "!". False if only one field may go. */
static bool drop_a_field(Buffer *headline)
{
    static const char joint[] = " · ";
    char *field = headline->bytes;
    char *next = strstr(field, joint);
    while (next && (*field == '!' || text_starts(text_of(field), "PARTIAL") ||
                    text_starts(text_of(field), "PREDICTION"))) {
        field = next + strlen(joint);
        next = strstr(field, joint);
    }
    if (!next)
        return false;
    next += strlen(joint);
    memmove(field, next, strlen(next) + 1);
    buffer_truncate(headline, strlen(headline->bytes));
    return true;
}

static void draw_title(App *app, Box box)
{
    Canvas *canvas = &app->canvas;
    AUTO(buffer_free) Buffer text = {0};
    canvas_fill(canvas, box, ' ', REVERSED);
    int end = box.width >= WIDTH_FOR_HELP
                  ? canvas_text_right(canvas, box.width, box.y, " ? help ", HIGHLIGHTED)
                  : box.width;
    if (app->warnings.count)
        end = canvas_text_right(
            canvas, end, box.y,
            format_text(" %s: press ! ",
                        format_counted((int64_t)app->warnings.count, "warning").text)
                .text,
            (Style){HUE_WARNING, 0, STYLE_FILLED});
    add_choices(&text, app, box.width);
    end = canvas_text_right(canvas, end, box.y, buffer_text(&text),
                            (Style){HUE_MARK, 0, STYLE_FILLED});
    AUTO(buffer_free) Buffer name = {0};
    AUTO(buffer_free) Buffer headline = {0};
    run_add_name(&name, &app->options->run, app->trace);
    if (app->loading)
        buffer_printf(&headline, "the beginning · LOADING%s",
                      app->loading->total
                          ? format_text(" %.0f%%", 100 * progress_fraction(app->loading)).text
                          : "");
    else
        buffer_add(&headline, app->headline.bytes);
    /* Of a prediction the step time matters most, and that is the last field but one. */
    const char *busy = app->prediction ? strstr(headline.bytes, " · GPU busy") : NULL;
    if (busy && box.width < WIDTH_FOR_SENTENCE)
        buffer_truncate(&headline, (size_t)(busy - headline.bytes));
    while (text_width(headline.bytes) + MIN(text_width(name.bytes), end / 4) + 5 > end &&
           drop_a_field(&headline))
        continue;
    buffer_set(&text,
               end > text_width(name.bytes) + text_width(headline.bytes) + 16 ? "gpuscope  " : "");
    text_add_fitted(&text, name.bytes, MAX(end - text_width(headline.bytes) - 5, end / 4));
    canvas_printf(canvas, 1, box.y, end - 2, HIGHLIGHTED, "%s · %s", buffer_text(&text),
                  headline.bytes);
}

static void draw_status(App *app, Box box)
{
    Canvas *canvas = &app->canvas;
    if (box.height > 1)
        draw_rule(canvas, box, "", "");
    Box line = {1, box.y + box.height - 1, box.width - 2, 1};
    if (app->message.length) {
        canvas_text(canvas, line.x, line.y, line.width, app->message.bytes,
                    app->is_message_warning ? WARNING : BOLD);
        return;
    }
    if (job_is_urgent(worker_slow_job(&app->worker))) {
        draw_progress(canvas, line, &app->worker.task.progress, "Esc cancels");
        return;
    }
    AUTO(buffer_free) Buffer name = {0};
    AUTO(buffer_free) Buffer rest = {0};
    const Pane *active = app_active_pane(app);
    (active->describe ? active : app->panes[app->focus])->describe(app, &name, &rest);
    int x = canvas_text(canvas, line.x, line.y,
                        MAX(line.width - text_width(buffer_text(&rest)) - 2, line.width / 3),
                        buffer_text(&name), BOLD);
    x += name.length ? 2 : 0;
    canvas_text(canvas, x, line.y, line.x + line.width - x, buffer_text(&rest), PLAIN);
}

/* Hints that do not fit are left out whole; the last, which says how to leave, always stays. */
static void draw_hints(App *app, Box box)
{
    const Hint *hints = app_active_pane(app)->hints(app);
    const Hint *last = hints;
    while (last[1].label)
        last++;
    int x = 1;
    for (const Hint *hint = hints; hint->label; hint++) {
        if (!keymap_works(app, hint->actions))
            continue;
        const char *label =
            strcmp(hint->actions, "quit") == 0 && action_has_way_back(app) ? "back" : hint->label;
        AUTO(buffer_free) Buffer keys = {0};
        keymap_add_keys(&keys, hint->actions);
        int reserved = hint == last ? 0 : text_width(last->label) + (int)strlen("Esc  ");
        if (x + text_width(keys.bytes) + 1 + text_width(label) + reserved <= box.width) {
            x = canvas_text(&app->canvas, x, box.y, box.width, keys.bytes, ACCENT);
            x = canvas_text(&app->canvas, x + 1, box.y, box.width, label, FAINT) + 2;
        }
    }
}

/* With the focus on the timeline, or on a table that compares nothing, the run itself is shown. */
static bool shows_comparison(const App *app)
{
    return app->is_comparing && app->focus == PANE_TABLE && table_of(app)->shown.compares;
}

static Layout lay_out(const App *app)
{
    const Pane *timeline = app->panes[PANE_TIMELINE];
    const Pane *overlay = app->panes[app->overlay];
    PaneId enlarged = app->is_zoomed ? app->focus : NO_PANE;
    bool has_table_focus = app->focus == PANE_TABLE;
    int available = app->canvas.height - BARE_LINES;
    LayoutRequest request = {
        .width = app->canvas.width,
        .height = app->canvas.height,
        .overlay_height = overlay ? overlay->height(app, available) : 0,
        .shows_table = true,
        .table_lines = has_table_focus ? app->panes[PANE_TABLE]->height(app, available) : 0,
    };
    if (timeline) {
        request.axis_lines = timeline_axis_lines(app);
        request.lane_count = timeline->height(app, available);
        request.shows_timeline = enlarged != PANE_TABLE;
        request.shows_advice = !enlarged && (!overlay || overlay->keeps_table);
        request.shows_table = (!overlay || overlay->keeps_table) && enlarged != PANE_TIMELINE;
    }
    /* What is of the whole run gains little from the timeline, and needs a small screen whole. */
    if (has_table_focus && table_view(app)->is_of_whole_run && request.height < HEIGHT_FOR_BOTH)
        request.shows_timeline = request.shows_advice = false;
    if (shows_comparison(app)) {
        request.shows_timeline = !enlarged;
        request.axis_lines = 0;
        request.table_lines = 0;
        request.lane_count = app->panes[PANE_COMPARE]->height(app, available);
        request.shows_advice = false;
    }
    Layout layout = layout_compute(request);
    if (layout.table.height || !has_table_focus || overlay)
        return layout;
    request.shows_timeline = false; /* there is room for one only */
    return layout_compute(request);
}

void screen_draw(App *app)
{
    terminal_begin_frame(app->terminal, &app->canvas);
    app_notify(app, NOTICE_FRAME);
    app->layout = lay_out(app);
    const Layout *layout = &app->layout;
    if (layout->title.height)
        draw_title(app, layout->title);
    if (layout->lanes.height)
        app->panes[shows_comparison(app) ? PANE_COMPARE : PANE_TIMELINE]->draw(app, layout->lanes);
    if (layout->advice.height)
        app->panes[PANE_ADVICE]->draw(app, layout->advice);
    if (layout->table.height)
        app->panes[PANE_TABLE]->draw(app, layout->table);
    if (layout->overlay.height)
        app->panes[app->overlay]->draw(app, layout->overlay);
    if (layout->status.height)
        draw_status(app, layout->status);
    if (layout->hints.height)
        draw_hints(app, layout->hints);
    terminal_show(app->terminal, &app->canvas);
}
