/* Communication that no computation hides, on the GPU or on the host. */
#include "digested.h"
#include "gains.h"
#include "suspects.h"

/* The last bucket of gradients can never be hidden, and costs up to about a tenth. */
#define LEAST_SHARE 0.15

static int64_t exposed_on_gpu(const Inspection *inspection, size_t gpu, int64_t in_outliers)
{
    /* Time spent waiting for a slow rank is that rank's finding, not the network's. */
    const Arrivals *own = inspection->slow_peer == NO_PEER ? NULL : &inspection->arrivals[gpu];
    int64_t waited = own ? own->waited - own->waited_on_host : 0;
    Covered covered =
        coverage_within(selection_all_running(inspection->selection, gpu), inspection->span);
    return MAX(covered_exposed(&covered, CLASS_COMM) - MAX(waited, in_outliers), 0);
}

static void measure(const Inspection *inspection, Toll *tolls)
{
    const Selection *selection = &inspection->steady;
    for (Walk walk = walk_start(selection, KINDS(KIND_KERNEL)); walk_next(&walk);) {
        if (catalog_class(selection->catalog, walk.event) != CLASS_COMM)
            continue;
        Range time = event_range(selection->trace, walk.event);
        toll_add(&tolls[walk.track->gpu],
                 is_in_outlier_step(inspection, time.start) ? range_length(time) : 0,
                 (Ranked){time, walk.event, 0});
    }
    for (size_t gpu = 0; gpu < selection->trace->gpus.count; gpu++) {
        const Toll *on_host = &inspection->idle[IDLE_COMMUNICATING][gpu];
        int64_t on_gpu = tolls[gpu].count ? exposed_on_gpu(inspection, gpu, tolls[gpu].time) : 0;
        if (on_host->time > on_gpu)
            tolls[gpu] = *on_host;
        tolls[gpu].time = saturating_add(on_gpu, on_host->time);
    }
}

bool check_exposed_communication(Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    Toll *tolls = memory_zeroed(trace->gpus.count, sizeof *tolls);
    measure(inspection, tolls);
    WorstGpu worst;
    bool is_needed = inspection->is_needed[IDLE_COMMUNICATING] && inspection->slow_peer == NO_PEER;
    bool is_found =
        inspection_find_worst(inspection, tolls, is_needed ? 0 : LEAST_SHARE, &worst, finding);
    free(tolls);
    if (!is_found)
        return false;
    bool is_on_gpu = kind_is_work(event_kind(trace, worst.toll.worst.event));
    buffer_printf(&finding->text,
                  is_on_gpu ? "%s communicates for %s with no computation to hide it, longest in "
                            : "%s idles %s while the host communicates, longest in ",
                  worst.gpu.text, worst.amount.text);
    finding_add_name(finding, inspection, worst.toll.worst.event);
    buffer_add(&finding->text, ". Overlap it with computation, or send less.");
    if (!inspection->arrivals)
        buffer_add(&finding->text, MAY_BE_WAITING);
    finding_set_origin(finding, inspection, worst.toll.worst.event);
    Blamed blamed = blamed_for_idle(inspection, IDLE_COMMUNICATING, worst.index);
    if (is_on_gpu)
        gain_without(inspection, finding, "class:comm");
    else
        gain_without_blamed(inspection, finding, &blamed);
    return true;
}
