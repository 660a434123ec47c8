/* Where each part of the screen goes. */
#ifndef GPUSCOPE_UI_LAYOUT_H
#define GPUSCOPE_UI_LAYOUT_H

#include "gpuscope/render/canvas.h"

typedef struct {
    Box title, axis, lanes, advice, table, overlay, status, hints;
} Layout;

typedef struct {
    int width, height;
    int axis_lines, lane_count;
    int overlay_height; /* 0 for none */
    bool shows_timeline, shows_advice, shows_table;
    int table_lines; /* that the table would like, while it has the focus; else 0 */
} LayoutRequest;

/* A pure function: the boxes never overlap and lie within the screen, at any size. */
Layout layout_compute(LayoutRequest request);

#endif
