/* The browser's state, and what acts on it. */
#ifndef GPUSCOPE_UI_APP_H
#define GPUSCOPE_UI_APP_H

#include "gpuscope/analysis/prediction.h"
#include "gpuscope/recording/cache.h"
#include "gpuscope/render/lanes.h"
#include "gpuscope/ui/browser.h"
#include "gpuscope/ui/layout.h"
#include "gpuscope/views/registry.h"
#include "pane.h"

/* What all panes of the browser share: the run, the position in it, the focus and the status line.
 */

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

typedef struct {
    char *name; /* owned */
    ShortText words;
    Position position;
} NamedPlace;

enum { STEPS_AT_FIRST = 2 };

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
    Range typical_steps; /* of the run, to start from; may be empty */
    Messages warnings;

    Position position;
    ARRAY(Position) undo;
    ARRAY(NamedPlace) places;
    WayBack way_back;
    TraceVisit visit;
    const void *last_action; /* so that a run of one action is undone at once */
    bool is_marking;         /* from `anchor` to the cursor */
    int64_t anchor;
    bool is_table_pinned; /* after a jump from the table, which does not change what it covers */

    const Pane *panes[PANE_COUNT]; /* NULL for one that this run has no use for */
    void *states[PANE_COUNT];      /* each is read by its own pane alone */
    PaneId focus, overlay;
    bool lists_places; /* the menu does, and nothing else */
    bool is_zoomed, is_comparing, wants_to_quit;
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

/* The number keys go to the views that matter most of those with data, or in a comparison of those
 * that can be compared. NULL past the last. */
enum { MOST_TABS = 9 };
const View *app_tab_view(const App *app, size_t index);
/* The digit, or 0 if it has none. */
int app_view_key(const App *app, const View *view);
/* Adds the command that prints what has the focus. */
void app_add_command_line(Buffer *out, const App *app);

/* The marked range, or the one being marked; NO_TIME if there is neither. */
Range app_mark(const App *app);
void app_set_mark(App *app, Range mark);

/* What keys do, beyond moving and jumping. Each takes the argument in its row of the keymap. */
enum { ONE_PAGE = 1 << 20, TO_THE_END = 1 << 30 };

void action_move(App *app, int by);
void action_move_sideways(App *app, int by);
void action_zoom(App *app, int direction);
void action_regroup(App *app, int unused);
void action_reverse(App *app, int unused);
/* Its argument is a PaneId. */
void action_open(App *app, int pane);
/* With 1, the menu lists only the named places. */
void action_menu(App *app, int lists_places);
void action_fit(App *app, int unused);
void action_show_all(App *app, int unused);
void action_mark(App *app, int unused);
void action_mark_event(App *app, int unused);
void action_filter_name(App *app, int unused);
void action_fold(App *app, int unused);
void action_maximize(App *app, int unused);
void action_switch_pane(App *app, int unused);
void action_enter(App *app, int unused);
void action_copy(App *app, int unused);
void action_copy_command(App *app, int unused);
void action_apply_fix(App *app, int unused);
void action_undo(App *app, int unused);
/* With 1 it quits when there is nothing left to back out of. */
void action_back(App *app, int may_quit);
/* Whether `q` would go back, and not quit. */
bool action_has_way_back(const App *app);
void action_repaint(App *app, int unused);

void action_ask_what_if(App *app, int unused);

/* The parts of a job that makes a subset, for the filter and for a search. */
typedef struct {
    const Catalog *catalog;
    Buffer filter;
    Range steps;
    bool needs_index;
    int jobs;
    Progress *progress;
    Subset *subset;
    Error error;
} Filtering;

/* It starts from the position's filter and steps. */
Filtering *filtering_begin(const App *app, Progress *progress);
void filtering_run(void *state);
/* Swaps the result into `place` and frees the rest. False if there is no result. */
bool filtering_end(App *app, Filtering *filtering, bool is_cancelled, Subset **place);

/* From keys to actions. */
void keymap_handle(App *app, int key);
/* By its name in the keymap. */
void keymap_run(App *app, const char *name);
/* Whether the key does no more than move on the timeline. */
bool keymap_only_moves(int key);
/* Whether the keys of a Hint would do something now. */
bool keymap_works(const App *app, const char *names);
/* Adds the keys of a Hint. */
void keymap_add_keys(Buffer *out, const char *names);

/* The mouse: click to choose, wheel to zoom or scroll, drag to mark. */
void mouse_handle(App *app, Keystroke stroke);

/* What the user sees and may do while the run loads. */
typedef ARRAY(Keystroke) Keystrokes;

typedef enum { OPENING_DONE, OPENING_GIVEN_UP, OPENING_FAILED } OpeningResult;

/* Opens the App's terminal and its run, and when done sets it up. `waiting` gets the keys that
 * could not be answered yet. Whatever the result, the caller closes the terminal. */
OpeningResult opening_run(App *app, Keystrokes *waiting, Error *error);

/* Changing the filter and the chosen steps, and undoing changes of position. */

/* The subset follows when its job is done. */
void position_set_filter(App *app, const char *filter, Range steps);
/* Pushes the present position for `u`. */
void position_remember(App *app);
/* Goes back to the last position pushed. False if there is none. */
bool position_undo(App *app);

/* Likewise for the what-ifs, a line each; "" shows the recording again. */
void position_set_what_ifs(App *app, const char *lines);
void position_add_what_if(App *app, const char *what_if);
Position position_copy(const Position *position);
/* It takes the position over. */
void position_restore(App *app, Position position);
void position_free(Position *position);

/* Named places. */
void places_ask_name(App *app, int unused);
void places_go_to(App *app, size_t index);
void places_free(App *app);

/* A path as it was typed. No shell is here to expand "~/", and "-" is no stream. */
void set_typed_path(Buffer *path, const char *typed);

/* Completing what is typed. A completer adds the candidates for the end of the text, and returns
 * that end. */
typedef Text Completer(const App *app, Text typed, Messages *candidates);

Completer complete_path, complete_filter, complete_change, complete_sql;
/* Several candidates are listed in the status line. False if there was nothing to do. */
bool editor_complete(App *app, Editor *editor, Completer *complete);

/* Draws one frame. */
void screen_draw(App *app);

/* Makes an App, readies its panes once its run is open, and frees it. */
App *app_new(const BrowserOptions *options);
/* The App needs its terminal and an open run. */
void app_set_up(App *app);
/* Closes its run, but not the terminal. */
void app_free(App *app);

#endif
