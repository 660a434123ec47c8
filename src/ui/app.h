/* The browser's state, and what its panes, actions and background jobs say to each other. */
#ifndef GPUSCOPE_UI_APP_H
#define GPUSCOPE_UI_APP_H

#include "editor.h"
#include "gpuscope/recording/slice.h"
#include "gpuscope/ui/browser.h"
#include "gpuscope/ui/layout.h"
#include "gpuscope/views/details.h"
#include "gpuscope/views/table_layout.h"
#include "gpuscope/views/timeline.h"
#include "gpuscope/views/view.h"

typedef struct App App;

/* Everything that `u` brings back. */
typedef struct {
    Viewport viewport;
    int64_t cursor;
    Lane lane;
    EventId event; /* the one that was jumped to; NO_EVENT for whatever is under the cursor */
    Range mark;    /* NO_TIME for none */
    Range steps;   /* chosen by number; NO_TIME for none */
    char *filter;  /* owned */
} Position;

typedef struct {
    const char
        *actions; /* names separated by spaces, whose first keys are shown; or =KEYS as they are */
    const char *label;
} Hint;

typedef enum { IN_TIMELINE = 1, IN_TABLE = 2, IN_TEXT = 4, IN_LIST = 8 } Context;

typedef struct {
    Context context; /* which actions apply; 0 for a pane that takes every key itself */
    int (*height)(const App *app, int available); /* of one that opens over the others */
    bool keeps_table;
    void (*draw)(App *app, Box box);
    bool (*handle)(App *app, int key);    /* whether it used the key; may be NULL */
    const Hint *(*hints)(const App *app); /* ends in one with no label */
} Pane;

extern const Pane timeline_pane, table_pane, details_pane, help_pane, warnings_pane, views_pane,
    filter_pane, prompt_pane, slice_pane, slice_result_pane;

/* A list with a current item, scrolled so that it shows. */
typedef struct {
    size_t current, top;
} Scroll;

void scroll_move(Scroll *scroll, int64_t by, size_t count);
void scroll_reveal(Scroll *scroll, size_t count, int height);

typedef struct {
    const View *view;
    Grouping by;
    Target instances_of;
    bool compares; /* with the other run */
    Table table;
    bool is_built; /* for this view; it may still be for another range */
    Range range;   /* that it was, or is being, built for */
    Scroll scroll;
    char sort_key[32]; /* "" for the view's own */
    bool is_reversed;
} Sheet;

typedef enum { PROMPT_SEARCH, PROMPT_GO_TO, PROMPT_SAVE, PROMPT_COMPARE, PROMPT_COUNT } Prompt;

typedef enum {
    FIELD_PATH,
    FIELD_START,
    FIELD_END,
    FIELD_STEPS,
    FIELD_GPUS,
    FIELD_KINDS,
    FIELD_FILTER,
    FIELD_FORMAT,
    FIELD_API,
    FIELD_SCRUB,
    FIELD_COUNT
} SliceField;

typedef struct {
    Editor editors[FIELD_FORMAT];
    bool switches[FIELD_COUNT]; /* Chrome JSON, keep calls, scrub */
    SliceField field;
    bool asks_to_replace, may_replace, is_counted;
    Buffer problem;
    size_t event_count;
    int64_t estimate;
    Buffer written, fetch_line, command_line;
} SliceForm;

/* In order of urgency. One runs at a time, so none needs a lock. */
typedef enum {
    JOB_WRITE,
    JOB_SUBSET,
    JOB_SEARCH,
    JOB_GAP,
    JOB_COUNTERS,
    JOB_COMPARE,
    JOB_ESTIMATE,
    JOB_TABLE,
    JOB_COUNT
} JobId;

/* begin() copies what the job needs into a new state; run() works on that alone, in the background;
 * end() takes the result, unless the job was cancelled, and frees the state. */
typedef struct {
    void *(*begin)(App *app, Progress *progress);
    void (*run)(void *state);
    void (*end)(App *app, void *state, bool is_cancelled);
} Job;

extern const Job write_job, subset_job, search_job, gap_job, counters_job, compare_job,
    estimate_job, table_job;

typedef struct {
    Task task;
    JobId running;
    void *state;
    unsigned wanted; /* a bit for each job */
    int64_t started;
} Worker;

struct App {
    const BrowserOptions *options;
    Terminal *terminal;
    Canvas canvas;
    Layout layout;
    Recording recording;
    const Trace *trace;
    const Catalog *catalog;
    Recording *other; /* the run to compare with, or NULL */
    Subset *subset;
    Messages warnings;
    Worker worker;

    Position position;
    ARRAY(Position) undo;
    bool is_marking; /* from `anchor` to the cursor */
    int64_t anchor;
    Lanes lanes;
    Scroll lane_scroll;
    IndexArray trail;           /* the events that `[` came from */
    ARRAY(double) whole_shares; /* the top strip, until the subset or the width changes */
    int64_t last_step;          /* where the last jump to a step left the cursor */
    int direction;              /* of the search or gap job */
    Subset *matches;

    Sheet sheet, parent_sheet; /* the second is what a list of instances came from */
    TableLayout table_layout;
    int table_width;
    Box table_rows;       /* where they were last drawn */
    bool is_table_pinned; /* a jump from the table does not change what it covers */
    struct {
        int start, end;
    } tabs[MOST_COLUMNS];

    const Pane *focus, *overlay;
    bool is_zoomed, wants_to_quit;
    Properties lines; /* of the details, help or warnings */
    Scroll line_scroll, view_scroll;
    Editor filter_editor, prompt_editors[PROMPT_COUNT];
    Error filter_error;
    Prompt prompt;
    SliceForm slice;
    Buffer message; /* in the status line, until the next key */
    bool is_message_warning;
    Keystroke press; /* where a drag began */
    const char *last_action;
};

/* app.c */
void app_say(App *app, const char *format, ...) PRINTF_LIKE(2);
void app_warn(App *app, const char *format, ...) PRINTF_LIKE(2);
void app_open(App *app, const Pane *overlay);
void app_close(App *app);
const Pane *app_active_pane(const App *app);
/* Pushes the present place for `u`. */
void app_remember(App *app);
/* Goes back to the last place pushed. False if there is none. */
bool app_undo(App *app);
void app_set_filter(App *app, const char *filter, Range steps);
void app_rebuild_lanes(App *app);
/* The marked range, or the one being marked; NO_TIME if there is neither. */
Range app_mark(const App *app);
EventId app_event(const App *app);
/* The whole name of the event or row under the cursor, or NULL. */
const char *app_name(const App *app);

/* worker.c */
void worker_want(App *app, JobId job);
void worker_cancel(App *app, JobId job);
bool worker_is_busy_with(const App *app, JobId job);
/* Ends the running job if it is over, and starts the next. */
void worker_advance(App *app);
void worker_stop(App *app);
/* Whether the running job has taken long enough to be shown. */
bool worker_is_slow(const App *app);

/* navigate.c */
int app_cursor_column(const App *app);
/* Keeps the view within the trace, and the cursor within the view. */
void app_settle_view(App *app);
Range app_whole_range(const App *app);
void app_fit(App *app, Range range);
void app_center_on(App *app, int64_t time);
/* Selects the event and brings it into view; with `fits`, at a zoom that shows it well. */
void app_go_to_event(App *app, EventId event, bool fits);
void app_go_to_lane_of(App *app, EventId event);
void app_zoom(App *app, int direction);
void app_pan(App *app, int direction);
void app_move_cursor(App *app, int cells);
void app_move_lane(App *app, int64_t by);

/* jumps.c */
void jump_to_neighbour(App *app, int direction);
void jump_to_step(App *app, int direction);
void jump_to_gap(App *app, int direction);
void jump_along_links(App *app, int direction);
void jump_to_match(App *app, int direction);
void jump_to_typed(App *app, const char *text);

/* sheet.c */
void sheet_choose(App *app, const View *view);
void sheet_list_instances(App *app, Target target);
/* Returns from a list of instances. False if none is shown. */
bool sheet_go_back(App *app);
void sheet_follow_view(App *app);
void sheet_sort(App *app, int direction);
void sheet_group(App *app, int unused);
void sheet_toggle_row(App *app);
void sheet_enter(App *app);
void sheet_save(App *app, const char *path);
void sheet_compare(App *app, int is_open);
/* After its job was cancelled: the old rows are for another range, and go. */
void sheet_abandon(App *app);
const TableRow *sheet_current_row(const App *app);

/* the panes */
void details_open(App *app);
void details_refresh(App *app);
void help_open(App *app, int unused);
void warnings_open(App *app, int unused);
void text_scroll(App *app, int64_t by);
void filter_open(App *app, int unused);
void prompt_open(App *app, int prompt);
void slice_open(App *app, int unused);
bool slice_form_would_replace(const App *app);
size_t app_view_count(const App *app);
/* Wraps text within the box, and returns the lines it took. */
int draw_wrapped(Canvas *canvas, Box box, const char *text, Style style);
/* A rule with a title, and a note at its right end. */
void draw_rule(Canvas *canvas, Box box, const char *title, const char *note);

/* screen.c, keymap.c and mouse.c */
void screen_draw(App *app);
void screen_draw_progress(Canvas *canvas, Box box, const Progress *progress, const char *advice);
void keymap_handle(App *app, int key);
/* Adds the first key of each named action. */
void keymap_add_keys(Buffer *out, const char *names);
void mouse_handle(App *app, Keystroke stroke);

#endif
