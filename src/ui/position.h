/* Changing the filter and the chosen steps, and undoing changes of position. */
#ifndef GPUSCOPE_UI_POSITION_H
#define GPUSCOPE_UI_POSITION_H

#include "app.h"

/* The subset follows when its job is done. */
void position_set_filter(App *app, const char *filter, Range steps);
/* Pushes the present position for `u`. */
void position_remember(App *app);
/* Goes back to the last position pushed. False if there is none. */
bool position_undo(App *app);

/* Likewise for the what-ifs, a line each; "" shows the recording again. */
void position_set_what_ifs(App *app, const char *lines);
void position_add_what_if(App *app, const char *what_if);
void position_free(Position *position);

#endif
