/* Decides which events a slice holds. */
#include "gpuscope/recording/slice.h"

#include "gpuscope/meaning/ancestry.h"

/* Steps and phases take launches from other threads by time, so a range stays if any kept launch of
 * its process falls inside it. */
static void keep_ranges_over(const Trace *trace, const Process *process, const uint64_t *launches,
                             uint64_t *kept)
{
    if (!process->end_track)
        return;
    EventId first = trace->tracks.items[process->first_track].first;
    EventId end = trace->tracks.items[process->end_track - 1].end;
    AUTO_FREE NumberArray times = {0};
    for (size_t event = bitset_next(launches, first, end); event < end;
         event = bitset_next(launches, event + 1, end))
        ARRAY_PUSH(times, trace->events.start[event]);
    ARRAY_SORT(times, compare_numbers);
    for (EventId event = first; event < end && times.count; event++) {
        if (event_kind(trace, event) != KIND_RANGE || bitset_has(kept, event))
            continue;
        size_t earlier = sort_count_below(times.items, times.count, trace->events.start[event]);
        if (earlier < times.count && times.items[earlier] < event_end(trace, event))
            bitset_add(kept, event);
    }
}

static void keep_launches(const Selection *selection, uint64_t *kept)
{
    const Trace *trace = selection->trace;
    AUTO_FREE uint64_t *launches = bitset_new(trace->events.count);
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        EventId launch = event_link(trace, walk.event);
        if (launch == NO_EVENT)
            continue;
        bitset_add(launches, launch);
        ancestry_add_to_set(trace, launch, kept);
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        keep_ranges_over(trace, &trace->processes.items[i], launches, kept);
}

static void note_first_waits(const Selection *selection, SlicePlan *plan)
{
    const Steps *steps = catalog_steps(selection->catalog);
    for (size_t i = steps->spans.count; i-- > 0 && !steps->is_inferred;) {
        const StepSpan *span = &steps->spans.items[i];
        const Step *step = &steps->list.items[span->step];
        if (selection_has_step(selection, step))
            number_map_set(&plan->first_waits, span->source, span->period.start - span->time.start);
    }
}

SlicePlan slice_plan(const Selection *selection, bool drops_api)
{
    const Trace *trace = selection->trace;
    SlicePlan plan = {.kept = bitset_new(trace->events.count),
                      .window = NO_TIME,
                      .faults = selection->catalog->trust.faults & BLINDING_FAULTS};
    if (!range_is_empty(selection->subset->steps))
        note_first_waits(selection, &plan);
    keep_launches(selection, plan.kept);
    for (Walk walk = walk_start(selection, drops_api ? ALL_KINDS & ~KINDS(KIND_API) : ALL_KINDS);
         walk_next(&walk);) {
        bitset_add(plan.kept, walk.event);
        plan.window = range_union(plan.window, event_range(trace, walk.event));
        plan.selected_count++;
    }
    plan.window = selection->subset->members ? range_intersection(plan.window, selection->range)
                                             : selection->range;
    if (plan.window.start <= selection->catalog->trust.missing_until)
        plan.faults |= selection->catalog->trust.faults & FAULTS(FAULT_LATE_START);
    size_t count = trace->events.count;
    for (size_t event = bitset_next(plan.kept, 0, count); event < count;
         event = bitset_next(plan.kept, event + 1, count)) {
        if (drops_api && event_kind(trace, (EventId)event) == KIND_API)
            bitset_remove(plan.kept, event);
        else
            plan.kept_count++;
    }
    return plan;
}

void slice_plan_free(SlicePlan *plan)
{
    memory_free(plan->kept);
    number_map_free(&plan->first_waits);
    *plan = (SlicePlan){0};
}
