/* The table pane's keys that open a prompt: saving, comparing with another run, and SQL. */
#ifndef GPUSCOPE_UI_PANES_TABLE_COMMANDS_H
#define GPUSCOPE_UI_PANES_TABLE_COMMANDS_H

#include "../app.h"

void table_ask_save(App *app, int unused);
/* Asks for the other run, or ends a comparison. */
void table_toggle_compare(App *app, int unused);

void table_ask_sql(App *app, int unused);

#endif
