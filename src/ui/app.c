/* The status line's message, the focus and the mark. */
#include "app.h"

#include "gpuscope/base/escape.h"
#include "gpuscope/views/diff.h"

__attribute__((format(printf, 3, 0))) static void set_message(App *app, bool is_warning,
                                                              const char *format, va_list arguments)
{
    AUTO(buffer_free) Buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    buffer_truncate(&app->message, 0);
    escape_for_terminal(&app->message, text_of_buffer(&raw));
    app->is_message_warning = is_warning;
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

void app_say_no_events(App *app)
{
    app_say(
        app, "%s",
        app->trace->digested
            ? "That needs events, and digests hold only totals. Enter on a rank opens its trace."
            : "A report has no timestamps or events, only tables.");
}

void app_notify(App *app, Notice notice)
{
    for (PaneId id = 0; id < PANE_COUNT; id++)
        if (app->panes[id] && app->panes[id]->notice)
            app->panes[id]->notice(app, notice);
}

void app_focus(App *app, PaneId pane)
{
    if (app->panes[pane])
        app->focus = pane;
    app->way_back.is_known &= pane != PANE_TABLE;
}

void app_open(App *app, PaneId overlay)
{
    if (!app->panes[overlay]->open || app->panes[overlay]->open(app))
        app->overlay = overlay;
}

void app_close(App *app)
{
    if (app->overlay && app->panes[app->overlay]->has_own_zoom)
        app->is_zoomed = false;
    app->overlay = NO_PANE;
}

const Pane *app_active_pane(const App *app)
{
    return app->panes[app->overlay ? app->overlay : app->focus];
}

const char *app_name(const App *app)
{
    const Pane *active = app_active_pane(app);
    return (active->name ? active : app->panes[app->focus])->name(app);
}

Range app_mark(const App *app)
{
    if (!app->is_marking)
        return app->position.mark;
    return (Range){MIN(app->anchor, app->position.cursor), MAX(app->anchor, app->position.cursor)};
}

void app_set_mark(App *app, Range mark)
{
    app->position.mark = mark;
    app->is_marking = app->is_table_pinned = false;
    app_notify(app, NOTICE_MARK);
}

const View *app_tab_view(const App *app, size_t index)
{
    for (const ViewRow *row = app->views->rows;
         row < app->views->rows + app->views->count && index < MOST_TABS; row++)
        if (view_row_has_data(row, app->contents) &&
            (!app->is_comparing || diff_offers(row->view)) && !index--)
            return row->view;
    return NULL;
}

int app_view_key(const App *app, const View *view)
{
    for (int i = 0; i < MOST_TABS; i++)
        if (app_tab_view(app, (size_t)i) == view)
            return '1' + i;
    return 0;
}
