/* From digests to the trace of one rank. */
#ifndef GPUSCOPE_UI_PANES_VISIT_H
#define GPUSCOPE_UI_PANES_VISIT_H

#include "../app.h"

/* Asks the browser to open the trace of a source at these steps, or NO_TIME for the whole. If it is
 * on another host, the status line and the clipboard get the command instead. */
void visit_trace(App *app, uint32_t source, Range steps);
/* The same for the rank and step of a row. */
void visit_target(App *app, Target target);

#endif
