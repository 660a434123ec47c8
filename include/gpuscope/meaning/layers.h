/* The layers of a model: the block that it repeats, by its modules or else by its kernels alone. */
#ifndef GPUSCOPE_MEANING_LAYERS_H
#define GPUSCOPE_MEANING_LAYERS_H

#include "gpuscope/meaning/catalog.h"

enum { NO_LAYER = -1 };

/* Where a piece of GPU work is in its model. */
typedef struct {
    uint16_t layer; /* from 1; 0 for work outside the blocks */
    uint16_t
        position; /* of a kernel among its layer's, from 0; the backward pass goes on counting */
} LayerPlace;

typedef struct Layers {
    LayerPlace *places;      /* for each event */
    NumberMap module_layers; /* by a module's name, from 0; empty if they were found by kernels */
    int64_t count;
} Layers;

/* They are found when they are first asked for, from any thread. The trace must be loaded with
 * LINKED_DEMAND(), and whole. */
const Layers *catalog_layers(const Catalog *catalog);
/* For drawing, which cannot wait: NULL until they have been found. */
static inline const Layers *catalog_known_layers(const Catalog *catalog)
{
    return atomic_load(catalog->layers);
}

/* Settles what inferred steps that may be layers are, if their kernels tell. */
void catalog_tell_steps_from_layers(Catalog *catalog);
void layers_free(Layers *layers);

static inline int64_t layer_of_work(const Layers *layers, EventId work)
{
    return (int64_t)layers->places[work].layer - 1;
}

#endif
