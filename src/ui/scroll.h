/* A list with a current item, scrolled so that it shows. */
#ifndef GPUSCOPE_UI_SCROLL_H
#define GPUSCOPE_UI_SCROLL_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t current, top;
} Scroll;

void scroll_move(Scroll *scroll, int64_t by, size_t count);
void scroll_reveal(Scroll *scroll, size_t count, int height);

#endif
