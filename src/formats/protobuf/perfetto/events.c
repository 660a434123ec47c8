/* Parses track events and their debug annotations. */
#include "gpuscope/base/escape.h"
#include "gpuscope/base/json.h"
#include "perfetto.h"

#include <inttypes.h>

enum {
    ARGUMENT_NAME_ID = 1,
    ARGUMENT_BOOLEAN,
    ARGUMENT_UNSIGNED,
    ARGUMENT_SIGNED,
    ARGUMENT_REAL,
    ARGUMENT_TEXT,
    ARGUMENT_POINTER,
    ARGUMENT_JSON = 9,
    ARGUMENT_NAME,
    ARGUMENT_MEMBER,
    ARGUMENT_ELEMENT,
    ARGUMENT_TEXT_ID = 17
};
enum { DEEPEST_ARGUMENT = 16 };

static void take_field(const PacketReader *reader, uint32_t sequence, const WireField *field,
                       TrackEvent *event)
{
    switch (field->number) {
    case SLICE_TYPE:
        event->type = (SliceType)MIN(field->integer, SLICE_COUNTS + 1);
        break;
    case SLICE_TRACK:
        event->track = field->integer;
        break;
    case SLICE_NAME:
        event->name = field->bytes;
        break;
    case SLICE_NAME_ID:
        event->name = packets_name(reader, sequence, INTERNED_NAME, field->integer);
        break;
    case SLICE_CATEGORY:
        event->category = field->bytes;
        break;
    case SLICE_CATEGORY_ID:
        event->category = packets_name(reader, sequence, INTERNED_CATEGORY, field->integer);
        break;
    case SLICE_FLOW:
    case SLICE_FLOW_END:
        event->flow = event->flow || field->type == WIRE_BYTES ? event->flow : field->integer;
        break;
    case SLICE_INTEGER:
        event->value = (double)(int64_t)field->integer;
        break;
    case SLICE_REAL:
        event->value = wire_double(field);
        break;
    default:
        break;
    }
}

TrackEvent track_event_parse(const PacketReader *reader, const Packet *packet)
{
    TrackEvent event = {.track = reader->sequences.items[packet->sequence].default_track};
    Text rest = packet->event;
    for (WireField field; wire_next(&rest, &field);)
        take_field(reader, packet->sequence, &field, &event);
    return event;
}

ArgumentMeaning argument_meaning(Text name)
{
#define SPELT(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
    static const struct {
        Text name;
        ArgumentMeaning meaning;
    } spellings[] = {{SPELT("begin_ns"), GIVES_BEGIN},
                     {SPELT("end_ns"), GIVES_END},
                     {SPELT("corr_id"), GIVES_CORRELATION},
                     {SPELT("correlation"), GIVES_CORRELATION},
                     {SPELT("tid"), GIVES_THREAD},
                     {SPELT("agent"), GIVES_AGENT},
                     {SPELT("node_id"), GIVES_AGENT},
                     {SPELT("device"), GIVES_AGENT},
                     {SPELT("src_agent"), GIVES_FROM},
                     {SPELT("dst_agent"), GIVES_TO},
                     {SPELT("queue"), GIVES_QUEUE},
                     {SPELT("stream_ID"), GIVES_STREAM},
                     {SPELT("stream"), GIVES_STREAM},
                     {SPELT("kernel_id"), GIVES_KERNEL},
                     {SPELT("copy_bytes"), GIVES_BYTES},
                     {SPELT("bytes"), GIVES_BYTES},
                     {SPELT("grid_size"), GIVES_GRID},
                     {SPELT("workgroup_size"), GIVES_BLOCK},
                     {SPELT("group_segment_size"), GIVES_SHARED},
                     {SPELT("LDS_Block_Size"), GIVES_SHARED},
                     {SPELT("shared memory"), GIVES_SHARED},
                     {SPELT("registers per thread"), GIVES_REGISTERS},
                     {SPELT("Input Dims"), GIVES_SHAPES},
                     {SPELT("Input type"), GIVES_TYPES}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (name.length == spellings[i].name.length && *name.bytes == *spellings[i].name.bytes &&
            text_equals(name, spellings[i].name))
            return spellings[i].meaning;
    return GIVES_COUNT;
}

Text argument_name(const PacketReader *reader, uint32_t sequence, Text argument)
{
    for (WireField field; wire_next(&argument, &field);) {
        if (field.number == ARGUMENT_NAME)
            return field.bytes;
        if (field.number == ARGUMENT_NAME_ID)
            return packets_name(reader, sequence, INTERNED_ARGUMENT, field.integer);
    }
    return (Text){0};
}

static WireField value_of(Text argument)
{
    for (WireField field; wire_next(&argument, &field);)
        if (field.number != ARGUMENT_NAME && field.number != ARGUMENT_NAME_ID)
            return field;
    return (WireField){0};
}

static Text text_of_value(const PacketReader *reader, uint32_t sequence, const WireField *value)
{
    if (value->number == ARGUMENT_TEXT_ID)
        return packets_name(reader, sequence, INTERNED_STRING, value->integer);
    return value->number == ARGUMENT_TEXT || value->number == ARGUMENT_JSON ? value->bytes
                                                                            : (Text){0};
}

static void add_number(Buffer *out, const WireField *value)
{
    if (value->number == ARGUMENT_BOOLEAN)
        buffer_add(out, value->integer ? "true" : "false");
    else if (value->number == ARGUMENT_UNSIGNED)
        buffer_printf(out, "%" PRIu64, value->integer);
    else if (value->number == ARGUMENT_SIGNED)
        buffer_add_integer(out, (int64_t)value->integer);
    else if (value->number == ARGUMENT_REAL)
        buffer_printf(out, "%.15g", wire_double(value));
    else if (value->number == ARGUMENT_POINTER)
        buffer_printf(out, "0x%" PRIx64, value->integer);
    else
        buffer_add(out, "[]"); /* an empty list has no field at all */
}

static void add_value(Buffer *out, const PacketReader *reader, uint32_t sequence, Text argument,
                      int depth)
{
    WireField value = value_of(argument);
    Text text = text_of_value(reader, sequence, &value);
    bool is_object = value.number == ARGUMENT_MEMBER;
    if (text.bytes) {
        (depth && value.number != ARGUMENT_JSON ? escape_for_json : buffer_add_text)(out, text);
        return;
    }
    if ((!is_object && value.number != ARGUMENT_ELEMENT) || depth == DEEPEST_ARGUMENT) {
        add_number(out, &value);
        return;
    }
    const char *separator = is_object ? "{" : "[";
    for (WireField part; wire_next(&argument, &part);) {
        if (part.number != value.number)
            continue;
        buffer_add(out, separator);
        separator = ",";
        if (is_object) {
            escape_for_json(out, argument_name(reader, sequence, part.bytes));
            buffer_add(out, ":");
        }
        add_value(out, reader, sequence, part.bytes, depth + 1);
    }
    buffer_add(out, is_object ? "}" : "]");
}

void argument_add_value(Buffer *out, const PacketReader *reader, uint32_t sequence, Text argument)
{
    add_value(out, reader, sequence, argument, 0);
}

static Text compact_list(PacketReader *reader, uint32_t sequence, Text argument)
{
    AUTO(buffer_free) Buffer value = {0};
    AUTO(buffer_free) Buffer compact = {0};
    argument_add_value(&value, reader, sequence, argument);
    if (json_prepare(&value) && json_is(text_of_buffer(&value), '['))
        json_add_compact(&compact, text_of_buffer(&value));
    uint32_t kept = interner_add(&reader->texts, buffer_text(&compact), compact.length);
    return interner_text(&reader->texts, kept);
}

void arguments_decode(KnownArguments *out, PacketReader *reader, const Packet *packet)
{
    Text rest = packet->event;
    for (WireField field; wire_next(&rest, &field);) {
        ArgumentMeaning meaning =
            field.number == SLICE_ARGUMENT
                ? argument_meaning(argument_name(reader, packet->sequence, field.bytes))
                : GIVES_COUNT;
        if (meaning == GIVES_COUNT)
            continue;
        WireField value = value_of(field.bytes);
        ARRAY_PUSH(*out, (KnownArgument){meaning,
                                         value.number == ARGUMENT_UNSIGNED ||
                                             value.number == ARGUMENT_SIGNED,
                                         (int64_t)value.integer,
                                         meaning == GIVES_SHAPES || meaning == GIVES_TYPES
                                             ? compact_list(reader, packet->sequence, field.bytes)
                                             : text_of_value(reader, packet->sequence, &value)});
    }
}

void arguments_index(SliceArguments *arguments, const KnownArgument *list, size_t count)
{
    arguments->present = 0;
    for (size_t i = 0; i < count; i++) {
        arguments->present |= 1U << list[i].meaning;
        arguments->of[list[i].meaning] = &list[i];
    }
}

Text arguments_text(const SliceArguments *arguments, ArgumentMeaning meaning)
{
    return arguments_have(arguments, meaning) ? arguments->of[meaning]->text : (Text){0};
}

int64_t arguments_number(const SliceArguments *arguments, ArgumentMeaning meaning, int64_t fallback)
{
    if (!arguments_have(arguments, meaning))
        return fallback;
    const KnownArgument *argument = arguments->of[meaning];
    if (argument->is_integer)
        return argument->integer;
    int64_t number = rocm_agent_number(argument->text);
    return number == NO_AGENT ? fallback : number;
}
