/* Hands a mouse report to the pane that it is for. */
#include "app.h"

void mouse_handle(App *app, Keystroke stroke)
{
    const Pane *active = app_active_pane(app);
    const Pane *timeline = app->panes[PANE_TIMELINE];
    if (!active->context && !active->move)
        return;
    int lines = keystroke_wheel_lines(stroke);
    bool is_on_table = box_has_line(app->layout.table, stroke.y);
    if (lines && box_has_line(app->layout.overlay, stroke.y)) {
        active->move(app, lines);
        return;
    }
    if (!active->context)
        return;
    /* The timeline hears of every button wherever it is, since a drag may leave it. */
    if (timeline && !(app->is_comparing && app->focus == PANE_TABLE) &&
        (!lines || (!is_on_table && !app->overlay)))
        timeline->mouse(app, stroke);
    if (is_on_table)
        app->panes[PANE_TABLE]->mouse(app, stroke);
}
