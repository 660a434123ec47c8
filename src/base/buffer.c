/* Appends to text that grows. */
#include "gpuscope/base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "gpuscope/base/array.h"

static void reserve(Buffer *buffer, size_t extra)
{
    size_t wanted = buffer->length + extra + 1;
    if (!buffer->bytes || wanted > buffer->capacity)
        buffer->bytes = array_grow(buffer->bytes, &buffer->capacity, MAX(wanted, 64), 1);
}

void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character)
{
    buffer_add_bytes(buffer, &character, 1);
}

void buffer_add_integer(Buffer *buffer, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    size_t first = sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[--first] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        digits[--first] = '-';
    buffer_add_bytes(buffer, digits + first, sizeof digits - first);
}

void buffer_repeat(Buffer *buffer, const char *text, int times)
{
    for (int i = 0; i < times; i++)
        buffer_add(buffer, text);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    int printed = vsnprintf(buffer->bytes + buffer->length, room, format, arguments);
    size_t length = (size_t)MAX(printed, 0);
    if (length >= room) {
        reserve(buffer, length);
        vsnprintf(buffer->bytes + buffer->length, length + 1, format, again);
    }
    buffer->length += length;
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_separate(Buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add(buffer, separator);
}

void buffer_set(Buffer *buffer, const char *text)
{
    buffer_truncate(buffer, 0);
    buffer_add(buffer, text);
}

void buffer_truncate(Buffer *buffer, size_t length)
{
    if (length >= buffer->length)
        return;
    buffer->length = length;
    buffer->bytes[length] = '\0';
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *buffer_take(Buffer *buffer)
{
    char *text = buffer->bytes ? buffer->bytes : memory_copy_text("");
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    memory_free(buffer->bytes);
    *buffer = (Buffer){0};
}
