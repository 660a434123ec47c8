/* Reads the unit of a column from its title. CSV and JSON get exact numbers whatever it is. */
#include "tables.h"

#include <ctype.h>

/* The column or alias that a title stands for, alone or in a function that keeps its unit. Absent
 * for any other expression: `dur_ns / 1000` is no longer in nanoseconds. */
static Text measured_column(const char *title)
{
    static const char *const functions[] = {"sum(", "total(",  "avg(",       "min(",
                                            "max(", "median(", "percentile("};
    bool is_call = false;
    for (size_t i = 0; i < COUNT_OF(functions) && !is_call; i++) {
        is_call = strncasecmp(title, functions[i], strlen(functions[i])) == 0;
        title += is_call ? strlen(functions[i]) : 0;
    }
    const char *end = title;
    for (; isalnum((unsigned char)*end) || *end == '_' || *end == '.'; end++)
        if (*end == '.')
            title = end + 1;
    bool is_whole = is_call ? strcmp(end + strspn(end, ",. 0123456789"), ")") == 0 : !*end;
    return is_whole ? text_between(title, end) : (Text){0};
}

static ValueType number_type(Text name, bool is_real)
{
    if (text_ends(name, "_ns") && is_real)
        return VALUE_EXACT_DURATION;
    if (is_real)
        return VALUE_EXACT;
    const Field *field = name.length ? field_find(name) : NULL;
    if (field && text_is(name, field->name) && !type_is_text(field->type) &&
        !type_is_real(field->type))
        return field->type;
    if (text_ends(name, "_ns"))
        return VALUE_DURATION;
    if (text_ends(name, "_bytes"))
        return VALUE_BYTES;
    return text_is(name, "id") || text_is(name, "parent") ? VALUE_ID : VALUE_COUNT;
}

Column result_column(const char *title, Storage storage, bool may_be_names)
{
    Text name = measured_column(title);
    if (storage != STORED_TEXT)
        return (Column){title, title, number_type(name, storage == STORED_REAL), 0, 0};
    if (may_be_names && text_is(name, "name"))
        return (Column){title, title, VALUE_NAME, 0, 0};
    return (Column){title, title, VALUE_TEXT, COLUMN_WHOLE, 0};
}
