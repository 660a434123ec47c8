/* Decodes packets a batch at a time. Each depends on the names and clocks before it, so one thread
 * does this, and leaves another to make events of them. */
#include "perfetto.h"

enum { STATS_BUFFER = 1, BUFFER_OVERWRITTEN = 3, BUFFER_DISCARDED = 18, BUFFER_WRITER_LOSS = 19 };
/* Large beside the cost of starting a thread, and small enough to stay in the processor's cache. */
enum { BATCH_BYTES = 1 << 20 };

static bool has_lost_chunks(Text stats)
{
    for (WireField buffer; wire_next(&stats, &buffer);)
        if (buffer.number == STATS_BUFFER && (wire_find(buffer.bytes, BUFFER_OVERWRITTEN).integer ||
                                              wire_find(buffer.bytes, BUFFER_DISCARDED).integer ||
                                              wire_find(buffer.bytes, BUFFER_WRITER_LOSS).integer))
            return true;
    return false;
}

static PacketPart *add_part(PacketBatch *batch, PartType type, const Packet *packet, Text message)
{
    ARRAY_PUSH(batch->parts, (PacketPart){.type = type,
                                          .position = packet->position,
                                          .time = packet->time,
                                          .message = message});
    return &ARRAY_LAST(batch->parts);
}

static void add_packet(PacketBatch *batch, PacketDecoder *decoder, const Packet *packet)
{
    PacketReader *reader = &decoder->reader;
    if (packet->sets_names)
        ARRAY_PUSH(decoder->naming, packet->position);
    if (packet->sets_state)
        decoder->fixed_bytes += (int64_t)packet->message.length;
    if (packet->track.bytes)
        add_part(batch, HOLDS_TRACK, packet, packet->track);
    if (packet->mark.bytes)
        add_part(batch, HOLDS_MARK, packet, packet->mark);
    if (packet->event.bytes && packet->has_time) {
        size_t before = batch->arguments.count;
        PacketPart *part = add_part(batch, HOLDS_EVENT, packet, packet->event);
        part->event = track_event_parse(reader, packet);
        arguments_decode(&batch->arguments, reader, packet);
        part->argument_count = (uint32_t)(batch->arguments.count - before);
    }
    if (packet->stage.bytes && packet->has_time)
        add_part(batch, HOLDS_STAGE, packet, packet->stage)->stage =
            render_stage_parse(reader, packet);
    decoder->has_lost_chunks |= packet->follows_loss || has_lost_chunks(packet->stats);
    decoder->has_packed = packet->is_packed;
}

/* Fills the window with the next packet and more. Returns how far packets can then be read before
 * it has to move. */
static int64_t fill_window(PacketReader *reader)
{
    Stretch first = reader->rest;
    FileField field;
    window_read(&reader->window, first.at, BATCH_BYTES);
    protobuf_next(&reader->window, &first, &field);
    Text bytes = window_read(&reader->window, reader->rest.at,
                             (size_t)(first.at - reader->rest.at) + WIRE_LONGEST_HEAD);
    int64_t end = reader->rest.at + (int64_t)bytes.length;
    return end >= reader->rest.end ? reader->rest.end : end - WIRE_LONGEST_HEAD;
}

bool batch_decode(PacketBatch *batch, PacketDecoder *decoder)
{
    PacketReader *reader = &decoder->reader;
    Stretch before = reader->rest;
    batch->parts.count = batch->arguments.count = 0;
    reader->rest.end = fill_window(reader);
    for (Packet packet; !decoder->has_packed && packets_next(reader, &packet);)
        add_packet(batch, decoder, &packet);
    reader->rest.end = before.end;
    window_hand_over(&reader->window, &batch->bytes);
    return reader->rest.at > before.at;
}

void batch_free(PacketBatch *batch)
{
    ARRAY_FREE(batch->parts);
    ARRAY_FREE(batch->arguments);
    window_free(&batch->bytes);
}
