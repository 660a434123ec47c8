/* Draws one frame. */
#ifndef GPUSCOPE_UI_SCREEN_H
#define GPUSCOPE_UI_SCREEN_H

#include "app.h"

void screen_draw(App *app);

#endif
