/* Keeps the current item of a list within it, and in sight. */
#include "pane.h"

void scroll_move(Scroll *scroll, int64_t by, size_t count)
{
    int64_t last = MAX((int64_t)count - 1, 0);
    scroll->current = (size_t)CLAMP(saturating_add((int64_t)scroll->current, by), 0, last);
}

void scroll_reveal(Scroll *scroll, size_t count, int height)
{
    size_t shown = (size_t)MAX(height, 1);
    scroll_move(scroll, 0, count);
    scroll->top = MIN(scroll->top, MIN(scroll->current, count > shown ? count - shown : 0));
    if (scroll->current >= scroll->top + shown)
        scroll->top = scroll->current + 1 - shown;
}
