/* Finds a catalog's layers once. */
#include "finders.h"

const Layers *catalog_layers(const Catalog *catalog)
{
    Layers *known = atomic_load(catalog->layers);
    if (known)
        return known;
    Layers *found = memory_zeroed(1, sizeof *found);
    found->places = memory_zeroed(catalog->trace->events.count, sizeof *found->places);
    layers_find_by_modules(found, catalog);
    if (!found->count && catalog_steps(catalog)->are_of_network)
        layers_find_by_kernels(found, catalog);
    if (atomic_compare_exchange_strong(catalog->layers, &known, found))
        return found;
    layers_free(found);
    return known;
}
