/* The full-screen browser. */
#ifndef GPUSCOPE_UI_BROWSER_H
#define GPUSCOPE_UI_BROWSER_H

#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

typedef struct {
    const char *const *paths;
    size_t path_count;
    LoadOptions load;
    Criteria criteria;
    Range range; /* marked at the start, unless it is ALL_TIME */
    int64_t batch_size;
    bool is_ascii, has_mouse, has_colour;
} BrowserOptions;

/* Loads the files and runs until the user quits. The terminal is restored before it returns. */
bool browser_run(const BrowserOptions *options, Error *error);

typedef struct {
    const char *section, *keys, *help; /* the keys are separated by spaces */
} KeyHelp;

/* Every key binding, for help and for checking the manual. False past the last. */
bool browser_key_help(size_t index, KeyHelp *help);

#endif
