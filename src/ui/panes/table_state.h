/* The table pane's own state, which only its files read. */
#ifndef GPUSCOPE_UI_PANES_TABLE_STATE_H
#define GPUSCOPE_UI_PANES_TABLE_STATE_H

#include "../app.h"
#include "../scroll.h"
#include "gpuscope/render/table_layout.h"

typedef struct {
    const View *view;
    Grouping by;
    Target instances_of;
    bool compares; /* with the other run */
    Table table;
    bool is_built; /* for this view; it may still be for another range */
    Range range;   /* that it was, or is being, built for */
    Scroll scroll;
    char sort_key[128]; /* "" for the view's own */
    bool is_reversed;
} ShownTable;

/* The columns of the screen that a view's tab takes; none if it is not drawn. */
typedef struct {
    int start, end;
} Tab;

typedef struct {
    ShownTable shown;
    ShownTable parent;        /* what a list of instances came from */
    const View *earlier_view; /* that `q` returns to, or NULL */
    TableLayout layout;       /* of the rows near those in sight; zeroed when it is out of date */
    int layout_width;
    Box rows;        /* where they were last drawn */
    ARRAY(Tab) tabs; /* for each view */
    Buffer sql;      /* the last query */
    Error sql_error; /* why it has no rows; its message is "" if it ran */
    Buffer save_path;
    Buffer other_path; /* of the run to compare with */
    OpenRun *other;    /* that run, or NULL */
} TablePane;

static inline TablePane *table_of(const App *app)
{
    return app->states[PANE_TABLE];
}

/* The index of the row under the cursor, or NO_ROW_INDEX. */
static inline uint32_t shown_current_row(const ShownTable *shown)
{
    return shown->scroll.current < shown->table.order.count
               ? shown->table.order.items[shown->scroll.current]
               : NO_ROW_INDEX;
}

/* `coverage` says what the table covers, and `why_empty` stands in place of rows if it has none. */
void table_pane_draw(App *app, Box box, const char *coverage, const char *why_empty);
/* The lines that the table would like while it has the focus; 0 for no more than usual. */
int table_pane_height(const App *app, int available);

#endif
