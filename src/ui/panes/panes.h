/* The panes, for the browser to put together. */
#ifndef GPUSCOPE_UI_PANES_PANES_H
#define GPUSCOPE_UI_PANES_PANES_H

#include "../pane.h"

extern const Pane timeline_pane, table_pane, verdict_pane, flame_pane, heat_pane, details_pane,
    help_pane, warnings_pane, views_pane, filter_pane, prompt_pane, slice_pane, slice_result_pane;
/* For a report, in place of the table and details panes. */
extern const Pane report_pane, entry_pane;

#endif
