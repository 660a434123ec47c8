/* The mouse: click to choose, wheel to zoom or scroll, drag to mark. */
#ifndef GPUSCOPE_UI_MOUSE_H
#define GPUSCOPE_UI_MOUSE_H

#include "app.h"

void mouse_handle(App *app, Keystroke stroke);

#endif
