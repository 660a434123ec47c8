#include "format.h"
#include "gpuscope/base/escape.h"

static char *copy_safely(const char *text)
{
    Buffer safe = {0};
    escape_for_terminal(&safe, text_of(text));
    return buffer_take(&safe);
}

void properties_add(Properties *properties, const char *name, const char *format, ...)
{
    Buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    buffer_truncate(&value, LONGEST_NAME);
    ARRAY_PUSH(*properties, (Property){copy_safely(name), copy_safely(buffer_text(&value))});
    buffer_free(&value);
}

void properties_free(Properties *properties)
{
    for (size_t i = 0; i < properties->count; i++) {
        free(properties->items[i].name);
        free(properties->items[i].value);
    }
    ARRAY_FREE(*properties);
}

bool recording_describe(const Recording *recording, EventId event, Properties *properties,
                        Error *error)
{
    Locator locator = recording->trace.events.locator[event];
    const Input *input = &recording->inputs[locator_source(locator)];
    bool is_read = input->format->describe(input, locator_position(locator), properties, error);
    if (input_check_unchanged(input, error) && is_read)
        return true;
    properties_free(properties);
    return false;
}
