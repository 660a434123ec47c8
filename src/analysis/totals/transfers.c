/* Sums copies and fills, and how much of them ran behind kernels. */
#include "gpuscope/analysis/totals.h"
#include "gpuscope/meaning/frameworks.h"

static void add_transfer(TransferTotals *totals, const Catalog *catalog, EventId event,
                         const Coverage *all_work)
{
    const Trace *trace = catalog->trace;
    const Payload *payload = event_payload(trace, event);
    int64_t duration = trace->events.duration[event];
    Covered covered = coverage_within(all_work, event_range(trace, event));
    Range time = event_range(trace, event);
    totals->leaves_window |= !range_equals(range_intersection(time, trace->window), time);
    totals_add(&totals->time, duration);
    totals->hidden_time = saturating_add(totals->hidden_time, covered.time[UNION_KERNELS]);
    /* At another batch a copy has another size, which is not worked out. */
    if (!payload->has_bytes || catalog->rebatching)
        return;
    totals->has_bytes = true;
    totals->bytes = saturating_add(totals->bytes, payload->bytes);
    totals->sized_time = saturating_add(totals->sized_time, duration);
}

Transfers transfers_measure(const Selection *selection, Grouper *grouper)
{
    const Trace *trace = selection->trace;
    Transfers transfers = {0};
    AUTO_FREE Coverage *unfiltered = memory_zeroed(trace->gpus.count, sizeof *unfiltered);
    for (Walk walk = walk_start(selection, KINDS(KIND_MEMCPY) | KINDS(KIND_MEMSET));
         walk_next(&walk);) {
        uint32_t gpu = walk.track->gpu;
        const Coverage *all_work =
            selection->subset->members ? &unfiltered[gpu] : selection_coverage(selection, gpu);
        if (!all_work->gpu)
            coverage_build(&unfiltered[gpu], selection->catalog, &trace->gpus.items[gpu], NULL);
        size_t group = grouper_group(grouper, walk.event);
        ARRAY_EXTEND(transfers, group + 1);
        add_transfer(&transfers.items[group], selection->catalog, walk.event, all_work);
    }
    for (size_t i = 0; i < trace->gpus.count; i++)
        coverage_free(&unfiltered[i]);
    return transfers;
}

bool copy_blocks_host(const Trace *trace, EventId copy)
{
    const Payload *payload = event_payload(trace, copy);
    EventId call = event_link(trace, copy);
    bool is_pageable =
        payload->from_memory == MEMORY_PAGEABLE || payload->to_memory == MEMORY_PAGEABLE;
    bool crosses = payload->direction == COPY_TO_DEVICE || payload->direction == COPY_TO_HOST;
    /* PyTorch reads a result on ROCm with this call, whose copy may be labelled as on the device.
     */
    crosses |= call != NO_EVENT && strcmp(event_name(trace, call), "hipMemcpyWithStream") == 0 &&
               event_end(trace, copy) <= event_end(trace, call);
    return is_pageable || (crosses && call != NO_EVENT &&
                           framework_copies_synchronously(text_of(event_name(trace, call))));
}
