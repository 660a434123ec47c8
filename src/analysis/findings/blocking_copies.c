/* Pageable or synchronous copies that no kernel hides. */
#include "gains.h"
#include "suspects.h"

/* Every job copies its input, and a small one is not worth a second stream. */
#define LEAST_SHARE 0.05

/* `by_name` has a toll for each name. */
static void add_copies(const Inspection *inspection, Toll *tolls, Toll *by_name)
{
    const Selection *selection = &inspection->steady;
    const Trace *trace = selection->trace;
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY)); walk_next(&walk);) {
        Range time = range_intersection(event_range(trace, walk.event), inspection->span);
        if (!is_blocking_transfer(trace, walk.event) || is_in_outlier_step(inspection, time.start))
            continue;
        Covered covered = coverage_within(selection_all_running(selection, walk.track->gpu), time);
        int64_t exposed = range_length(time) - covered.time[UNION_KERNELS];
        toll_add(&tolls[walk.track->gpu], exposed, (Ranked){time, walk.event, 0});
        toll_add(&by_name[trace->events.name[walk.event]], exposed, (Ranked){time, walk.event, 0});
    }
    for (size_t gpu = 0; gpu < trace->gpus.count; gpu++)
        if (tolls[gpu].count)
            tolls[gpu].time =
                saturating_add(tolls[gpu].time, inspection->idle[IDLE_COPYING][gpu].time);
}

/* The calls are named too, since they stage the data while the GPU idles. */
static void find_gain(Inspection *inspection, Finding *finding, const WorstGpu *worst,
                      const Toll *by_name)
{
    Blamed blamed = blamed_for_idle(inspection, IDLE_COPYING, worst->index);
    for (NameId name = 0; name < names_count(&inspection->selection->trace->names); name++)
        if (by_name[name].count)
            blamed_offer(&blamed, &by_name[name]);
    gain_without_blamed(inspection, finding, &blamed);
}

bool check_blocking_copies(Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    Toll *tolls = memory_zeroed(trace->gpus.count, sizeof *tolls);
    Toll *by_name = memory_zeroed(names_count(&trace->names), sizeof *by_name);
    add_copies(inspection, tolls, by_name);
    WorstGpu worst;
    bool is_found = inspection_find_worst(
        inspection, tolls, inspection->is_needed[IDLE_COPYING] ? 0 : LEAST_SHARE, &worst, finding);
    if (is_found) {
        buffer_printf(&finding->text,
                      "%s spends %s in %s pageable or blocking %s with no kernel running. Pin the "
                      "memory, and copy asynchronously on a second stream.",
                      worst.gpu.text, worst.amount.text, format_count(worst.toll.count).text,
                      worst.toll.count == 1 ? "copy" : "copies");
        finding_set_origin(finding, inspection, worst.toll.worst.event);
        find_gain(inspection, finding, &worst, by_name);
    }
    free(by_name);
    free(tolls);
    return is_found;
}
