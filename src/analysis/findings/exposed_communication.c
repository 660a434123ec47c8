/* Communication that no computation hides. */
#include "inspection.h"

#define LEAST_SHARE 0.15

bool check_exposed_communication(const Inspection *inspection, Finding *finding)
{
    const Selection *selection = inspection->selection;
    Toll *costs = memory_zeroed(selection->trace->gpus.count, sizeof *costs);
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);)
        if (catalog_class(selection->catalog, walk.event) == CLASS_COMM)
            toll_add(&costs[walk.track->gpu], 0,
                     (Ranked){event_range(selection->trace, walk.event), walk.event, 0});
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        /* Time spent waiting for a slow rank is that rank's finding, not the network's. */
        const Arrivals *own = inspection->slow_peer == NO_PEER ? NULL : &inspection->arrivals[gpu];
        int64_t waited = own ? own->waited - own->waited_on_host : 0;
        Covered covered = coverage_within(selection_all_running(selection, gpu), inspection->span);
        if (costs[gpu].count)
            costs[gpu].time = MAX(covered_exposed(&covered, CLASS_COMM) - waited, 0);
    }
    WorstGpu worst;
    bool is_found = inspection_find_worst(inspection, costs, LEAST_SHARE, &worst, finding);
    if (is_found)
        buffer_printf(&finding->text, "%s communicates for %s with no computation to hide it.",
                      worst.gpu.text, worst.amount.text);
    free(costs);
    return is_found;
}
