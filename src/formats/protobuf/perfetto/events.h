/* A track event's fields, and the arguments that say what it is. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_EVENTS_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_EVENTS_H

#include "packets.h"

typedef struct {
    SliceType type;
    uint64_t track;
    Text name, category;
    uint64_t flow; /* the first, or 0 */
    double value;  /* of a counter */
} TrackEvent;

TrackEvent track_event_parse(const PacketReader *reader, const Packet *packet);

/* The arguments that the loader reads. */
typedef enum {
    GIVES_BEGIN,
    GIVES_END,
    GIVES_CORRELATION,
    GIVES_THREAD,
    GIVES_AGENT,
    GIVES_FROM,
    GIVES_TO,
    GIVES_QUEUE,
    GIVES_STREAM,
    GIVES_KERNEL,
    GIVES_BYTES,
    GIVES_GRID,
    GIVES_BLOCK,
    GIVES_SHARED,
    GIVES_REGISTERS,
    GIVES_SHAPES,
    GIVES_TYPES,
    GIVES_COUNT
} ArgumentMeaning;

/* GIVES_COUNT for any other name. */
ArgumentMeaning argument_meaning(Text name);

typedef struct {
    uint32_t present;
    Text messages[GIVES_COUNT];
    const PacketReader *reader;
    uint32_t sequence;
} SliceArguments;

void arguments_read(SliceArguments *arguments, const PacketReader *reader, const Packet *packet);

static inline bool arguments_have(const SliceArguments *arguments, ArgumentMeaning meaning)
{
    return arguments->present >> meaning & 1;
}

/* Absent unless it is text. */
Text arguments_text(const SliceArguments *arguments, ArgumentMeaning meaning);

/* The number, or the last number in its text; else the fallback. */
int64_t arguments_number(const SliceArguments *arguments, ArgumentMeaning meaning,
                         int64_t fallback);

Text argument_name(const PacketReader *reader, uint32_t sequence, Text argument);

/* Adds a string as it is, and any other value as JSON. */
void argument_add_value(Buffer *out, const PacketReader *reader, uint32_t sequence, Text argument);

#endif
