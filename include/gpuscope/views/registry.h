/* All views. A trace with timestamps has one set of them, and a report without has another. */
#ifndef GPUSCOPE_VIEWS_REGISTRY_H
#define GPUSCOPE_VIEWS_REGISTRY_H

#include "gpuscope/views/view.h"

/* The place of a view that repeats others at great length. */
enum { ONLY_BY_NAME = -1 };

/* The broad questions under which views and actions are listed. */
typedef enum {
    THEME_FIX,
    THEME_GPU,
    THEME_CODE,
    THEME_RANKS,
    THEME_MEMORY,
    THEME_PLACE,
    THEME_SHARE,
    THEME_COUNT
} Theme;

const char *theme_title(Theme theme);

typedef struct {
    const View *view;
    int summary_place; /* where `summary` prints it, lowest first; a report's goes by its name */
    Theme theme;
    ContentSet shows; /* it has rows only with one of these; 0 if it always may */
    bool is_brief;    /* a plain summary has it */
} ViewRow;

static inline bool view_row_has_data(const ViewRow *row, ContentSet contents)
{
    return !row->shows || (row->shows & contents);
}

typedef struct {
    const ViewRow *rows; /* the first of those with data get the tabs */
    size_t count;
    bool has_timeline;
    void (*add_headline)(Buffer *out, const Subset *subset);
    const View *(*first_for)(const Trace *trace); /* the one that the browser opens on */
} ViewSet;

/* A report's views take the names of their timed counterparts. Those of digests are some of the
 * timed ones. */
extern const ViewSet timed_views, digest_views, report_views;

/* The one place where they are chosen between. */
const ViewSet *views_for(const Trace *trace);
/* NULL past the last. */
const View *views_at(const ViewSet *set, size_t index);
/* By its name, its plural or Paddle's name, in any case; or NULL. */
const View *views_find(const ViewSet *set, Text name);

typedef ARRAY(const View *) ViewList;

/* Adds the views of a whole summary, in its order: the timed ones if the trace is NULL. */
void views_list_for_summary(ViewList *views, const Trace *trace);

/* Not in any set: the events behind a row of another table, or the work that a call launched. */
extern const View instances_view;
/* Nor are these, which are for the flame graph: the sample view from the top down, and the tree
 * view down to the GPU's work. */
extern const View sample_tree_view, work_tree_view;

#endif
