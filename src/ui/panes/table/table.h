/* What the files of the table pane share. */
#ifndef GPUSCOPE_UI_PANES_TABLE_TABLE_H
#define GPUSCOPE_UI_PANES_TABLE_TABLE_H

#include "../../app.h"
#include "gpuscope/render/table_layout.h"

/* The table pane's own state, which only its files read. */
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
    Box rows; /* where they were last drawn */
    Tab tabs[MOST_TABS];
    Buffer sql;      /* the last query */
    Error sql_error; /* why it has no rows; its message is "" if it ran */
    Buffer save_path;
    size_t column_set; /* of the kernel table's further columns */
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

/* The table pane's keys that open a prompt: saving, and SQL. */
void table_ask_save(App *app, int unused);
void table_ask_sql(App *app, int unused);

/* The fields that the kernel table has as columns, and the key that goes through them. */
const char *table_field_columns(const App *app);
void table_next_columns(App *app, int unused);

/* What the table pane shows, and in which order. */
void table_choose(App *app, const View *view);
/* The same by the place of its tab, and it takes the focus. */
void table_choose_tab(App *app, int index);
/* The same with a way back, which table_leave() takes; that also leaves a list of instances. */
void table_visit(App *app, const View *view);
bool table_can_leave(const App *app);
void table_leave(App *app);
/* What a table of this view would cover now: the mark, the whole run, or the time in view. */
Range table_range_for(const App *app, const View *view);
/* The same in words, for a range that a table covers. */
ShortText table_range_words(const App *app, Range range);
void table_list_instances(App *app, Target target);
/* Returns from a list of instances. False if none is shown. */
bool table_go_back(App *app);
/* Builds the table again: always, or if it should now cover another range. */
void table_rebuild(App *app);
void table_follow_view(App *app);
/* After its job was cancelled: the old rows are for another range, and go. */
void table_abandon(App *app);
/* Rows point into the recording that they were built from, so none may outlive a prediction. */
void table_forget_recording(App *app);

/* By the next column in that direction; with 0, the other way round. */
void table_sort_by_next(App *app, int direction);
bool table_can_regroup(const App *app);
void table_group_by_next(App *app);
void table_ask_grouping(App *app, int unused);
void table_fold_row(App *app);

/* The view that is shown, and whether its rows are there yet. */
const View *table_view(const App *app);
bool table_is_built(const App *app);
/* NULL, and a missing value, if there is no row or no such column. */
const TableRow *table_current_row(const App *app);
Value table_current_value(const App *app, const char *key);

/* The result of a query, as a table of the table pane. */

/* It stands in the place of a view, and is built by sql_table_build(). */
extern const View sql_view;

/* The table must be freed whatever the result. */
bool sql_table_build(const char *text, ViewRequest request, Table *table, Error *error);
/* Adds what is wrong with a query, and where. */
void sql_add_error(Buffer *out, const char *text, const Error *error);

#endif
