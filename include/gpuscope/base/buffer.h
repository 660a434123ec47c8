/* Growable text. A zeroed Buffer is empty; the bytes are always followed by a NUL. */
#ifndef GPUSCOPE_BASE_BUFFER_H
#define GPUSCOPE_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "gpuscope/base/memory.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length);
void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char character);
/* In decimal, several times as fast as buffer_printf(). */
void buffer_add_integer(Buffer *buffer, int64_t number);
void buffer_repeat(Buffer *buffer, const char *text, int times);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* Adds `separator` unless the buffer is empty. */
void buffer_separate(Buffer *buffer, const char *separator);
/* Replaces the contents. `text` must not point into the buffer. */
void buffer_set(Buffer *buffer, const char *text);
void buffer_truncate(Buffer *buffer, size_t length);

/* Never NULL. Valid until the buffer changes. */
const char *buffer_text(const Buffer *buffer);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(Buffer *buffer);
void buffer_free(Buffer *buffer);

#endif
