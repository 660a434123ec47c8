/* Makes an App, readies its panes once its run is open, and frees it. */
#ifndef GPUSCOPE_UI_SETUP_H
#define GPUSCOPE_UI_SETUP_H

#include "app.h"

App *app_new(const BrowserOptions *options);
/* The App needs its terminal and an open run. */
void app_set_up(App *app);
/* Closes its run, but not the terminal. */
void app_free(App *app);

#endif
