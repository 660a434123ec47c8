/* Draws a heat map: a line a rank or host, and a column a step. */
#ifndef GPUSCOPE_RENDER_HEAT_H
#define GPUSCOPE_RENDER_HEAT_H

#include "gpuscope/analysis/ranks.h"
#include "gpuscope/render/canvas.h"

/* Above and below the lines of ranks: the worst hosts, the steps' numbers, and those out of sight.
 */
enum { HEAT_FRAME_LINES = 3 };

typedef struct {
    const Catalog *catalog;
    const HeatMap *map;
    const HeatOrder *order;
    bool is_by_host;
    size_t top, line, column; /* the first line in sight, and the cursor */
} HeatPicture;

static inline size_t heat_line_count(const HeatPicture *picture)
{
    return picture->is_by_host ? picture->order->hosts.count : picture->order->ranks.count;
}

static inline const HeatLine *heat_line(const HeatPicture *picture, size_t index)
{
    return picture->is_by_host ? &picture->order->hosts.items[index]
                               : &picture->order->ranks.items[index];
}

void heat_draw(const HeatPicture *picture, Canvas *canvas, Box box);
/* "step 7", "steps 8-11", or a time. */
ShortText heat_column_label(const HeatPicture *picture, size_t column);
/* "+1.20 ms". */
ShortText heat_excess_text(double excess);

#endif
