/* A protobuf message taken apart once, so that each of its fields can be had by its number. */
#ifndef GPUSCOPE_FORMATS_NSYS_REPORT_MESSAGE_H
#define GPUSCOPE_FORMATS_NSYS_REPORT_MESSAGE_H

#include "gpuscope/base/array.h"
#include "gpuscope/base/wire.h"

/* A report gives the alternatives of a `oneof` the numbers from FIRST_VARIANT on. */
enum { MESSAGE_FIELDS = 64, FIRST_VARIANT = 100 };

typedef struct {
    uint64_t present; /* a bit for each field; of a repeated one, the last counts */
    uint64_t integers[MESSAGE_FIELDS]; /* the value, or the length of the bytes */
    const char *bytes[MESSAGE_FIELDS]; /* borrowed; NULL for a number */
    uint32_t variant;                  /* the number of the alternative that it holds, or 0 */
    Text variant_bytes;
} WireMessage;

typedef ARRAY(Text) TextArray;

static inline void message_clear(WireMessage *message)
{
    message->present = 0;
    message->variant = 0;
    message->variant_bytes = (Text){0};
}

static inline bool message_has(const WireMessage *message, uint32_t field)
{
    return message->present >> field & 1;
}

/* 0 if it is absent. */
static inline int64_t message_integer(const WireMessage *message, uint32_t field)
{
    return message_has(message, field) ? (int64_t)message->integers[field] : 0;
}

static inline Text message_text(const WireMessage *message, uint32_t field)
{
    return message_has(message, field) && message->bytes[field]
               ? (Text){message->bytes[field], message->integers[field]}
               : (Text){0};
}

static inline void message_set(WireMessage *message, uint32_t field, uint64_t integer)
{
    message->present |= UINT64_C(1) << field;
    message->integers[field] = integer;
    message->bytes[field] = NULL;
}

static inline void message_set_text(WireMessage *message, uint32_t field, Text text)
{
    message_set(message, field, text.length);
    message->bytes[field] = text.bytes;
}

/* False if the bytes are no message. */
bool message_read(WireMessage *message, Text bytes);

/* Adds every field at a path of field numbers, any of which may be repeated. */
#define MESSAGE_COLLECT(found, bytes, ...)                                                         \
    message_collect(found, bytes, (const uint32_t[]){__VA_ARGS__, 0})
void message_collect(TextArray *found, Text bytes, const uint32_t *path);

#endif
