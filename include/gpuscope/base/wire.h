/* Protobuf's wire format, read in place and written into a Buffer. It knows no schema. */
#ifndef GPUSCOPE_BASE_WIRE_H
#define GPUSCOPE_BASE_WIRE_H

#include "gpuscope/base/buffer.h"
#include "gpuscope/base/text.h"

#include <stdint.h>

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 } WireType;

enum {
    WIRE_TYPE_BITS = 3,
    WIRE_LONGEST_VARINT = 10,
    WIRE_LONGEST_HEAD = 2 * WIRE_LONGEST_VARINT,
    WIRE_MORE = 0x80,
    WIRE_DIGIT_BITS = 7
};

typedef struct {
    uint32_t number;
    WireType type;
    uint64_t integer; /* its value; for WIRE_BYTES its length */
    Text bytes;       /* absent unless it is WIRE_BYTES */
    Text whole;       /* with its key */
} WireField;

/* These take what they read off the front of `rest`. False at the end, and at damage, where
 * wire_next() leaves `rest` as it was. */
static inline bool wire_varint(Text *rest, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < rest->length && i < WIRE_LONGEST_VARINT; i++) {
        uint64_t byte = (unsigned char)rest->bytes[i];
        *value |= (byte & (WIRE_MORE - 1)) << (WIRE_DIGIT_BITS * i);
        if (byte < WIRE_MORE) {
            *rest = (Text){rest->bytes + i + 1, rest->length - i - 1};
            return true;
        }
    }
    return false;
}

/* Reads a field as far as its bytes, which need not be there. */
bool wire_head(Text *rest, WireField *field);
bool wire_next(Text *rest, WireField *field);

/* The last field of that number; all zeros if there is none. */
WireField wire_find(Text message, uint32_t number);
bool wire_is_message(Text bytes);
double wire_double(const WireField *field);

void wire_add_head(Buffer *out, uint32_t number, uint64_t length);
void wire_add_integer(Buffer *out, uint32_t number, uint64_t value);
void wire_add_fixed64(Buffer *out, uint32_t number, uint64_t value);
void wire_add_bytes(Buffer *out, uint32_t number, Text bytes);

/* Adds a message that was built in `message`, and empties that for the next. */
void wire_add_message(Buffer *out, uint32_t number, Buffer *message);

#endif
