/* Copies the packets of the kept events. Of a dropped packet it keeps what later ones rely on: its
 * interned names, and its step on an incremental clock. */
#include "perfetto.h"

#include <stdlib.h>

/* A counter's last sample before the slice. */
typedef struct {
    int64_t time, position;
    bool is_found;
} LastSample;

typedef struct {
    const FileSlice *slice;
    PacketReader reader;
    PerfettoTracks tracks;
    NumberArray more; /* the positions of the ends of kept slices, and of last samples; sorted */
    Scrubber *scrubber;
    Buffer body, part, inner;
} PacketCutter;

static void keep_end(void *context, const SliceEdge *beginning, const SliceEdge *end)
{
    PacketCutter *cutter = context;
    if (beginning && end && slice_has_position(cutter->slice, (int64_t)beginning->record.position))
        ARRAY_PUSH(cutter->more, (int64_t)end->record.position);
}

static void survey_packets(PacketCutter *cutter)
{
    SlicePairing pairing = {keep_end, cutter, {0}, 0};
    AUTO_FREE ARRAY(LastSample) samples = {0};
    for (Packet packet; packets_next(&cutter->reader, &packet);) {
        if (packet.track.bytes)
            tracks_describe(&cutter->tracks, packet.track);
        if (packet.sets_state)
            scrubber_learn(cutter->scrubber, packet.message);
        if (!packet.event.bytes || !packet.has_time)
            continue;
        TrackEvent event = track_event_parse(&cutter->reader, &packet);
        uint32_t track = tracks_find(&cutter->tracks, event.track);
        if (event.type == SLICE_BEGINS || event.type == SLICE_ENDS)
            pairing_add(&pairing, track,
                        &(SliceEdge){packet.time,
                                     {.position = (uint64_t)packet.position},
                                     event.type == SLICE_ENDS});
        if (event.type != SLICE_COUNTS || packet.time >= cutter->slice->window.start)
            continue;
        ARRAY_EXTEND(samples, (size_t)track + 1);
        if (packet.time >= samples.items[track].time)
            samples.items[track] = (LastSample){packet.time, packet.position, true};
    }
    pairing_finish(&pairing);
    for (size_t i = 0; i < samples.count; i++)
        if (samples.items[i].is_found)
            ARRAY_PUSH(cutter->more, samples.items[i].position);
    ARRAY_SORT(cutter->more, compare_numbers);
}

/* Whether what the packet records is kept, apart from its state. */
static bool keeps_contents(PacketCutter *cutter, const Packet *packet)
{
    const FileSlice *slice = cutter->slice;
    if (!packet->event.bytes && !packet->stage.bytes)
        return !packet->mark.bytes && (!packet->has_time || packet->sets_state ||
                                       range_holds(slice->window, packet->time));
    if (slice_has_position(slice, packet->position) ||
        sort_holds(cutter->more.items, cutter->more.count, packet->position))
        return true;
    if (wire_find(packet->event, SLICE_TYPE).integer != SLICE_COUNTS)
        return false;
    uint32_t track = tracks_find(&cutter->tracks, track_event_parse(&cutter->reader, packet).track);
    bool is_summed = cutter->tracks.list.items[track].is_incremental;
    return packet->time <= slice->window.end && (is_summed || packet->time >= slice->window.start);
}

/* Scrubbing keeps only what gpuscope knows to be harmless. */
static bool is_known(uint32_t number)
{
    static const uint32_t known[] = {PACKET_CLOCKS,   PACKET_TIME,  PACKET_SEQUENCE, PACKET_EVENT,
                                     PACKET_INTERNED, PACKET_FLAGS, PACKET_STATS,    PACKET_CLEARED,
                                     PACKET_STAGE,    PACKET_CLOCK, PACKET_DEFAULTS, PACKET_TRACK};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (number == known[i])
            return true;
    return false;
}

static void add_without(Buffer *out, Text message, uint32_t number)
{
    for (WireField field; wire_next(&message, &field);)
        if (field.number != number)
            buffer_add_text(out, field.whole);
}

/* An argument's name is interned, so the scrubber cannot see what its value is. */
static bool keeps_argument(const PacketCutter *cutter, const Packet *packet, Text argument)
{
    Text name = argument_name(&cutter->reader, packet->sequence, argument);
    if (cutter->slice->options->scrubs)
        return argument_meaning(name) != GIVES_COUNT;
    return !environment_is_under(name);
}

/* Adds an event without its private arguments. With --scrub a descriptor loses its command line. */
static void add_discreetly(PacketCutter *cutter, const Packet *packet, const WireField *holder)
{
    Text rest = holder->bytes;
    for (WireField field; wire_next(&rest, &field);) {
        if (holder->number == PACKET_TRACK && field.number == DESCRIPTOR_PROCESS &&
            cutter->slice->options->scrubs) {
            add_without(&cutter->inner, field.bytes, PROCESS_COMMAND_LINE);
            wire_add_message(&cutter->part, field.number, &cutter->inner);
        } else if (holder->number == PACKET_TRACK || field.number != SLICE_ARGUMENT ||
                   keeps_argument(cutter, packet, field.bytes)) {
            buffer_add_text(&cutter->part, field.whole);
        }
    }
    wire_add_message(&cutter->body, holder->number, &cutter->part);
}

static void add_field(PacketCutter *cutter, const Packet *packet, const WireField *field)
{
    if (field->number == PACKET_TIME && packet->clock) {
        wire_add_integer(&cutter->body, PACKET_TIME,
                         (uint64_t)(packet->clock->value - packet->clock->written));
        packet->clock->written = packet->clock->value;
    } else if (cutter->scrubber &&
               (field->number == PACKET_EVENT || field->number == PACKET_TRACK)) {
        add_discreetly(cutter, packet, field);
    } else if (!cutter->slice->options->scrubs || is_known(field->number)) {
        buffer_add_text(&cutter->body, field->whole);
    }
}

static void add_packet(PacketCutter *cutter, const Packet *packet, Buffer *out)
{
    bool is_whole = keeps_contents(cutter, packet);
    if (!is_whole && !packet->sets_state)
        return;
    Text rest = packet->message;
    for (WireField field; wire_next(&rest, &field);)
        if (field.number != MARK_FIELD &&
            (is_whole || (field.number != PACKET_EVENT && field.number != PACKET_STAGE)))
            add_field(cutter, packet, &field);
    protobuf_add_scrubbed(&cutter->part, cutter->scrubber, text_of_buffer(&cutter->body));
    wire_add_message(out, TRACE_PACKET, &cutter->part);
    buffer_truncate(&cutter->body, 0);
}

bool perfetto_write_slice(const FileSlice *slice, Error *error)
{
    PacketCutter cutter = {.slice = slice,
                           .reader = packets_start(slice->input, slice->progress),
                           .scrubber = scrubber_new(slice)};
    survey_packets(&cutter);
    bool is_read = window_check(&cutter.reader.window, error);
    packets_free(&cutter.reader);

    Sink *sink = slice_open_sink(slice);
    cutter.reader = packets_start(slice->input, NULL);
    for (Packet packet; is_read && sink_drain(sink) && packets_next(&cutter.reader, &packet);)
        add_packet(&cutter, &packet, sink_buffer(sink));
    protobuf_add_mark(&cutter.body, slice);
    wire_add_message(sink_buffer(sink), TRACE_PACKET, &cutter.body);

    bool is_written =
        sink_close(sink, error) && is_read && window_check(&cutter.reader.window, error);
    packets_free(&cutter.reader);
    tracks_free(&cutter.tracks);
    scrubber_free(cutter.scrubber);
    ARRAY_FREE(cutter.more);
    buffer_free(&cutter.body);
    buffer_free(&cutter.part);
    buffer_free(&cutter.inner);
    return is_written;
}
