/* What a pane provides. Each owns its state, and the rest of the browser reaches it through these
 * callbacks. It needs `draw` and those that its place on the screen and its keys lead to. */
#ifndef GPUSCOPE_UI_PANE_H
#define GPUSCOPE_UI_PANE_H

#include "terminal.h"

typedef struct App App;

/* The first two take the focus in turn, and the verdict lies between them. The others open over
 * them, one at a time. */
typedef enum {
    NO_PANE,
    PANE_TIMELINE,
    PANE_TABLE,
    PANE_VERDICT,
    PANE_FLAME,
    PANE_HEAT,
    PANE_DETAILS,
    PANE_HELP,
    PANE_WARNINGS,
    PANE_VIEWS,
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
    bool (*go_back)(App *app); /* false if there is nothing to undo but opening it */
    void (*mouse)(App *app, Keystroke stroke);
} Pane;

#endif
