/* The two ways to find layers. */
#ifndef GPUSCOPE_MEANING_LAYERS_FINDERS_H
#define GPUSCOPE_MEANING_LAYERS_FINDERS_H

#include "gpuscope/meaning/layers.h"

/* Anything may come twice by chance. */
enum { FEWEST_LAYERS = 3 };
/* Layers hold at least this share of the kernels in which they are sought. */
#define LEAST_LAYER_SHARE 0.2

static inline void place_in_layer(Layers *layers, EventId work, int64_t layer, int64_t position)
{
    if (layer >= UINT16_MAX)
        return;
    layers->places[work] = (LayerPlace){(uint16_t)(layer + 1), (uint16_t)MIN(position, UINT16_MAX)};
    layers->count = MAX(layers->count, layer + 1);
}

void layers_find_by_modules(Layers *layers, const Catalog *catalog);
void layers_find_by_kernels(Layers *layers, const Catalog *catalog);

#endif
