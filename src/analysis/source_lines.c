/* Sums GPU work by its frame. */
#include "gpuscope/analysis/source_lines.h"

#include "gpuscope/query/origin.h"

SourceLines source_lines_measure(const Selection *selection, bool by_module)
{
    const Trace *trace = selection->trace;
    FrameFinder *finder = frame_finder_new(selection->catalog);
    SourceLines lines = {0};
    Interner names = {0};
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk);) {
        EventId frame = by_module ? frame_finder_module(finder, walk.event)
                                  : frame_finder_source(finder, walk.event);
        NameId name = frame == NO_EVENT ? 0 : event_frame(trace, frame);
        size_t index = interner_add(&names, &name, sizeof name);
        if (index == lines.count)
            ARRAY_PUSH(lines, (SourceLine){.frame = frame});
        lines.items[index].count++;
        lines.items[index].time =
            saturating_add(lines.items[index].time, trace->events.duration[walk.event]);
    }
    if (lines.count == 1 && lines.items[0].frame == NO_EVENT)
        lines.count = 0;
    interner_free(&names);
    frame_finder_free(finder);
    return lines;
}
