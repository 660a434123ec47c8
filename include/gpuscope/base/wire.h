/* Protobuf's wire format, read in place and written into a Buffer. It knows no schema. */
#ifndef GPUSCOPE_BASE_WIRE_H
#define GPUSCOPE_BASE_WIRE_H

#include "gpuscope/base/arithmetic.h"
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

/* Returns what follows the number, or NULL if it has no end. */
static inline const char *wire_read_varint(const char *at, const char *end, uint64_t *value)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; at < end && shift < WIRE_LONGEST_VARINT * WIRE_DIGIT_BITS;
         shift += WIRE_DIGIT_BITS) {
        uint64_t byte = (unsigned char)*at++;
        sum |= (byte & (WIRE_MORE - 1)) << shift;
        if (byte < WIRE_MORE) {
            *value = sum;
            return at;
        }
    }
    return NULL;
}

/* The slow half of wire_read_head(), for the types of fixed size. */
const char *wire_read_fixed(const char *at, const char *end, WireType type, uint64_t *value);

/* Reads a field as far as its bytes. Returns where those start, or NULL at damage. */
static ALWAYS_INLINE const char *wire_read_head(const char *at, const char *end, WireField *field)
{
    uint64_t key = 0;
    at = wire_read_varint(at, end, &key);
    if (!at || key > UINT32_MAX || !(key >> WIRE_TYPE_BITS))
        return NULL;
    field->number = (uint32_t)(key >> WIRE_TYPE_BITS);
    field->type = (WireType)(key & ((1U << WIRE_TYPE_BITS) - 1));
    bool has_varint = field->type == WIRE_VARINT || field->type == WIRE_BYTES;
    if (has_varint)
        return wire_read_varint(at, end, &field->integer);
    uint64_t fixed = 0;
    at = wire_read_fixed(at, end, field->type, &fixed);
    field->integer = fixed;
    return at;
}

/* The next three take what they read off the front of `rest`. They are false at the end and at
 * damage, and then leave `rest` as it was. The readers spend most of their time in the first. */
static ALWAYS_INLINE bool wire_next(Text *rest, WireField *field)
{
    if (!rest->length)
        return false;
    const char *start = rest->bytes;
    const char *end = start + rest->length;
    const char *body = wire_read_head(start, end, field);
    size_t length = body && field->type == WIRE_BYTES ? field->integer : 0;
    if (!body || length > (size_t)(end - body))
        return false;
    field->bytes = (Text){field->type == WIRE_BYTES ? body : NULL, length};
    field->whole = text_between(start, body + length);
    *rest = text_between(body + length, end);
    return true;
}

/* The field's bytes need not be there. */
bool wire_head(Text *rest, WireField *field);
bool wire_varint(Text *rest, uint64_t *value);

/* The last field of that number; all zeros if there is none. */
WireField wire_find(Text message, uint32_t number);
bool wire_is_message(Text bytes);
double wire_double(const WireField *field);

void wire_add_varint(Buffer *out, uint64_t value);
void wire_add_head(Buffer *out, uint32_t number, uint64_t length);
void wire_add_integer(Buffer *out, uint32_t number, uint64_t value);
void wire_add_fixed64(Buffer *out, uint32_t number, uint64_t value);
void wire_add_bytes(Buffer *out, uint32_t number, Text bytes);

/* Adds a message that was built in `message`, and empties that for the next. */
void wire_add_message(Buffer *out, uint32_t number, Buffer *message);

#endif
