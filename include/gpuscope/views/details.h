/* Everything about one event or entry, as named lines. A line with an empty name continues the
 * last. */
#ifndef GPUSCOPE_VIEWS_DETAILS_H
#define GPUSCOPE_VIEWS_DETAILS_H

#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

/* Reads the event's arguments from its file. If that fails, a line says why. */
void details_of_event(Properties *lines, const Recording *recording, const Catalog *catalog,
                      EventId event);
void details_of_entry(Properties *lines, const Trace *trace, size_t index);

/* A line for each argument: "TensorList[3] [8,32] [8,16] [8,16]". */
void details_add_shapes(Properties *lines, const char *shapes, const char *types);
/* The lines around a "file:line", if that file is at hand, here or beside the trace. */
void details_add_source(Properties *lines, const char *frame, const char *trace_path);

/* Adds up to `limit` of the GPU work launched by a host event or from inside it, in order of start.
 */
void find_launched(const Trace *trace, EventId event, size_t limit, IndexArray *work);

enum { HISTOGRAM_BINS = 64 * 16 };

/* Durations on a logarithmic scale. A zeroed one is empty. */
typedef struct {
    uint32_t bins[HISTOGRAM_BINS];
    int64_t count, least, most;
} Histogram;

void histogram_add(Histogram *histogram, int64_t duration);
/* "1,204 instances: 3.1 µs ▁▃█▂ ▁ 48.0 µs". */
void histogram_describe(Buffer *out, const Histogram *histogram);

#endif
