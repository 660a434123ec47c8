/* Everything about one event or entry, as named lines. A line with an empty name continues the
 * last. */
#ifndef GPUSCOPE_ANALYSIS_DETAILS_H
#define GPUSCOPE_ANALYSIS_DETAILS_H

#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

/* Reads the event's arguments from its file. If that fails, a line says why. */
void details_of_event(Properties *lines, const Recording *recording, EventId event);
void details_of_entry(Properties *lines, const Trace *trace, size_t index);

/* A line for each argument: "TensorList[3] [8,32] [8,16] [8,16]". */
void details_add_shapes(Properties *lines, const char *shapes, const char *types);
/* The lines around a "file:line", if that file is at hand, here or beside the trace. */
void details_add_source(Properties *lines, const char *frame, const char *trace_path);

#endif
