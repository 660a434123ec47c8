/* What a span of a Chrome trace is, from its category and arguments. */
#ifndef GPUSCOPE_FORMATS_JSON_SPAN_H
#define GPUSCOPE_FORMATS_JSON_SPAN_H

#include "loader.h"

/* What this writes a kind as, so that it is read back as that. */
const char *chrome_category_of(Kind kind);

/* Gives the record its kind, name, track, correlation and payload. False if it is not wanted. */
bool chrome_read_span(Chrome *chrome, const JsonEvent *event, Record *record);
/* The same for a complete event, whose duration it adds. */
bool chrome_read_complete(Chrome *chrome, const JsonEvent *event, Record *record);

#endif
