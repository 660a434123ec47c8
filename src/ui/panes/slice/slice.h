/* What the files of the slice pane share. */
#ifndef GPUSCOPE_UI_PANES_SLICE_SLICE_H
#define GPUSCOPE_UI_PANES_SLICE_SLICE_H

#include "../../app.h"
#include "gpuscope/recording/slice.h"

/* The slice pane's own state, and the jobs that measure and write what it says. */

/* The items from ITEM_FORMAT on are switches, and those before it text. */
typedef enum {
    ITEM_PATH,
    ITEM_START,
    ITEM_END,
    ITEM_STEPS,
    ITEM_GPUS,
    ITEM_KINDS,
    ITEM_FILTER,
    ITEM_FORMAT,
    ITEM_API,
    ITEM_SCRUB,
    ITEM_COUNT
} FormItem;

typedef struct {
    Editor editors[ITEM_FORMAT];
    bool switches[ITEM_COUNT]; /* Chrome JSON, keep calls, scrub */
    FormItem field;
    bool asks_to_replace, may_replace, is_counted;
    Buffer problem;
    size_t event_count;
    int64_t estimate;
    bool is_edited; /* the field was typed in, so Tab completes it before it moves on */
} SliceForm;

static inline SliceForm *slice_form_of(const App *app)
{
    return app->states[PANE_SLICE];
}

extern const Job estimate_job, write_job;

bool slice_form_would_replace(const App *app);

/* The pane that says what was written, and how to fetch it. */

/* `command` is the line that would cut the same slice. */
void slice_result_open(App *app, const SliceResult *result, size_t event_count,
                       const char *command);

#endif
