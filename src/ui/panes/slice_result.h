/* The pane that says what was written, and how to fetch it. */
#ifndef GPUSCOPE_UI_PANES_SLICE_RESULT_H
#define GPUSCOPE_UI_PANES_SLICE_RESULT_H

#include "../app.h"
#include "gpuscope/recording/slice.h"

/* `command` is the line that would cut the same slice. */
void slice_result_open(App *app, const SliceResult *result, size_t event_count,
                       const char *command);

#endif
