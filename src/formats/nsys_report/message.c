/* Takes protobuf messages apart. */
#include "message.h"

bool message_read(WireMessage *message, Text bytes)
{
    message_clear(message);
    for (WireField field; wire_next(&bytes, &field);) {
        if (field.number < MESSAGE_FIELDS) {
            message_set(message, field.number, field.integer);
            message->bytes[field.number] = field.bytes.bytes;
        } else if (field.number >= FIRST_VARIANT && field.bytes.bytes) {
            message->variant = field.number;
            message->variant_bytes = field.bytes;
        }
    }
    return !bytes.length;
}

void message_collect(TextArray *found, Text bytes, const uint32_t *path)
{
    for (WireField field; wire_next(&bytes, &field);) {
        if (field.number != path[0] || !field.bytes.bytes)
            continue;
        if (path[1])
            message_collect(found, field.bytes, path + 1);
        else
            ARRAY_PUSH(*found, field.bytes);
    }
}
