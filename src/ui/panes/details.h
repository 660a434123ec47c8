/* The details pane shows the position's event when it is opened. This is for a report. */
#ifndef GPUSCOPE_UI_PANES_DETAILS_H
#define GPUSCOPE_UI_PANES_DETAILS_H

#include "../app.h"

void details_open_entry(App *app, size_t entry);

#endif
