/* The arguments of a Chrome trace's spans that fields read. Each function adds to the payload. */
#ifndef GPUSCOPE_FORMATS_JSON_PAYLOADS_H
#define GPUSCOPE_FORMATS_JSON_PAYLOADS_H

#include "loader.h"

void chrome_read_work(Chrome *chrome, const JsonEvent *event, Kind kind, Payload *payload);
/* Also for ranges, which may number a step. */
void chrome_read_operator(Chrome *chrome, const JsonEvent *event, Payload *payload);
/* Adds nothing unless the span is one stream's wait for another. */
void chrome_read_stream_wait(const JsonEvent *event, Payload *payload);

#endif
