/* Perfetto's protobuf: a sequence of packets, as ROCm's profilers and PyTorch write it. */
#include "perfetto.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { PACKETS_TO_BE_SURE = 2 };

/* The state: what details and slices need to know of the file. */
typedef struct {
    int64_t fixed_bytes; /* of the packets that every slice has */
    size_t count;
    int64_t naming[]; /* the positions of the packets that intern names or clear them */
} PacketIndex;

typedef struct {
    PerfettoLoader loader;
    SlicePairing pairing;
    int64_t last_time;
    size_t unopened, unclosed;
    PacketBatch decoded, next;
    PacketDecoder decoder;
    bool has_more;
} PacketLoad;

static void add_pair(void *context, const SliceEdge *beginning, const SliceEdge *end)
{
    PacketLoad *load = context;
    load->unopened += !beginning;
    if (!beginning)
        return;
    Record record = beginning->record;
    if (record.end == NO_STATED_END && end)
        record.end = kind_is_work(record.kind) && end->record.end != NO_STATED_END ? end->record.end
                                                                                   : end->time;
    load->unclosed += record.end == NO_STATED_END;
    if (record.end == NO_STATED_END)
        record.end = load->last_time;
    rocm_add(&load->loader.run, record);
}

static void read_sample(PerfettoLoader *loader, const PacketPart *part, uint32_t index)
{
    Builder *builder = loader->run.collector.builder;
    PerfettoTrack *track = &loader->tracks.list.items[index];
    track->value =
        part->event.value * track->multiplier + (track->is_incremental ? track->value : 0);
    if (!builder_needs(builder, NEED_COUNTERS) || !isfinite(track->value))
        return;
    CounterKey key = {-1, builder_name(builder, track->name.length ? track->name : TEXT("counter")),
                      track->is_bytes ? UNIT_BYTES : UNIT_NUMBER, 0};
    if (text_ends(track->name, "(GPU)"))
        text_integer_after(track->name, "AGENT [", &key.gpu);
    builder_add_sample(builder, key, (Sample){part->time, track->value});
}

static void read_event(PacketLoad *load, const PacketPart *part, const SliceArguments *arguments)
{
    PerfettoLoader *loader = &load->loader;
    SliceType type = part->event.type;
    uint32_t track = tracks_find(&loader->tracks, part->event.track);
    loader->run.collector.builder->has_too_many_tracks |= track > MOST_TRACKS;
    if (type == SLICE_COUNTS)
        read_sample(loader, part, track);
    if (type < SLICE_BEGINS || type > SLICE_INSTANT)
        return;

    load->last_time = MAX(load->last_time, part->time);
    SliceEdge edge = {part->time, .is_end = type == SLICE_ENDS};
    if (edge.is_end)
        edge.record.end = arguments_number(arguments, GIVES_END, NO_STATED_END);
    else
        edge.record = writers_read_slice(loader, part, arguments, track);
    if (type != SLICE_INSTANT)
        pairing_add(&load->pairing, track, &edge);
    else
        rocm_add(&loader->run,
                 (Record){part->time, part->time, edge.record.position, edge.record.name,
                          .track = edge.record.track, .kind = KIND_OTHER});
}

static void read_batch(PacketLoad *load, PacketBatch batch)
{
    PerfettoLoader *loader = &load->loader;
    const KnownArgument *next_argument = batch.arguments.items;
    FOR_EACH (const PacketPart, part, batch.parts) {
        SliceArguments arguments;
        arguments_index(&arguments, next_argument, part->argument_count);
        next_argument += part->argument_count;
        if (part->type == HOLDS_EVENT)
            read_event(load, part, &arguments);
        else if (part->type == HOLDS_STAGE)
            rocm_add(&loader->run, writers_read_stage(loader, part));
        else if (part->type == HOLDS_TRACK)
            tracks_describe(&loader->tracks, part->message);
        else
            protobuf_read_mark(loader->run.collector.load->source, part->message);
    }
}

static void read_or_decode(void *context, size_t half)
{
    PacketLoad *load = context;
    if (half)
        read_batch(load, load->decoded);
    else
        load->has_more = batch_decode(&load->next, &load->decoder);
}

/* False if the events cannot fit in memory. */
static bool read_batches(PacketLoad *load, Load *file)
{
    const PacketReader *reader = &load->decoder.reader;
    bool fits = true;
    do {
        parallel_for(file->jobs, 2, read_or_decode, load);
        PacketBatch spent = load->decoded;
        load->decoded = load->next;
        load->next = spent;
        fits =
            load_expect_events(file, load->pairing.waiting + reader->names.count +
                                         reader->sequences.count + load->loader.tracks.list.count);
    } while (fits && load->has_more && !builder_has_failed(load->loader.run.collector.builder));
    batch_free(&load->decoded);
    batch_free(&load->next);
    return fits;
}

static void join_launches(PerfettoLoader *loader)
{
    const Builder *builder = loader->run.collector.builder;
    for (size_t i = 0; i < builder->count && loader->launches.values.count; i++) {
        Record *record = builder_record(builder, i);
        if (kind_is_work(record->kind))
            record->correlation = (uint32_t)number_map_get(&loader->launches, record->correlation,
                                                           record->correlation);
    }
}

static void warn_of_losses(PacketLoad *load)
{
    Collector *collector = &load->loader.run.collector;
    Messages *warnings = &collector->load->warnings;
    Stretch rest = load->decoder.reader.rest;
    if (rest.at < rest.end || load->decoder.has_packed)
        collector_stop_at(collector, rest.at);
    if (load->decoder.has_lost_chunks)
        messages_add(warnings, "partial: the profiler's buffer was full and events were lost; "
                               "record less, or enlarge the buffer");
    if (load->unclosed)
        messages_add(warnings, "%s never ended, and shown as lasting to the end of the trace",
                     format_counted((int64_t)load->unclosed, "event").text);
    if (load->unopened)
        messages_add(warnings, "%s left out: an end without a beginning",
                     format_counted((int64_t)load->unopened, "event").text);
    collector->load->source->is_damaged |= load->decoder.has_lost_chunks;
    collector->load->skipped += load->unopened;
}

static void describe_source(PacketLoad *load, Input *input, Source *source)
{
    PerfettoLoader *loader = &load->loader;
    loader->run.collector.fingerprint.pid =
        loader->tracks.first_pid ? loader->tracks.first_pid : NO_PID;
    source->epoch = packets_epoch(&load->decoder.reader);
    source->producer = loader->producer ? loader->producer : input->format->producer;

    memory_free(input->state);
    input->state_size = sizeof(PacketIndex) + load->decoder.naming.count * sizeof(int64_t);
    PacketIndex *index = input->state = memory_allocate(1, input->state_size);
    *index = (PacketIndex){load->decoder.fixed_bytes, load->decoder.naming.count};
    for (size_t i = 0; i < index->count; i++)
        index->naming[i] = load->decoder.naming.items[i];
}

/* It stops at a compressed packet, and says so in `has_packed`. */
static bool read_packets(Load *file, bool *has_packed)
{
    PacketLoad load = {.loader.run.collector = collector_start(file),
                       .pairing = {.visit = add_pair, .context = &load},
                       .decoder.reader = packets_start(file->input, file->progress)};
    PerfettoLoader *loader = &load.loader;
    bool fits = read_batches(&load, file);
    pairing_finish(&load.pairing);
    join_launches(loader);
    warn_of_losses(&load);
    describe_source(&load, file->input, file->source);
    rocm_finish(&loader->run);

    *has_packed = load.decoder.has_packed;
    fits = fits && window_check(&load.decoder.reader.window, &file->error);
    packets_free(&load.decoder.reader);
    tracks_free(&loader->tracks);
    number_map_free(&loader->launches);
    ARRAY_FREE(load.decoder.naming);
    return fits;
}

static bool load_perfetto(Load *load)
{
    bool has_packed = false;
    if (!read_packets(load, &has_packed))
        return false;
    if (!has_packed)
        return true;
    load_free(load);
    load->skipped = 0;
    load->source->is_damaged = false;
    return packets_flatten(load->input, load->progress, &load->error) &&
           read_packets(load, &has_packed);
}

static void describe_event(const PacketReader *reader, const Packet *packet, Properties *properties)
{
    AUTO(buffer_free) Buffer value = {0};
    Text rest = packet->event;
    for (WireField field; wire_next(&rest, &field);) {
        if (field.number != SLICE_ARGUMENT)
            continue;
        buffer_set(&value, "");
        argument_add_value(&value, reader, packet->sequence, field.bytes);
        properties_add(
            properties,
            format_text("%.*s", PRINTED(argument_name(reader, packet->sequence, field.bytes))).text,
            "%s", value.bytes);
    }
    TrackEvent event = track_event_parse(reader, packet);
    properties_add(properties, "name", "%.*s", PRINTED(event.name));
    properties_add(properties, "category", "%.*s", PRINTED(event.category));
    if (event.flow)
        properties_add(properties, "flow", "%" PRIu64, event.flow);
}

static bool describe_perfetto(const Input *input, uint64_t position, Description *description,
                              Error *error)
{
    const PacketIndex *index = input->state;
    AUTO(packets_free) PacketReader reader = packets_start(input, NULL);
    Packet packet;
    for (size_t i = 0; i < index->count && index->naming[i] < (int64_t)position; i++) {
        reader.rest.at = index->naming[i];
        packets_next(&reader, &packet);
    }
    reader.rest.at = (int64_t)position;
    if (packets_next(&reader, &packet))
        (packet.stage.bytes ? writers_describe_stage : describe_event)(&reader, &packet,
                                                                       &description->stored);
    return window_check(&reader.window, error);
}

static int64_t estimate_perfetto(const FileSlice *slice)
{
    return protobuf_estimate(slice, ((const PacketIndex *)slice->input->state)->fixed_bytes);
}

static bool starts_like_packet(Text bytes)
{
    static const uint32_t signs[] = {PACKET_CLOCKS, PACKET_TIME, PACKET_SEQUENCE, PACKET_EVENT,
                                     PACKET_TRACK,  PACKET_ZLIB, PACKET_ZSTD,     MARK_FIELD};
    WireField field;
    for (Text head = bytes; wire_head(&head, &field); head = bytes) {
        bool holds_number = field.number == PACKET_TIME || field.number == PACKET_SEQUENCE;
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (field.number == signs[i])
                return field.type == (holds_number ? WIRE_VARINT : WIRE_BYTES);
        if (!wire_next(&bytes, &field))
            break;
    }
    return false;
}

/* There is no magic, but packets chain. The head may end within the first, if that is compressed.
 */
static ProbeResult probe_perfetto(const Format *format, Probe *probe)
{
    (void)format;
    Text rest = probe->head;
    WireField field;
    int signs = 0;
    while (signs < PACKETS_TO_BE_SURE && rest.length && *rest.bytes == '\n' &&
           wire_next(&rest, &field)) {
        if (!wire_is_message(field.bytes))
            return PROBE_NO;
        signs += starts_like_packet(field.bytes);
    }
    bool is_cut = rest.length && *rest.bytes == '\n' && wire_head(&rest, &field) &&
                  field.integer > rest.length;
    bool is_trace = signs == PACKETS_TO_BE_SURE || (signs && (is_cut || !rest.length)) ||
                    (is_cut && field.integer > UCHAR_MAX && starts_like_packet(rest));
    return is_trace ? probe_accept_unpacked(probe) : PROBE_NO;
}

const Format perfetto_format = {.name = "perfetto",
                                .producer = "Perfetto",
                                .extension = ".pftrace",
                                .probe = probe_perfetto,
                                .load = load_perfetto,
                                .describe = describe_perfetto,
                                .write_slice = perfetto_write_slice,
                                .estimate_slice = estimate_perfetto};
