/* What the user sees and may do while the run loads. */
#ifndef GPUSCOPE_UI_OPENING_H
#define GPUSCOPE_UI_OPENING_H

#include "app.h"

typedef ARRAY(Keystroke) Keystrokes;

typedef enum { OPENING_DONE, OPENING_GIVEN_UP, OPENING_FAILED } OpeningResult;

/* Opens the App's terminal and its run, and when done sets it up. `waiting` gets the keys that
 * could not be answered yet. Whatever the result, the caller closes the terminal. */
OpeningResult opening_run(App *app, Keystrokes *waiting, Error *error);

#endif
