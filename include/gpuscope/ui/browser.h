/* The full-screen browser. */
#ifndef GPUSCOPE_UI_BROWSER_H
#define GPUSCOPE_UI_BROWSER_H

#include "gpuscope/recording/run.h"
#include "gpuscope/views/view.h"

typedef struct {
    RunRequest run; /* its range is marked at the start */
    const char *const *what_ifs;
    size_t what_if_count;
    const char *against; /* a run to compare with from the start; or NULL */
    ViewSettings settings;
    bool is_ascii, has_mouse, has_colour;
} BrowserOptions;

/* Loads the files and runs until the user quits. The terminal is restored before it returns. */
bool browser_run(const BrowserOptions *options, Error *error);

#endif
