/* What the table pane shows, and in which order. */
#ifndef GPUSCOPE_UI_PANES_TABLE_CONTENTS_H
#define GPUSCOPE_UI_PANES_TABLE_CONTENTS_H

#include "../app.h"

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
void table_fold_row(App *app);

/* The view that is shown, and whether its rows are there yet. */
const View *table_view(const App *app);
bool table_is_built(const App *app);
/* NULL, and a missing value, if there is no row or no such column. */
const TableRow *table_current_row(const App *app);
Value table_current_value(const App *app, const char *key);

#endif
