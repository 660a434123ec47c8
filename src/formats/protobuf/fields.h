/* What the protobuf formats share: fields that stay in the file, scrubbing and the mark. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_FIELDS_H
#define GPUSCOPE_FORMATS_PROTOBUF_FIELDS_H

#include "../scrub.h"
#include "gpuscope/base/wire.h"
#include "gpuscope/io/window.h"

/* The field that holds the mark of a slice. No schema uses so high a number. */
enum { MARK_FIELD = 2047 };

/* The bytes of a file from `at` up to `end`. */
typedef struct {
    int64_t at, end;
} Stretch;

typedef struct {
    uint32_t number;
    WireType type;
    uint64_t integer;
    int64_t offset; /* of its key */
    Stretch body;   /* empty unless it is WIRE_BYTES */
    bool is_cut;    /* its body ends with the stretch that holds it, short of its length */
} FileField;

/* Takes a field off the front of `rest`. False at the end, and at damage, where `rest` is left as
 * it was. */
bool protobuf_next(Window *window, Stretch *rest, FileField *field);

/* Lasts until the window is next read. Absent if it is cut, or longer than MOST_WINDOW_BYTES. */
Text protobuf_body(Window *window, const FileField *field);

/* Adds the fields of a message with their strings cleaned, at any depth. */
void protobuf_add_scrubbed(Buffer *out, Scrubber *scrubber, Text message);

void protobuf_add_mark(Buffer *out, const FileSlice *slice);
void protobuf_read_mark(Source *source, Text mark);

/* For a file of which `fixed` bytes are in every slice, and the rest are events. */
int64_t protobuf_estimate(const FileSlice *slice, int64_t fixed);

#endif
