/* GPU work by the Python frame or the module that launched it. */
#ifndef GPUSCOPE_ANALYSIS_SOURCE_LINES_H
#define GPUSCOPE_ANALYSIS_SOURCE_LINES_H

#include "gpuscope/query/selection.h"

typedef struct {
    EventId frame; /* an event that has the frame; NO_EVENT for the work that has none */
    int64_t count, time;
} SourceLine;

typedef ARRAY(SourceLine) SourceLines;

/* Empty if no work has a frame. The caller frees the array. */
SourceLines source_lines_measure(const Selection *selection, bool by_module);

#endif
