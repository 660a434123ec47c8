/* What panes are made of. */
#ifndef GPUSCOPE_UI_PANE_H
#define GPUSCOPE_UI_PANE_H

#include <stddef.h>
#include <stdint.h>

#include "terminal/terminal.h"

/* What a pane provides. Each owns its state, and the rest of the browser reaches it through these
 * callbacks. It needs `draw` and those that its place on the screen and its keys lead to. */
typedef struct App App;

/* The first two take the focus in turn, and the advice lies between them. A comparison takes the
 * place of the timeline. The others open over them, one at a time. */
typedef enum {
    NO_PANE,
    PANE_TIMELINE,
    PANE_TABLE,
    PANE_ADVICE,
    PANE_COMPARE,
    PANE_FLAME,
    PANE_HEAT,
    PANE_DETAILS,
    PANE_HELP,
    PANE_WARNINGS,
    PANE_MENU,
    PANE_FILTER,
    PANE_PROMPT,
    PANE_SLICE,
    PANE_SLICE_RESULT,
    PANE_COUNT
} PaneId;

/* Which rows of the keymap apply. */
typedef enum {
    IN_TIMELINE = 1,
    IN_TABLE = 2,
    IN_TEXT = 4,
    IN_LIST = 8,
    IN_FLAME = 16,
    IN_HEAT = 32
} Context;

/* What every pane is told of, open or not. */
typedef enum {
    NOTICE_KEY,       /* a key has been handled */
    NOTICE_FRAME,     /* a frame is about to be drawn, perhaps at a new size */
    NOTICE_RECORDING, /* a prediction is shown now, or another, or none; NOTICE_SUBSET follows */
    NOTICE_SUBSET,    /* other events are chosen now */
    NOTICE_FILTER_FAILED, /* the app's message says why */
    NOTICE_MARK,          /* the marked range was set or cleared */
    NOTICE_LAYERS,        /* the layers and the roles of memory are known now */
    NOTICE_UNDO,          /* an earlier position was brought back */
} Notice;

typedef struct {
    /* Names of actions separated by spaces, whose first keys are shown; or "=KEYS" as they are. */
    const char *actions;
    const char *label;
} Hint;

typedef struct {
    Context context;   /* 0 for a pane that takes every key itself */
    bool keeps_table;  /* the table stays in sight while it is open */
    bool has_own_zoom; /* closing it ends any enlarging */

    size_t state_size; /* its state starts zeroed */
    void (*set_up)(App *app);
    void (*tear_down)(App *app);
    bool (*open)(App *app); /* false to stay closed */
    void (*notice)(App *app, Notice notice);

    int (*height)(const App *app, int available); /* the lines it would like */
    void (*draw)(App *app, Box box);
    const Hint *(*hints)(const App *app); /* ends in one with no label */
    /* The status line, while it has the focus: a part in bold, and the rest. */
    void (*describe)(const App *app, Buffer *name, Buffer *rest);
    const char *(*name)(const App *app); /* the whole name under its cursor, or NULL */

    void (*handle)(App *app, int key); /* for a pane without a context */
    void (*move)(App *app, int64_t lines);
    void (*enter)(App *app);
    void (*fold)(App *app);
    /* These take the place of what the same keys do on the timeline and in the table. */
    void (*move_sideways)(App *app, int places);
    void (*zoom)(App *app, int direction);
    void (*regroup)(App *app);
    void (*reverse)(App *app);
    bool (*go_back)(App *app); /* false if there is nothing to undo but opening it */
    void (*mouse)(App *app, Keystroke stroke);
} Pane;

/* Runs one job at a time in the background, so that nothing blocks the keyboard or needs a lock. */

/* In order of urgency. The last four give way to the others, and are then done again. */
typedef enum {
    JOB_WRITE,
    JOB_SUBSET,
    JOB_SEARCH,
    JOB_GAP,
    JOB_PATH,
    JOB_COUNTERS,
    JOB_COMPARE,
    JOB_FLAME,
    JOB_HEAT,
    JOB_SAVE,
    JOB_ESTIMATE,
    JOB_TABLE,
    JOB_ADVICE,
    JOB_FILES,
    JOB_COUNT
} JobId;

/* begin() copies what the job needs into a new state; run() works on that alone, in the background;
 * end() takes the result, unless the job was cancelled, and frees the state. */
typedef struct {
    JobId id;
    void *(*begin)(App *app, Progress *progress);
    void (*run)(void *state);
    void (*end)(App *app, void *state, bool is_cancelled);
} Job;

typedef struct {
    Task task;
    const Job *running; /* the latest to have been started */
    void *state;
    const Job *wanted[JOB_COUNT];
    int64_t started;
} Worker;

/* A newer request cancels a running one of the same job. */
void worker_want(Worker *worker, const Job *job);
void worker_cancel(Worker *worker, JobId job);
/* Ends the running job if it is over, and starts the next. */
void worker_advance(Worker *worker, App *app);
/* Cancels the job and waits for its end, so that what it reads can be freed. */
void worker_drop(Worker *worker, App *app, JobId job);
void worker_stop(Worker *worker, App *app);

/* Whether the job is wanted, or running and not cancelled. */
bool worker_is_busy_with(const Worker *worker, JobId job);
/* Whether any job that does not give way is running or wanted. */
bool worker_has_urgent_job(const Worker *worker);
/* The running job if it has taken long enough to be shown; else JOB_COUNT. */
JobId worker_slow_job(const Worker *worker);

static inline bool job_is_urgent(JobId job)
{
    return job < JOB_ESTIMATE;
}

/* A text field that edits like a shell line and keeps a history. A zeroed one is empty. */
typedef struct {
    Buffer text;
    size_t caret; /* in bytes */
    Messages history;
    size_t steps_back; /* into the history; 0 for the line being typed */
    Buffer draft;      /* that line, while an older one is shown */
} Editor;

void editor_set(Editor *editor, const char *text);
void editor_remember(Editor *editor);
void editor_free(Editor *editor);

static inline const char *editor_text(const Editor *editor)
{
    return buffer_text(&editor->text);
}

/* Puts the text in place of so many bytes before the caret. */
void editor_replace_word(Editor *editor, size_t length, Text text);
/* Returns whether the text changed. */
bool editor_handle(Editor *editor, int key);
/* Scrolls so that the caret shows. `error_column`, from 1, is marked unless it is 0. */
void editor_draw(const Editor *editor, Canvas *canvas, Box box, bool has_focus, int error_column);

/* A list with a current item, scrolled so that it shows. */
typedef struct {
    size_t current, top;
} Scroll;

void scroll_move(Scroll *scroll, int64_t by, size_t count);
void scroll_reveal(Scroll *scroll, size_t count, int height);

/* Small things that several panes draw. */

/* Wraps text within the box, and returns the lines it took. */
int draw_wrapped(Canvas *canvas, Box box, const char *text, Style style);
/* A rule with a title, and a note at its right end. */
void draw_rule(Canvas *canvas, Box box, const char *title, const char *note);
void draw_progress(Canvas *canvas, Box box, const Progress *progress, const char *advice);

static inline bool box_has_line(Box box, int y)
{
    return y >= box.y && y < box.y + box.height;
}

#endif
