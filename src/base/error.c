/* Words errors and lists of messages, safe for a terminal. */
#include "gpuscope/base/error.h"

#include <stdio.h>

#include "gpuscope/base/escape.h"

__attribute__((format(printf, 1, 0))) static char *format_safely(const char *format,
                                                                 va_list arguments)
{
    AUTO(buffer_free) Buffer raw = {0};
    Buffer safe = {0};
    buffer_vprintf(&raw, format, arguments);
    escape_for_terminal(&safe, text_of_buffer(&raw));
    return buffer_take(&safe);
}

void error_set(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = format_safely(format, arguments);
    va_end(arguments);
    snprintf(error->message, sizeof error->message, "%s", message);
    error->column = 0;
}

void error_prefix(Error *error, const char *subject)
{
    error_set(error, "%s: %s", subject, error->message);
}

void messages_add(Messages *messages, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(*messages, format_safely(format, arguments));
    va_end(arguments);
}

void messages_add_raw(Messages *messages, const char *text)
{
    ARRAY_PUSH(*messages, memory_copy_text(text));
}

void messages_add_text(Messages *messages, Text text)
{
    Buffer copy = {0};
    buffer_add_text(&copy, text);
    ARRAY_PUSH(*messages, buffer_take(&copy));
}

void messages_free(Messages *messages)
{
    for (size_t i = 0; i < messages->count; i++)
        memory_free(messages->items[i]);
    ARRAY_FREE(*messages);
}
