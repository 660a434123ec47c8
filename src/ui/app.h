/* What all panes of the browser share: the run, the position in it, the focus and the status line.
 */
#ifndef GPUSCOPE_UI_APP_H
#define GPUSCOPE_UI_APP_H

#include "gpuscope/analysis/prediction.h"
#include "gpuscope/render/lanes.h"
#include "gpuscope/render/viewport.h"
#include "gpuscope/ui/browser.h"
#include "gpuscope/ui/layout.h"
#include "gpuscope/views/registry.h"
#include "worker.h"

/* Everything that `u` brings back. */
typedef struct {
    Viewport viewport;
    int64_t cursor;
    Lane lane;
    EventId event;  /* the one that was jumped to; NO_EVENT for whatever is under the cursor */
    Range mark;     /* NO_TIME for none */
    Range steps;    /* chosen by number; NO_TIME for none */
    char *filter;   /* owned */
    char *what_ifs; /* owned; a line each */
} Position;

/* Where Enter on a row left from, for `q`. */
typedef struct {
    bool is_known, was_zoomed;
    Viewport viewport;
    int64_t cursor;
    Lane lane;
} WayBack;

/* A trace to open over digests, until the user quits it. */
typedef struct {
    Messages paths; /* borrowed; empty for no visit */
    Range steps;
} TraceVisit;

struct App {
    const BrowserOptions *options;
    Terminal *terminal;
    Canvas canvas;
    Layout layout;
    Worker worker;
    OpenRun run;
    const Progress *loading;    /* of the whole run, if this one is only its beginning; else NULL */
    Prediction *prediction;     /* NULL without a what-if; else the run's subset is of it */
    Buffer predicted;           /* the what-ifs that it was made for */
    const Recording *recording; /* the one that is shown: the run's or the prediction's */
    const Trace *trace;         /* its own, like the catalog */
    const Catalog *catalog;
    const ViewSet *views;
    ContentSet contents;
    Buffer headline;
    Messages warnings;

    Position position;
    ARRAY(Position) undo;
    WayBack way_back;
    TraceVisit visit;
    const void *last_action; /* so that a run of one action is undone at once */
    bool is_marking;         /* from `anchor` to the cursor */
    int64_t anchor;
    bool is_table_pinned; /* after a jump from the table, which does not change what it covers */

    const Pane *panes[PANE_COUNT]; /* NULL for one that this run has no use for */
    void *states[PANE_COUNT];      /* each is read by its own pane alone */
    PaneId focus, overlay;
    bool is_zoomed, wants_to_quit;
    Buffer message; /* in the status line, until the next key */
    bool is_message_warning;
};

void app_say(App *app, const char *format, ...) PRINTF_LIKE(2);
void app_warn(App *app, const char *format, ...) PRINTF_LIKE(2);
/* For a key that would need the events that a report or digests lack. */
void app_say_no_events(App *app);
void app_notify(App *app, Notice notice);

/* Does nothing if there is no such pane. */
void app_focus(App *app, PaneId pane);
/* Opens a pane over the others, unless it declines. */
void app_open(App *app, PaneId overlay);
void app_close(App *app);
/* The one that keys go to: the overlay, or else the one with the focus. */
const Pane *app_active_pane(const App *app);
/* The whole name of the event or row under the cursor, or NULL. */
const char *app_name(const App *app);

/* The marked range, or the one being marked; NO_TIME if there is neither. */
Range app_mark(const App *app);
void app_set_mark(App *app, Range mark);

#endif
