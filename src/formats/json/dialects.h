/* The dialects that say what a span is by its arguments: rocprof v1's, rocmProfileData's, MTIA's,
 * Ascend's and ONNX Runtime's. */
#ifndef GPUSCOPE_FORMATS_JSON_DIALECTS_H
#define GPUSCOPE_FORMATS_JSON_DIALECTS_H

#include "loader.h"

/* What a span turns out to be. Work, and a device's other events, go on `gpu` and `stream`. */
typedef struct {
    Kind kind;
    bool is_on_device;
    int64_t gpu, stream;
    int64_t pid; /* in place of the span's own, unless it is 0 */
    Text name;
    Payload payload;
} DialectSpan;

/* False if the span is of none of them. It may set the record's times and correlation. */
bool dialects_read_span(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span);

const char *dialect_producer(Dialect dialect);

#endif
