/* Finds the events of one group again. */
#include "gpuscope/analysis/totals.h"

void instances_find(Instances *instances, const Selection *selection, EventId example, Grouping by,
                    size_t limit)
{
    const Trace *trace = selection->trace;
    *instances = (Instances){.longest.limit = limit};
    Grouper grouper = grouper_start(selection->catalog, by);
    uint32_t wanted = grouper_group(&grouper, example);
    for (Walk walk = walk_start(selection, KINDS(event_kind(trace, example))); walk_next(&walk);) {
        bool has_its_name = trace->events.name[walk.event] == trace->events.name[example];
        if ((!has_its_name && !grouping_ignores_names(by)) ||
            grouper_group(&grouper, walk.event) != wanted)
            continue;
        ranking_offer(&instances->longest, (Ranked){event_range(trace, walk.event), walk.event, 0});
        histogram_add(&instances->histogram, trace->events.duration[walk.event]);
    }
    if (!instances->longest.offered)
        ranking_offer(&instances->longest, (Ranked){event_range(trace, example), example, 0});
    ranking_settle(&instances->longest);
    grouper_free(&grouper);
}
