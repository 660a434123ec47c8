/* Asks for one line of text. Each prompt has a history of its own. */
#ifndef GPUSCOPE_UI_PANES_PROMPT_H
#define GPUSCOPE_UI_PANES_PROMPT_H

#include "../app.h"

typedef struct {
    const char *label;
    void (*accept)(App *app, const char *text); /* never with empty text */
} Prompt;

/* The prompt must be static. */
void prompt_open(App *app, const Prompt *prompt, const char *text);
/* A path as it was typed. No shell is here to expand "~/", and "-" is no stream. */
void prompt_set_path(Buffer *path, const char *typed);

#endif
