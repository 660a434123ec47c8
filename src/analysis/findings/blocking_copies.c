/* Pageable or synchronous copies that no kernel hides. */
#include "inspection.h"

#define LEAST_SHARE 0.05

static bool is_blocking_copy(const Trace *trace, EventId copy)
{
    const Payload *payload = event_payload(trace, copy);
    EventId call = event_link(trace, copy);
    bool is_pageable =
        payload->from_memory == MEMORY_PAGEABLE || payload->to_memory == MEMORY_PAGEABLE;
    bool crosses = payload->direction == COPY_TO_DEVICE || payload->direction == COPY_TO_HOST;
    return is_pageable ||
           (crosses && call != NO_EVENT && strstr(event_name(trace, call), "Memcpy") &&
            !strstr(event_name(trace, call), "Async"));
}

bool check_blocking_copies(const Inspection *inspection, Finding *finding)
{
    const Selection *selection = inspection->selection;
    Toll *costs = memory_zeroed(selection->trace->gpus.count, sizeof *costs);
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY)); walk_next(&walk);) {
        if (!is_blocking_copy(selection->trace, walk.event))
            continue;
        Range time =
            range_intersection(event_range(selection->trace, walk.event), inspection->span);
        Covered covered = coverage_within(selection_all_running(selection, walk.track->gpu), time);
        toll_add(&costs[walk.track->gpu], range_length(time) - covered.time[UNION_KERNELS],
                 (Ranked){time, walk.event, 0});
    }
    WorstGpu worst;
    bool is_found = inspection_find_worst(inspection, costs, LEAST_SHARE, &worst, finding);
    if (is_found)
        buffer_printf(&finding->text,
                      "%s spends %s in %s pageable or blocking copies with no kernel running. Pin "
                      "the memory and copy asynchronously.",
                      worst.gpu.text, worst.amount.text, format_count(worst.cost.count).text);
    free(costs);
    return is_found;
}
