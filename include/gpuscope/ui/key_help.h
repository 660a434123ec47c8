/* The keys of the browser, as text. */
#ifndef GPUSCOPE_UI_KEY_HELP_H
#define GPUSCOPE_UI_KEY_HELP_H

#include "gpuscope/views/registry.h"

typedef struct {
    const char *section, *keys; /* the keys are separated by spaces */
    const char *help;           /* NULL if the one before speaks for it too */
    unsigned contexts;          /* a bit for each kind of pane in which they work */
    const char *name;
    const char *title, *purpose; /* in the list of views and actions; NULL if it is not there */
    Theme theme;
} KeyHelp;

/* Every key binding, for help and for checking the manual. False past the last. */
bool keymap_help(size_t index, KeyHelp *help);

#endif
