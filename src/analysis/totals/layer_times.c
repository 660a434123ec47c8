/* Sums kernels by their place in a layer, and by layer. */
#include "gpuscope/analysis/totals.h"

#include "gpuscope/meaning/layers.h"

static int compare_kernels(const void *first_item, const void *second_item)
{
    const LayerKernel *first = first_item;
    const LayerKernel *second = second_item;
    if (first->position != second->position)
        return COMPARE(first->position, second->position);
    return first->time.total != second->time.total ? COMPARE(second->time.total, first->time.total)
                                                   : COMPARE(first->slowest, second->slowest);
}

LayerTimes layer_times_measure(const Selection *selection)
{
    const Trace *trace = selection->trace;
    const Layers *layers = catalog_layers(selection->catalog);
    LayerTimes times = {0};
    AUTO(interner_free) Interner keys = {0};
    ARRAY_EXTEND(times.layers, (size_t)layers->count);
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);) {
        int64_t duration = trace->events.duration[walk.event];
        LayerPlace place = layers->places[walk.event];
        times.all = saturating_add(times.all, duration);
        if (!place.layer)
            continue;
        uint32_t key[] = {place.position, trace->events.name[walk.event]};
        size_t index = interner_add(&keys, key, sizeof key);
        if (index == times.kernels.count)
            ARRAY_PUSH(times.kernels, (LayerKernel){place.position, walk.event, {0}});
        LayerKernel *kernel = &times.kernels.items[index];
        kernel->slowest = duration > kernel->time.most ? walk.event : kernel->slowest;
        totals_add(&kernel->time, duration);
        times.layers.items[place.layer - 1] =
            saturating_add(times.layers.items[place.layer - 1], duration);
    }
    ARRAY_SORT(times.kernels, compare_kernels);
    return times;
}

void layer_times_free(LayerTimes *times)
{
    ARRAY_FREE(times->kernels);
    ARRAY_FREE(times->layers);
}
