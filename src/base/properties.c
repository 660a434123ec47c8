/* Adds to and frees lists of named values. */
#include "gpuscope/base/properties.h"

#include "gpuscope/base/escape.h"

enum { LONGEST_VALUE = 64 << 10 };

static char *copy_safely(const char *text)
{
    Buffer safe = {0};
    escape_for_terminal(&safe, text_of(text));
    return buffer_take(&safe);
}

void properties_add(Properties *properties, const char *name, const char *format, ...)
{
    AUTO(buffer_free) Buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    buffer_truncate(&value, LONGEST_VALUE);
    ARRAY_PUSH(*properties, (Property){copy_safely(name), copy_safely(buffer_text(&value))});
}

void properties_free(Properties *properties)
{
    for (size_t i = 0; i < properties->count; i++) {
        memory_free(properties->items[i].name);
        memory_free(properties->items[i].value);
    }
    ARRAY_FREE(*properties);
}
