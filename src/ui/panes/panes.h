/* The panes, and what several of them use. */
#ifndef GPUSCOPE_UI_PANES_PANES_H
#define GPUSCOPE_UI_PANES_PANES_H

#include <limits.h>

#include "../app.h"
#include "gpuscope/analysis/comparison.h"

/* The panes, for the browser to put together. */
extern const Pane timeline_pane, table_pane, advice_pane, flame_pane, heat_pane, details_pane,
    help_pane, warnings_pane, menu_pane, compare_pane, filter_pane, prompt_pane, slice_pane,
    slice_result_pane;
/* For a report, in place of the table and details panes. */
extern const Pane report_pane, entry_pane;

/* That of the best finding; "" if there is none. */
const char *advice_what_if(const App *app);

/* The details pane shows the position's event when it is opened. This is for a report. */
void details_open_entry(App *app, size_t entry);

/* What is compared: this run and another, or two parts of this one. */
typedef struct {
    char path[PATH_MAX];         /* of the other run; or "" */
    ShortText parts[SIDE_COUNT]; /* such as "step:3"; or "" */
    int own_side;
} Comparing;

/* NULL if nothing is. */
const Comparing *compare_current(const App *app);
/* The request's filters are in `filters`, which the caller frees. */
CompareRequest compare_request(const App *app, const char *filter, Buffer filters[SIDE_COUNT],
                               Progress *progress);
/* Asks what to compare with, or ends a comparison. */
void compare_toggle(App *app, int unused);
void compare_swap(App *app, int unused);

/* Asks for one line of text. Each prompt has a history of its own. */
typedef struct {
    const char *label;
    void (*accept)(App *app, const char *text); /* never with empty text */
    Completer *complete;                        /* may be NULL */
} Prompt;

/* The prompt must be static. */
void prompt_open(App *app, const Prompt *prompt, const char *text);

/* A scrolling list of named lines, as the details, help and warnings are. */
typedef struct {
    Properties lines;
    int top; /* the first line of the screen that is shown, after wrapping */
} TextLines;

typedef struct {
    const char *title;
    Style name_style;
    bool has_headings;    /* a name without a value is one */
    bool leads_with_name; /* the first value is bold */
    bool shortens_name;   /* and takes only a part of the box */
} TextLook;

/* Empties it and scrolls to the top. */
void text_lines_clear(TextLines *text);
void text_lines_scroll(TextLines *text, int64_t by);
void text_lines_draw(TextLines *text, Canvas *canvas, Box box, const TextLook *look);
const Hint *text_lines_hints(const App *app);

/* From digests to the trace of one rank. */

/* Asks the browser to open the trace of an event's rank, at `count` steps from the index `first`,
 * or with none as a whole. If it is on another host, the status line and the clipboard get the
 * command instead. */
void visit_steps(App *app, EventId event, size_t first, size_t count);
/* The same for the rank and step of a row. */
void visit_target(App *app, Target target);

#endif
