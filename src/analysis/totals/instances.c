/* Finds the events of one group again. */
#include "gpuscope/analysis/totals.h"

static bool is_in_group(Grouper *grouper, EventId event, EventId example, uint32_t group)
{
    const Trace *trace = grouper->reader.trace;
    bool has_its_name = trace->events.name[event] == trace->events.name[example];
    return (has_its_name || grouping_ignores_names(grouper->by)) &&
           grouper_group(grouper, event) == group;
}

/* A captured scope is nowhere on the timeline, so the work in it stands for it. */
static bool is_captured_in_group(Grouper *grouper, EventId work, EventId example, uint32_t group)
{
    const Trace *trace = grouper->reader.trace;
    for (EventId scope = event_context(trace, work);
         scope != NO_EVENT && event_is_captured(trace, scope); scope = event_link(trace, scope))
        if (is_in_group(grouper, scope, example, group))
            return true;
    return false;
}

void instances_find(Instances *instances, const Selection *selection, EventId example, Grouping by,
                    size_t limit)
{
    const Trace *trace = selection->trace;
    *instances = (Instances){.longest.limit = limit};
    AUTO(grouper_free) Grouper grouper = grouper_start(selection->catalog, by);
    uint32_t wanted = grouper_group(&grouper, example);
    Kind kind = event_kind(trace, example);
    KindSet replayed = trace->captured_kinds & KINDS(kind) ? WORK_KINDS : 0;
    for (Walk walk = walk_start(selection, KINDS(kind) | replayed); walk_next(&walk);) {
        if (event_kind(trace, walk.event) == kind
                ? !is_in_group(&grouper, walk.event, example, wanted)
                : !is_captured_in_group(&grouper, walk.event, example, wanted))
            continue;
        ranking_offer(&instances->longest, (Ranked){event_range(trace, walk.event), walk.event, 0});
        histogram_add(&instances->histogram, trace->events.duration[walk.event]);
    }
    if (!instances->longest.offered && !event_is_captured(trace, example))
        ranking_offer(&instances->longest, (Ranked){event_range(trace, example), example, 0});
    ranking_settle(&instances->longest);
}
