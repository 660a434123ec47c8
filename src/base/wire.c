/* Reads and writes the fields of protobuf messages. */
#include "gpuscope/base/wire.h"

#include <limits.h>

static inline bool read_fixed(Text *rest, size_t size, uint64_t *value)
{
    if (rest->length < size)
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(unsigned char)rest->bytes[i] << (CHAR_BIT * i);
    *rest = (Text){rest->bytes + size, rest->length - size};
    return true;
}

static inline bool read_head(Text *rest, WireField *field)
{
    uint64_t key = 0;
    if (!wire_varint(rest, &key) || key > UINT32_MAX || !(key >> WIRE_TYPE_BITS))
        return false;
    field->number = (uint32_t)(key >> WIRE_TYPE_BITS);
    field->type = (WireType)(key & ((1U << WIRE_TYPE_BITS) - 1));
    field->bytes = (Text){0};
    if (field->type == WIRE_VARINT || field->type == WIRE_BYTES)
        return wire_varint(rest, &field->integer);
    if (field->type == WIRE_FIXED64)
        return read_fixed(rest, sizeof(uint64_t), &field->integer);
    return field->type == WIRE_FIXED32 && read_fixed(rest, sizeof(uint32_t), &field->integer);
}

bool wire_head(Text *rest, WireField *field)
{
    return read_head(rest, field);
}

bool wire_next(Text *rest, WireField *field)
{
    Text after = *rest;
    if (!read_head(&after, field))
        return false;
    if (field->type == WIRE_BYTES) {
        if (field->integer > after.length)
            return false;
        field->bytes = (Text){after.bytes, field->integer};
        after = (Text){after.bytes + field->integer, after.length - field->integer};
    }
    field->whole = text_between(rest->bytes, after.bytes);
    *rest = after;
    return true;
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

static void add_varint(Buffer *out, uint64_t value)
{
    for (; value >= WIRE_MORE; value >>= WIRE_DIGIT_BITS)
        buffer_add_char(out, (char)(value | WIRE_MORE));
    buffer_add_char(out, (char)value);
}

static void add_key(Buffer *out, uint32_t number, WireType type)
{
    add_varint(out, (uint64_t)number << WIRE_TYPE_BITS | type);
}

void wire_add_head(Buffer *out, uint32_t number, uint64_t length)
{
    add_key(out, number, WIRE_BYTES);
    add_varint(out, length);
}

void wire_add_integer(Buffer *out, uint32_t number, uint64_t value)
{
    add_key(out, number, WIRE_VARINT);
    add_varint(out, value);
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
