/* What is peculiar to PaddlePaddle's traces. */
#include "loader.h"

#include "gpuscope/base/escape.h"

/* Every name ends in its duration: "conv2d[1.234 ms]". */
Text paddle_name(Text name)
{
    size_t length = text_ends(name, "s]") ? name.length : 0;
    while (length && name.bytes[length - 1] != '[')
        length--;
    return length ? (Text){name.bytes, length - 1} : name;
}

/* Each input is a list of tensors. A list of one reads as that tensor, as in PyTorch. */
void paddle_read_shapes(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    AUTO(buffer_free) Buffer shapes = {0};
    AUTO(buffer_free) Buffer types = {0};
    AUTO(buffer_free) Buffer key_text = {0};
    Text key;
    Text tensors;
    for (JsonItems inputs = json_members(event_value(event, ARG_NAMED_SHAPES));
         json_next_member(&inputs, &key, &tensors);) {
        JsonItems items = json_elements(tensors);
        Text first = {0};
        Text second = {0};
        bool is_single = json_next_element(&items, &first) && !json_next_element(&items, &second);
        buffer_add(&shapes, shapes.length ? "," : "[");
        json_add_compact(&shapes, is_single ? first : tensors);
        buffer_truncate(&key_text, 0);
        buffer_add_bytes(&key_text, key.bytes, key.length);
        Text type = TEXT("");
        items = json_elements(json_member(event_value(event, ARG_NAMED_TYPES), key_text.bytes));
        json_next_element(&items, &type);
        type = json_bare(type);
        buffer_printf(&key_text, ": %.*s", (int)type.length, type.bytes);
        buffer_add(&types, types.length ? "," : "[");
        escape_for_json(&types, text_of_buffer(&key_text));
    }
    if (shapes.length) {
        payload->shapes = builder_name_printf(chrome->builder, "%s]", shapes.bytes);
        payload->types = builder_name_printf(chrome->builder, "%s]", types.bytes);
    }
}
