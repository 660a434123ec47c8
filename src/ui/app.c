#include "app.h"

#include "gpuscope/base/escape.h"

enum { MOST_UNDO = 200 };

__attribute__((format(printf, 3, 0))) static void set_message(App *app, bool is_warning,
                                                              const char *format, va_list arguments)
{
    Buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    buffer_truncate(&app->message, 0);
    escape_for_terminal(&app->message, text_of_buffer(&raw));
    app->is_message_warning = is_warning;
    buffer_free(&raw);
}

void app_say(App *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(app, false, format, arguments);
    va_end(arguments);
}

void app_warn(App *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(app, true, format, arguments);
    va_end(arguments);
}

void app_open(App *app, const Pane *overlay)
{
    app->overlay = overlay;
    app->line_scroll = (Scroll){0};
}

void app_close(App *app)
{
    app->is_zoomed &= app->overlay != &details_pane;
    app->overlay = NULL;
}

const Pane *app_active_pane(const App *app)
{
    return app->overlay ? app->overlay : app->focus;
}

void app_remember(App *app)
{
    if (app->undo.count == MOST_UNDO) {
        free(app->undo.items[0].filter);
        memmove(app->undo.items, app->undo.items + 1, --app->undo.count * sizeof(Position));
    }
    ARRAY_PUSH(app->undo, app->position);
    ARRAY_LAST(app->undo).filter = memory_copy_text(app->position.filter);
}

bool app_undo(App *app)
{
    if (!app->undo.count)
        return false;
    Position earlier = app->undo.items[--app->undo.count];
    app_set_filter(app, earlier.filter, earlier.steps);
    free(app->position.filter);
    app->position = earlier;
    app->is_marking = false;
    if (earlier.event != NO_EVENT)
        lanes_reveal(&app->lanes, earlier.event);
    app_rebuild_lanes(app);
    return true;
}

void app_set_filter(App *app, const char *filter, Range steps)
{
    if (strcmp(filter, app->position.filter) == 0 &&
        memcmp(&steps, &app->position.steps, sizeof steps) == 0)
        return;
    char *copy = memory_copy_text(filter);
    free(app->position.filter);
    app->position.filter = copy;
    app->position.steps = steps;
    worker_want(app, JOB_SUBSET);
}

void app_rebuild_lanes(App *app)
{
    lanes_build(&app->lanes, app->subset);
    if (!app->lanes.list.count)
        return;
    app->lane_scroll.current = lanes_find(&app->lanes, app->position.lane);
    app->position.lane = app->lanes.list.items[app->lane_scroll.current];
}

Range app_mark(const App *app)
{
    if (!app->is_marking)
        return app->position.mark;
    return (Range){MIN(app->anchor, app->position.cursor), MAX(app->anchor, app->position.cursor)};
}

EventId app_event(const App *app)
{
    if (app->position.event != NO_EVENT || !app->lanes.list.count)
        return app->position.event;
    int64_t start = viewport_time(app->position.viewport, app_cursor_column(app));
    return timeline_event_at(app->subset, app->position.lane,
                             (Range){start, start + app->position.viewport.cell - 1});
}

const char *app_name(const App *app)
{
    if (app->focus != &table_pane)
        return app_event(app) == NO_EVENT ? NULL : event_name(app->trace, app_event(app));
    const Table *table = &app->sheet.table;
    const TableRow *row = sheet_current_row(app);
    for (int i = 0; row && i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_NAME)
            return table_cells(table, (size_t)(row - table->rows.items))[i].text;
    return NULL;
}

void scroll_move(Scroll *scroll, int64_t by, size_t count)
{
    int64_t last = MAX((int64_t)count - 1, 0);
    scroll->current = (size_t)CLAMP(saturating_add((int64_t)scroll->current, by), 0, last);
}

void scroll_reveal(Scroll *scroll, size_t count, int height)
{
    size_t shown = (size_t)MAX(height, 1);
    scroll_move(scroll, 0, count);
    scroll->top = MIN(scroll->top, MIN(scroll->current, count > shown ? count - shown : 0));
    if (scroll->current >= scroll->top + shown)
        scroll->top = scroll->current + 1 - shown;
}
