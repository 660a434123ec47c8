/* What keys do, beyond moving and jumping. Each takes the argument in its row of the keymap. */
#ifndef GPUSCOPE_UI_ACTIONS_H
#define GPUSCOPE_UI_ACTIONS_H

#include "app.h"

enum { ONE_PAGE = 1 << 20, TO_THE_END = 1 << 30 };

void action_move(App *app, int by);
void action_move_sideways(App *app, int by);
void action_zoom(App *app, int direction);
void action_regroup(App *app, int unused);
/* Its argument is a PaneId. */
void action_open(App *app, int pane);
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
void action_undo(App *app, int unused);
/* With 1 it quits when there is nothing left to back out of. */
void action_back(App *app, int may_quit);
/* Whether `q` would go back, and not quit. */
bool action_has_way_back(const App *app);
void action_repaint(App *app, int unused);

void action_ask_what_if(App *app, int unused);

#endif
