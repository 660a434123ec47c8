/* The names of copies and fills, made up for the formats that store none and read from those that
 * do. */
#include "transfer.h"

NameId builder_transfer_name(Builder *builder, Kind kind, const Payload *payload)
{
    const char *direction = copy_direction_name(payload->direction);
    const char *from = memory_kind_name(payload->from_memory);
    const char *to = memory_kind_name(payload->to_memory);
    if (kind == KIND_MEMSET)
        return *to ? builder_name_printf(builder, "Memset (%s)", to)
                   : builder_name(builder, TEXT("Memset"));
    if (*from && *to)
        return builder_name_printf(builder, "Memcpy %s%s(%s -> %s)", direction,
                                   *direction ? " " : "", from, to);
    return builder_name_printf(builder, "Memcpy%s%s", *direction ? " " : "", direction);
}

static uint8_t memory_named(Text text)
{
    for (uint8_t kind = MEMORY_UNKNOWN + 1; kind < (uint8_t)MEMORY_COUNT; kind++)
        if (text_starts(text, memory_kind_name(kind)))
            return kind;
    return MEMORY_UNKNOWN;
}

void payload_read_transfer(Payload *payload, Text name)
{
    /* An A is an array, which is on the device. */
    static const char *const spellings[COPY_COUNT] = {
        [COPY_TO_DEVICE] = "HtoD HtoA H2D HostToDevice HOST_TO_DEVICE",
        [COPY_TO_HOST] = "DtoH AtoH D2H DeviceToHost DEVICE_TO_HOST",
        [COPY_ON_DEVICE] = "DtoD DtoA AtoD AtoA D2D DeviceToDevice DEVICE_TO_DEVICE",
        [COPY_ON_HOST] = "HtoH H2H HostToHost HOST_TO_HOST",
        [COPY_PEER] = "PtoP P2P PeerToPeer"};
    Text word;
    for (uint8_t direction = COPY_UNKNOWN + 1; direction < (uint8_t)COPY_COUNT; direction++)
        for (Text rest = text_of(spellings[direction]);
             name.length && text_split(&rest, " ", &word);)
            if (memmem(name.bytes, name.length, word.bytes, word.length))
                payload->direction = direction;
    Text target = text_after(name, " -> ");
    payload->from_memory = target.bytes ? memory_named(text_after(name, "(")) : MEMORY_UNKNOWN;
    payload->to_memory = memory_named(target.bytes ? target : text_after(name, "("));
}
