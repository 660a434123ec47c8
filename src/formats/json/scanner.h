/* Streams through a Chrome trace, holding one event at a time. Damage is repaired where it can be;
 * otherwise that one event is skipped and the scan resumes at the next. */
#ifndef GPUSCOPE_FORMATS_JSON_SCANNER_H
#define GPUSCOPE_FORMATS_JSON_SCANNER_H

#include "event.h"
#include "gpuscope/io/stream.h"
#include "repair.h"

/* What is handed over is valid JSON, and lasts for the call. Returning false stops the scan. */
typedef struct {
    void *context;
    bool (*member)(void *context, Text key,
                   Text value); /* of the top-level object, but for the events */
    bool (*begin_events)(void *context, bool is_in_object); /* may be NULL, like end_events */
    bool (*event)(void *context, const JsonEvent *event);
    bool (*end_events)(void *context);
    /* May be NULL. Takes events that were read ahead, if any start at this offset, and moves the
     * offset to the end of the last. They must lie in the stream's present block. */
    bool (*take_prepared)(void *context, int64_t *offset);
} JsonVisitor;

typedef struct {
    size_t count;
    int64_t first_offset;
} Damage;

typedef struct {
    Damage repairs[REPAIR_COUNT], skipped, cut, trailing;
    bool has_events; /* an array of them, even an empty one */
    int64_t size;
} ScanReport;

/* Whether a file that starts so is a JSON object, or an array of objects. */
bool json_starts_document(Text head);
/* False on a failure to read, or beyond a limit. A visitor that stops the scan sets its own error.
 */
bool json_scan(Stream *stream, const JsonVisitor *visitor, ScanReport *report, Error *error);
/* Hands the visitor the one event that the stream starts with. */
bool json_scan_one(Stream *stream, const JsonVisitor *visitor, Error *error);
void scan_report_warn(const ScanReport *report, Messages *warnings);

#endif
