/* From keys to actions. */
#ifndef GPUSCOPE_UI_KEYMAP_H
#define GPUSCOPE_UI_KEYMAP_H

#include "app.h"

void keymap_handle(App *app, int key);
/* Whether the key does no more than move on the timeline. */
bool keymap_only_moves(int key);
/* Whether the keys of a Hint would do something now. */
bool keymap_works(const App *app, const char *names);
/* Adds the keys of a Hint. */
void keymap_add_keys(Buffer *out, const char *names);

#endif
