/* Reads and writes the fields of protobuf messages. */
#include "gpuscope/base/wire.h"

#include <limits.h>

const char *wire_read_fixed(const char *at, const char *end, WireType type, uint64_t *value)
{
    size_t size = type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    if ((type != WIRE_FIXED64 && type != WIRE_FIXED32) || (size_t)(end - at) < size)
        return NULL;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(unsigned char)at[i] << (CHAR_BIT * i);
    return at + size;
}

static bool move_to(Text *rest, const char *after)
{
    if (after)
        *rest = text_between(after, rest->bytes + rest->length);
    return after;
}

bool wire_head(Text *rest, WireField *field)
{
    return rest->length &&
           move_to(rest, wire_read_head(rest->bytes, rest->bytes + rest->length, field));
}

bool wire_varint(Text *rest, uint64_t *value)
{
    return rest->length &&
           move_to(rest, wire_read_varint(rest->bytes, rest->bytes + rest->length, value));
}

WireField wire_find(Text message, uint32_t number)
{
    WireField found = {0};
    for (WireField field; wire_next(&message, &field);)
        if (field.number == number)
            found = field;
    return found;
}

bool wire_is_message(Text bytes)
{
    for (WireField field; bytes.length;)
        if (!wire_next(&bytes, &field))
            return false;
    return true;
}

double wire_double(const WireField *field)
{
    double value = 0;
    memcpy(&value, &field->integer, sizeof value);
    return value;
}

void wire_add_varint(Buffer *out, uint64_t value)
{
    for (; value >= WIRE_MORE; value >>= WIRE_DIGIT_BITS)
        buffer_add_char(out, (char)(value | WIRE_MORE));
    buffer_add_char(out, (char)value);
}

static void add_key(Buffer *out, uint32_t number, WireType type)
{
    wire_add_varint(out, (uint64_t)number << WIRE_TYPE_BITS | type);
}

void wire_add_head(Buffer *out, uint32_t number, uint64_t length)
{
    add_key(out, number, WIRE_BYTES);
    wire_add_varint(out, length);
}

void wire_add_integer(Buffer *out, uint32_t number, uint64_t value)
{
    add_key(out, number, WIRE_VARINT);
    wire_add_varint(out, value);
}

void wire_add_fixed64(Buffer *out, uint32_t number, uint64_t value)
{
    add_key(out, number, WIRE_FIXED64);
    for (size_t i = 0; i < sizeof value; i++)
        buffer_add_char(out, (char)(value >> (CHAR_BIT * i)));
}

void wire_add_bytes(Buffer *out, uint32_t number, Text bytes)
{
    wire_add_head(out, number, bytes.length);
    buffer_add_bytes(out, bytes.bytes, bytes.length);
}

void wire_add_message(Buffer *out, uint32_t number, Buffer *message)
{
    wire_add_bytes(out, number, text_of_buffer(message));
    buffer_truncate(message, 0);
}
