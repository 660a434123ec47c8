/* Splits packets, and keeps the state of their sequences. */
#include "packets.h"

#include <stdlib.h>

enum { FLAG_CLEARS = 1 };
enum { ENTRY_ID = 1, ENTRY_TEXT };
enum { DEFAULTS_EVENT = 11 };
enum { SNAPSHOT_CLOCK = 1 };
enum { CLOCK_ID = 1, CLOCK_VALUE, CLOCK_IS_INCREMENTAL, CLOCK_UNIT };
enum { UNIX_CLOCK = 1, BOOT_CLOCK = 6, FIRST_SEQUENCE_CLOCK = 64, FIRST_GLOBAL_CLOCK = 128 };

/* These two are interned, and so have no padding. */
typedef struct {
    uint32_t sequence, generation;
    uint64_t table, id;
} NameKey;

typedef struct {
    uint64_t sequence, id;
} ClockKey;

PacketReader packets_start(const Input *input, Progress *progress)
{
    return (PacketReader){.window = window_start(&input->file.contents, progress),
                          .rest = {0, input->file.contents.size}};
}

static void clear_sequence(Sequence *sequence)
{
    for (size_t i = 0; i < COUNT_OF(sequence->small_ids); i++)
        ARRAY_FREE(sequence->small_ids[i]);
    *sequence = (Sequence){.generation = sequence->generation + 1};
}

void packets_free(PacketReader *reader)
{
    window_free(&reader->window);
    interner_free(&reader->sequence_ids);
    interner_free(&reader->name_keys);
    interner_free(&reader->clock_keys);
    interner_free(&reader->texts);
    for (size_t i = 0; i < reader->sequences.count; i++)
        clear_sequence(&reader->sequences.items[i]);
    ARRAY_FREE(reader->sequences);
    ARRAY_FREE(reader->names);
    ARRAY_FREE(reader->clocks);
}

static uint32_t find_sequence(PacketReader *reader, uint64_t id)
{
    if (reader->sequences.count && id == reader->last_id)
        return reader->last_sequence;
    reader->last_id = id;
    reader->last_sequence = interner_add(&reader->sequence_ids, &id, sizeof id);
    ARRAY_EXTEND(reader->sequences, reader->last_sequence + 1);
    return reader->last_sequence;
}

Text packets_name(const PacketReader *reader, uint32_t sequence, uint32_t table, uint64_t id)
{
    const Sequence *own = &reader->sequences.items[sequence];
    if (table <= INTERNED_ARGUMENT && id < own->small_ids[table - 1].count &&
        own->small_ids[table - 1].items[id])
        return reader->names.items[own->small_ids[table - 1].items[id] - 1];
    NameKey key = {sequence, own->generation, table, id};
    uint32_t index = interner_find(&reader->name_keys, &key, sizeof key);
    return index == NOT_INTERNED ? (Text){0} : reader->names.items[index];
}

/* Ids count up as a rule, and are then found without hashing. */
static void note_small_id(IndexArray *ids, uint64_t id, uint32_t index)
{
    enum { LARGEST_STEP = 32 };
    if (id > ids->count + LARGEST_STEP)
        return;
    ARRAY_EXTEND(*ids, id + 1);
    ids->items[id] = index + 1;
}

static void read_interned(PacketReader *reader, uint32_t sequence, Text tables)
{
    for (WireField entry; wire_next(&tables, &entry);) {
        if (entry.number > INTERNED_ARGUMENT && entry.number != INTERNED_GPU_NAME &&
            entry.number != INTERNED_STRING)
            continue;
        NameKey key = {sequence, reader->sequences.items[sequence].generation, entry.number,
                       wire_find(entry.bytes, ENTRY_ID).integer};
        Text text = wire_find(entry.bytes, ENTRY_TEXT).bytes;
        uint32_t index = interner_add(&reader->name_keys, &key, sizeof key);
        ARRAY_EXTEND(reader->names, index + 1);
        if (entry.number <= INTERNED_ARGUMENT)
            note_small_id(&reader->sequences.items[sequence].small_ids[entry.number - 1], key.id,
                          index);
        reader->names.items[index] =
            interner_text(&reader->texts,
                          interner_add(&reader->texts, text.length ? text.bytes : "", text.length));
    }
}

static ClockKey clock_key(uint32_t sequence, uint64_t id)
{
    return (ClockKey){id >= FIRST_SEQUENCE_CLOCK && id < FIRST_GLOBAL_CLOCK ? sequence + 1 : 0, id};
}

static PacketClock *find_clock(const PacketReader *reader, uint32_t sequence, uint64_t id)
{
    ClockKey key = clock_key(sequence, id);
    uint32_t index = interner_find(&reader->clock_keys, &key, sizeof key);
    return index == NOT_INTERNED ? NULL : &reader->clocks.items[index];
}

static int64_t bounded(uint64_t number)
{
    return (int64_t)MIN(number, (uint64_t)TIME_LIMIT);
}

static PacketClock parse_clock(Text clock)
{
    int64_t value = bounded(wire_find(clock, CLOCK_VALUE).integer);
    return (PacketClock){.unit = MAX(bounded(wire_find(clock, CLOCK_UNIT).integer), 1),
                         .is_incremental = wire_find(clock, CLOCK_IS_INCREMENTAL).integer,
                         .value = value,
                         .written = value};
}

/* The moment of a snapshot, by the boot clock or one that is tied to it, or else by its first. */
static int64_t snapshot_time(const PacketReader *reader, uint32_t sequence, Text snapshot)
{
    int64_t time = -1;
    for (WireField field; wire_next(&snapshot, &field);) {
        if (field.number != SNAPSHOT_CLOCK)
            continue;
        uint64_t id = wire_find(field.bytes, CLOCK_ID).integer;
        PacketClock clock = parse_clock(field.bytes);
        const PacketClock *known =
            id < FIRST_SEQUENCE_CLOCK ? find_clock(reader, sequence, id) : NULL;
        int64_t own = saturating_multiply(clock.value, clock.unit);
        if (id == BOOT_CLOCK)
            return own;
        if (known || time < 0)
            time = saturating_add(own, known ? known->offset : 0);
    }
    return time;
}

/* A system clock keeps its first offset, so that its times stay in order. */
static void read_snapshot(PacketReader *reader, uint32_t sequence, Text snapshot)
{
    int64_t time = snapshot_time(reader, sequence, snapshot);
    for (WireField field; wire_next(&snapshot, &field);) {
        if (field.number != SNAPSHOT_CLOCK)
            continue;
        ClockKey key = clock_key(sequence, wire_find(field.bytes, CLOCK_ID).integer);
        PacketClock clock = parse_clock(field.bytes);
        clock.offset = CLAMP(saturating_add(time, -saturating_multiply(clock.value, clock.unit)),
                             -TIME_LIMIT, TIME_LIMIT);
        uint32_t index = interner_add(&reader->clock_keys, &key, sizeof key);
        if (index == reader->clocks.count)
            ARRAY_PUSH(reader->clocks, clock);
        else if (key.id >= FIRST_SEQUENCE_CLOCK)
            reader->clocks.items[index] = clock;
    }
}

int64_t packets_epoch(const PacketReader *reader)
{
    const PacketClock *clock = find_clock(reader, 0, UNIX_CLOCK);
    return clock ? -clock->offset : 0;
}

static void set_time(PacketReader *reader, Packet *packet, uint64_t clock_id)
{
    clock_id = clock_id ? clock_id : reader->sequences.items[packet->sequence].default_clock;
    PacketClock *clock =
        clock_id && clock_id != BOOT_CLOCK ? find_clock(reader, packet->sequence, clock_id) : NULL;
    if (!clock)
        return;
    if (clock->is_incremental) {
        packet->time = clock->value = saturating_add(clock->value, packet->time);
        packet->clock = clock;
    }
    packet->time = saturating_add(saturating_multiply(packet->time, clock->unit), clock->offset);
}

/* Clearing comes first, wherever in the packet it stands. */
static void apply_state(PacketReader *reader, Packet *packet, bool clears)
{
    Sequence *sequence = &reader->sequences.items[packet->sequence];
    if (clears)
        clear_sequence(sequence);
    Text rest = packet->message;
    for (WireField field; wire_next(&rest, &field);) {
        if (field.number == PACKET_INTERNED) {
            read_interned(reader, packet->sequence, field.bytes);
        } else if (field.number == PACKET_CLOCKS) {
            read_snapshot(reader, packet->sequence, field.bytes);
        } else if (field.number == PACKET_DEFAULTS) {
            sequence->default_clock = wire_find(field.bytes, PACKET_CLOCK).integer;
            sequence->default_track =
                wire_find(wire_find(field.bytes, DEFAULTS_EVENT).bytes, SLICE_TRACK).integer;
        }
    }
}

static void take_part(Packet *packet, const WireField *field)
{
    switch (field->number) {
    case PACKET_TIME:
        packet->has_time = true;
        packet->time = bounded(field->integer);
        break;
    case PACKET_EVENT:
        packet->event = field->bytes;
        break;
    case PACKET_STAGE:
        packet->stage = field->bytes;
        break;
    case PACKET_TRACK:
        packet->track = field->bytes;
        break;
    case PACKET_STATS:
        packet->stats = field->bytes;
        break;
    case MARK_FIELD:
        packet->mark = field->bytes;
        break;
    case PACKET_INTERNED:
        packet->sets_names |= field->bytes.length > 0;
        break;
    case PACKET_CLOCKS:
    case PACKET_DEFAULTS:
        packet->sets_state = true;
        break;
    case PACKET_FOLLOWS_LOSS:
        packet->follows_loss = field->integer;
        break;
    case PACKET_ZLIB:
    case PACKET_ZSTD:
        packet->is_packed = true;
        break;
    default:
        break;
    }
}

static bool parse_packet(PacketReader *reader, Packet *packet)
{
    uint64_t sequence = 0;
    uint64_t clock = 0;
    bool clears = false;
    Text rest = packet->message;
    for (WireField field; wire_next(&rest, &field);) {
        if (field.number == PACKET_SEQUENCE)
            sequence = field.integer;
        else if (field.number == PACKET_CLOCK)
            clock = field.integer;
        else if (field.number == PACKET_FLAGS || field.number == PACKET_CLEARED)
            clears |= field.integer & FLAG_CLEARS;
        else
            take_part(packet, &field);
    }
    if (rest.length || !packet->message.bytes)
        return false;

    packet->sequence = find_sequence(reader, sequence);
    /* A sequence's first packet says so too, since nothing came before it. */
    packet->follows_loss &= reader->sequences.items[packet->sequence].has_begun;
    reader->sequences.items[packet->sequence].has_begun = true;
    packet->sets_names |= clears;
    packet->sets_state |= packet->sets_names;
    if (packet->sets_state)
        apply_state(reader, packet, clears);
    packet->sets_state |= packet->track.bytes || packet->stats.bytes;
    if (packet->has_time)
        set_time(reader, packet, clock);
    return true;
}

bool packets_next(PacketReader *reader, Packet *packet)
{
    FileField field;
    if (!protobuf_next(&reader->window, &reader->rest, &field))
        return false;
    *packet = (Packet){.position = field.offset, .message = protobuf_body(&reader->window, &field)};
    if (field.number == TRACE_PACKET && field.type == WIRE_BYTES && parse_packet(reader, packet))
        return true;
    reader->rest.at = field.offset;
    return false;
}
