/* A list of named values, such as the lines of the details. A zeroed list is empty. */
#ifndef GPUSCOPE_BASE_PROPERTIES_H
#define GPUSCOPE_BASE_PROPERTIES_H

#include "gpuscope/base/array.h"
#include "gpuscope/base/buffer.h"

/* Both texts are owned and safe for a terminal. */
typedef struct {
    char *name, *value;
} Property;

typedef ARRAY(Property) Properties;

void properties_add(Properties *properties, const char *name, const char *format, ...)
    PRINTF_LIKE(3);
void properties_free(Properties *properties);

#endif
