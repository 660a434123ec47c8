/* Lists an object's members for the details. */
#include "gpuscope/base/json.h"
#include "values.h"

void json_describe_members(Properties *properties, Text object)
{
    AUTO(buffer_free) Buffer name = {0};
    AUTO(buffer_free) Buffer scratch = {0};
    Text key;
    Text value;
    for (JsonItems items = json_members(object); json_next_member(&items, &key, &value);) {
        if (text_is(key, "args") && json_is(value, '{'))
            continue;
        buffer_truncate(&name, 0);
        buffer_truncate(&scratch, 0);
        buffer_add_bytes(&name, key.bytes, key.length);
        if (!json_is(value, '"'))
            json_add_compact(&scratch, value);
        Text text = json_is(value, '"') ? json_string(value, &scratch) : text_of_buffer(&scratch);
        properties_add(properties, name.bytes, "%.*s", (int)text.length, text.bytes);
    }
}
