/* Lighting the critical path on the timeline. */
#ifndef GPUSCOPE_UI_PANES_PATH_H
#define GPUSCOPE_UI_PANES_PATH_H

#include "../app.h"

void path_toggle(App *app, int unused);
/* Finds it anew if it is lit, as when another recording is shown. */
void path_refresh(App *app);

#endif
