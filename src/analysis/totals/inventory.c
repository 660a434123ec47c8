/* Counts the selected events. */
#include "gpuscope/analysis/totals.h"

Inventory inventory_take(const Selection *selection)
{
    Inventory inventory = {.extent = NO_TIME};
    const Trace *trace = selection->trace;
    inventory.kernel_extents = memory_allocate(trace->gpus.count, sizeof(Range));
    for (size_t i = 0; i < trace->gpus.count; i++)
        inventory.kernel_extents[i] = NO_TIME;
    inventory.gpu_count = selection_gpu_count(selection);
    for (Walk walk = walk_start(selection, ALL_KINDS); walk_next(&walk); inventory.total++) {
        Kind kind = event_kind(trace, walk.event);
        Range time = range_intersection(event_range(trace, walk.event), selection->range);
        inventory.counts[kind]++;
        inventory.extent = range_union(inventory.extent, time);
        if (kind == KIND_KERNEL || kind == KIND_GRAPH)
            inventory.kernel_extents[walk.track->gpu] =
                range_union(inventory.kernel_extents[walk.track->gpu], time);
    }
    for (Kind kind = 0; kind < KIND_COUNT && trace->digested; kind++) {
        inventory.total += trace_recorded_count(trace, kind) - inventory.counts[kind];
        inventory.counts[kind] = trace_recorded_count(trace, kind);
    }
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    memory_free(inventory->kernel_extents);
}

double inventory_utilization(const Inventory *inventory, const Selection *selection, size_t gpu)
{
    return 100 * ratio(selection_covered(selection, gpu).time[UNION_KERNELS],
                       gpu_recorded_time(&selection->trace->gpus.items[gpu],
                                         inventory->kernel_extents[gpu]));
}

HostTotal inventory_host_total(const Selection *selection, Kind kind)
{
    const Digested *digested = selection->trace->digested;
    if (digested)
        return (HostTotal){
            digested->sums.counts[kind],
            kind == KIND_API ? digested->sums.api_time : digested->sums.operator_time, NO_EVENT};
    HostTotal total = {.first = NO_EVENT};
    Ancestry outer = ancestry_of_kinds(selection->catalog, ON_ITS_THREAD, KINDS(kind));
    for (Walk walk = walk_start(selection, KINDS(kind)); walk_next(&walk); total.count++) {
        Range inside =
            range_intersection(event_range(selection->trace, walk.event), selection->range);
        total.first = MIN(total.first, walk.event);
        if (ancestry_find(&outer, walk.event) == NO_EVENT)
            total.time = saturating_add(total.time, range_length(inside));
    }
    ancestry_free(&outer);
    return total;
}
