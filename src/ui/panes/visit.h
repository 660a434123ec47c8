/* From digests to the trace of one rank. */
#ifndef GPUSCOPE_UI_PANES_VISIT_H
#define GPUSCOPE_UI_PANES_VISIT_H

#include "../app.h"

/* Asks the browser to open the trace of an event's rank, at `count` steps from the index `first`,
 * or with none as a whole. If it is on another host, the status line and the clipboard get the
 * command instead. */
void visit_steps(App *app, EventId event, size_t first, size_t count);
/* The same for the rank and step of a row. */
void visit_target(App *app, Target target);

#endif
