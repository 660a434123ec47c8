/* The timeline and the flame graph as SVG, for light and dark. These append to `out`. */
#ifndef GPUSCOPE_RENDER_PICTURE_H
#define GPUSCOPE_RENDER_PICTURE_H

#include "gpuscope/render/flame.h"

typedef enum {
    PICTURE_ALONE,   /* a file of its own, with every row */
    PICTURE_IN_PAGE, /* small, with the rows that the first screen would show */
} PictureUse;

/* Each event is a box of its own, unless there are too many; then only the tiniest are joined. The
 * subset must be indexed, and the trace loaded with ACCOUNT_DEMAND(NEED_COUNTERS). */
void picture_write_timeline(Buffer *out, const Selection *selection, PictureUse use);
void picture_write_flame(Buffer *out, const Flame *flame);

#endif
