/* Averages the GPUs' unions, and sums the host's events. */
#include "gpuscope/analysis/time_split.h"

#include "gpuscope/meaning/ancestry.h"

GpuSplit time_split_gpus(const Selection *selection)
{
    GpuSplit split = {0};
    for (size_t i = 0; i < selection->trace->gpus.count; i++) {
        if (!selection_has_gpu(selection, i))
            continue;
        Covered covered =
            coverage_within(selection_all_running(selection, i), selection_span(selection));
        for (WorkClass part = 0; part < CLASS_COUNT; part++)
            split.exposed[part] =
                saturating_add(split.exposed[part], covered_exposed(&covered, part));
        split.idle =
            saturating_add(split.idle, selection_recorded(selection, i) - covered.time[UNION_BUSY]);
        split.gpu_count++;
    }
    for (WorkClass part = 0; part < CLASS_COUNT; part++)
        split.exposed[part] = rounded_mean(split.exposed[part], split.gpu_count);
    split.idle = rounded_mean(split.idle, split.gpu_count);
    return split;
}

HostTotal time_split_host(const Selection *selection, Kind kind)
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
