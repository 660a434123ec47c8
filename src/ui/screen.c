/* One frame: the title, the panes, the status line and the hints. */
#include "app.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/io/file.h"
#include "gpuscope/trace/counter.h"

enum { PROGRESS_WIDTH = 20, BARE_LINES = 3 };

void draw_rule(Canvas *canvas, Box box, const char *title, const char *note)
{
    if (box.height < 1)
        return;
    canvas_fill(canvas, (Box){box.x, box.y, box.width, 1}, L'─', FAINT);
    int x = *title ? canvas_printf(canvas, 1, box.y, box.width - 2, HIGHLIGHTED, " %s ", title) : 0;
    int width = MIN(text_width(note) + 2, box.width - x - 2);
    if (*note)
        canvas_printf(canvas, box.width - 1 - width, box.y, width, FAINT, " %s ", note);
}

int draw_wrapped(Canvas *canvas, Box box, const char *text, Style style)
{
    int y = box.y;
    for (; *text && y < box.y + box.height; y++) {
        size_t length = y + 1 < box.y + box.height ? text_wrap(text, box.width) : strlen(text);
        canvas_printf(canvas, box.x, y, box.width, style, "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
    return y - box.y;
}

static void add_source_name(Buffer *out, const App *app)
{
    Buffer name = {0};
    const BrowserOptions *options = app->options;
    file_base_name(&name, app->trace->sources.count > 1 && options->path_count == 1
                              ? options->paths[0]
                              : app->trace->sources.items[0].path);
    if (app->trace->sources.count > 1)
        buffer_add(&name, options->path_count == 1
                              ? "/"
                              : format_text(" +%zu", app->trace->sources.count - 1).text);
    escape_for_terminal(out, text_of_buffer(&name));
    buffer_free(&name);
}

/* What narrows the selection is always in sight. */
static void add_choices(Buffer *out, const App *app, int width)
{
    Range mark = app_mark(app);
    Range steps = app->position.steps;
    if (*app->position.filter) {
        buffer_add(out, " filter ");
        text_add_fitted(out, app->position.filter, width / 4);
        buffer_add(out, " ");
    }
    if (!range_is_empty(steps))
        buffer_printf(out, steps.end > steps.start ? " steps %lld-%lld " : " step %lld ",
                      (long long)steps.start, (long long)steps.end);
    if (!range_is_empty(mark))
        buffer_printf(out, " %s %s ", app->is_marking ? "marking" : "marked",
                      format_duration(range_length(mark)).text);
}

static char *last_joint(char *headline)
{
    char *last = NULL;
    for (char *joint = strstr(headline, " · "); joint; joint = strstr(joint + 1, " · "))
        last = joint;
    return last;
}

static void draw_title(App *app, Box box)
{
    Canvas *canvas = &app->canvas;
    Buffer text = {0};
    canvas_fill(canvas, box, ' ', REVERSED);
    int end = box.width >= 60 ? canvas_text_right(canvas, box.width, box.y, " ? help ", HIGHLIGHTED)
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
                            (Style){HUE_MEMORY, 0, STYLE_FILLED});
    Buffer name = {0};
    Buffer headline = {0};
    add_source_name(&name, app);
    trace_add_headline(&headline, app->trace);
    /* The headline loses whole fields from its end before the name loses anything. */
    for (char *joint = NULL;
         text_width(headline.bytes) + MIN(text_width(name.bytes), end / 2) + 5 > end &&
         (joint = last_joint(headline.bytes));)
        buffer_truncate(&headline, (size_t)(joint - headline.bytes));
    buffer_set(&text,
               end > text_width(name.bytes) + text_width(headline.bytes) + 16 ? "gpuscope  " : "");
    text_add_fitted(&text, name.bytes, MAX(end - text_width(headline.bytes) - 5, end / 3));
    canvas_printf(canvas, 1, box.y, end - 2, HIGHLIGHTED, "%s · %s", buffer_text(&text),
                  headline.bytes);
    buffer_free(&headline);
    buffer_free(&name);
    buffer_free(&text);
}

void screen_draw_progress(Canvas *canvas, Box box, const Progress *progress, const char *advice)
{
    const char *activity = progress->activity;
    int x = canvas_printf(canvas, box.x, box.y, box.width, BOLD, "%s… ",
                          activity ? activity : "Working");
    if (progress->total) {
        Box bar = {x, box.y, MIN(PROGRESS_WIDTH, box.width / 3), 1};
        canvas_fill(canvas, bar, L'·', FAINT);
        canvas_bar(canvas, bar, progress_fraction(progress), ACCENT);
        x = canvas_printf(canvas, x + bar.width, box.y, box.width, PLAIN, " %3.0f%% ",
                          100 * progress_fraction(progress));
    }
    canvas_text(canvas, x + 1, box.y, box.width, advice, FAINT);
}

static void describe_event(const App *app, EventId event, Buffer *name, Buffer *rest)
{
    const Trace *trace = app->trace;
    short_name(name, event_name(trace, event), event_kind(trace, event));
    buffer_printf(
        rest, "%s at %s · ", format_duration(trace->events.duration[event]).text,
        format_instant(trace->events.start[event], MIN(app->position.viewport.cell, MICROSECOND))
            .text);
    trace_add_place(rest, trace, event_track(trace, event));
}

static void describe_cursor(const App *app, Buffer *name, Buffer *rest)
{
    Viewport viewport = app->position.viewport;
    Lane lane = app->position.lane;
    int64_t start = viewport_time(viewport, app_cursor_column(app));
    double value = 0;
    if (app_event(app) != NO_EVENT) {
        describe_event(app, app_event(app), name, rest);
        return;
    }
    if (lane.type == LANE_COUNTER && app->lanes.list.count) {
        const Counter *counter = &app->trace->counters.items[lane.index];
        timeline_add_counter_label(name, app->trace, counter);
        if (counter_peak(counter, (Range){start, start + viewport.cell - 1}, &value))
            buffer_printf(rest, "%s (peak %s) ", counter_format(counter, value).text,
                          counter_format(counter, counter->peak).text);
    }
    if (lane.type == LANE_GPU && app->lanes.list.count)
        buffer_add(name, "idle");
    buffer_printf(rest, "at %s", format_instant(app->position.cursor, viewport.cell).text);
    if ((lane.type == LANE_PROCESS || lane.type == LANE_COUNTERS) &&
        lane_is_folded(&app->lanes, lane))
        buffer_add(rest, " · Space unfolds this");
}

static void describe_row(const App *app, Buffer *rest)
{
    const Table *table = &app->sheet.table;
    const TableRow *row = sheet_current_row(app);
    if (row && (table->columns[table->column_count - 1].flags & COLUMN_PROSE))
        return;
    buffer_add(rest, app_name(app) ? app_name(app) : app->sheet.view->question);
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
    if (worker_is_slow(app) && app->worker.running < JOB_ESTIMATE) {
        screen_draw_progress(canvas, line, &app->worker.task.progress, "Esc cancels");
        return;
    }
    Buffer name = {0};
    Buffer rest = {0};
    if (app->focus == &table_pane)
        describe_row(app, &rest);
    else
        describe_cursor(app, &name, &rest);
    int x = canvas_text(canvas, line.x, line.y,
                        MAX(line.width - text_width(buffer_text(&rest)) - 2, line.width / 3),
                        buffer_text(&name), BOLD);
    x += name.length ? 2 : 0;
    canvas_text(canvas, x, line.y, line.x + line.width - x, buffer_text(&rest), PLAIN);
    buffer_free(&name);
    buffer_free(&rest);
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
        Buffer keys = {0};
        keymap_add_keys(&keys, hint->actions);
        int reserved = hint == last ? 0 : text_width(last->label) + (int)strlen("Esc  ");
        if (x + text_width(keys.bytes) + 1 + text_width(hint->label) + reserved <= box.width) {
            x = canvas_text(&app->canvas, x, box.y, box.width, keys.bytes, ACCENT);
            x = canvas_text(&app->canvas, x + 1, box.y, box.width, hint->label, FAINT) + 2;
        }
        buffer_free(&keys);
    }
}

/* A table that can be shown whole is given the room; a long one scrolls where it is. */
static int wanted_table_lines(const Table *table)
{
    enum { SHORT_TABLE = 12, HEADING_LINES = 2, PROSE_LINES = 2 };
    return table->order.count > SHORT_TABLE
               ? 0
               : (int)(table->order.count + table->notes.count) + HEADING_LINES +
                     (table->first_notable ? PROSE_LINES : 0);
}

static void lay_out(App *app)
{
    const Pane *overlay = app->overlay;
    int available = app->canvas.height - BARE_LINES;
    bool is_untimed = trace_is_untimed(app->trace);
    LayoutRequest request = {app->canvas.width,
                             app->canvas.height,
                             2 + (app->catalog->steps.list.count > 0),
                             (int)MIN(app->lanes.list.count, 10000),
                             overlay ? overlay->height(app, available) : 0,
                             !is_untimed && !(app->is_zoomed && app->focus == &table_pane),
                             is_untimed || ((!overlay || overlay->keeps_table) &&
                                            !(app->is_zoomed && app->focus == &timeline_pane)),
                             app->focus == &table_pane ? wanted_table_lines(&app->sheet.table) : 0};
    app->layout = layout_compute(request);
    if (!app->layout.table.height && app->focus == &table_pane && !overlay) {
        request.shows_timeline = false; /* there is room for one only */
        app->layout = layout_compute(request);
    }
    Viewport *viewport = &app->position.viewport;
    int width = MAX(app->canvas.width - timeline_gutter(app->trace, app->canvas.width), 1);
    if (width != viewport->width)
        *viewport = viewport_fit(viewport_range(*viewport), width);
    app_settle_view(app);
}

void screen_draw(App *app)
{
    terminal_begin_frame(app->terminal, &app->canvas);
    lay_out(app);
    const Layout *layout = &app->layout;
    if (layout->title.height)
        draw_title(app, layout->title);
    if (layout->lanes.height)
        timeline_pane.draw(app, layout->lanes);
    if (layout->table.height)
        table_pane.draw(app, layout->table);
    if (layout->overlay.height)
        app->overlay->draw(app, layout->overlay);
    if (layout->status.height)
        draw_status(app, layout->status);
    if (layout->hints.height)
        draw_hints(app, layout->hints);
    terminal_show(app->terminal, &app->canvas);
}
