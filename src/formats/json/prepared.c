/* Moves what the blocks' readers made into the file's builder, in the file's order. */
#include "block.h"

/* A reader that has gathered more names or payloads than this starts afresh. */
enum { MOST_KEPT = 1 << 15 };

/* The arrays give the file's number, plus one, for each of the reader's; 0 until it is needed. */
typedef struct {
    BlockReader *reader;
    size_t next_run;
    IndexArray names, tracks, payloads;
} PreparedSlot;

struct Prepared {
    Chrome *chrome;
    Stream *stream;
    LoadScope scope;
    Demand demand;
    atomic_bool is_useless;
    PreparedSlot slots[MOST_BLOCK_SLOTS];
};

static void free_slot(PreparedSlot *slot)
{
    block_reader_free(slot->reader);
    ARRAY_FREE(slot->names);
    ARRAY_FREE(slot->tracks);
    ARRAY_FREE(slot->payloads);
    slot->reader = NULL;
}

static void prepare_block(void *context, size_t index, Text block, int64_t offset)
{
    Prepared *prepared = context;
    PreparedSlot *slot = &prepared->slots[index];
    if (slot->names.count + slot->payloads.count > MOST_KEPT)
        free_slot(slot);
    if (!slot->reader)
        slot->reader = block_reader_new(prepared->scope, prepared->demand);
    block_read(slot->reader, (Text){block.bytes, prepared->is_useless ? 0 : block.length}, offset);
    const Builder *builder = slot->reader->chrome.builder;
    ARRAY_EXTEND(slot->names, interner_count(&builder->names));
    ARRAY_EXTEND(slot->tracks, interner_count(&builder->tracks));
    ARRAY_EXTEND(slot->payloads, interner_count(&builder->payloads));
    slot->next_run = 0;
}

Prepared *prepared_start(Chrome *chrome, Stream *stream)
{
    Prepared *prepared = memory_allocate(1, sizeof *prepared);
    *prepared = (Prepared){.chrome = chrome,
                           .stream = stream,
                           .scope = chrome->builder->scope,
                           .demand = chrome->demand};
    stream_read_ahead(stream, chrome->load->jobs, (BlockWork){prepare_block, prepared});
    return prepared;
}

void prepared_free(Prepared *prepared)
{
    for (size_t i = 0; prepared && i < MOST_BLOCK_SLOTS; i++)
        free_slot(&prepared->slots[i]);
    memory_free(prepared);
}

static inline NameId move_name(Builder *builder, PreparedSlot *slot, NameId name)
{
    uint32_t *known = &slot->names.items[name];
    if (!*known)
        *known =
            builder_name(builder, interner_text(&slot->reader->chrome.builder->names, name)) + 1;
    return *known - 1;
}

static int64_t move_id(Builder *builder, PreparedSlot *slot, int64_t id)
{
    return chrome_id_is_text(id) ? chrome_id_of_name(move_name(builder, slot, chrome_id_name(id)))
                                 : id;
}

static inline uint32_t move_track(Builder *builder, PreparedSlot *slot, uint32_t track)
{
    uint32_t *known = &slot->tracks.items[track];
    if (!*known) {
        TrackKey key =
            *(const TrackKey *)interner_get(&slot->reader->chrome.builder->tracks, track);
        key.member = move_id(builder, slot, key.member);
        key.pid = move_id(builder, slot, key.pid);
        key.id = key.type == TRACK_THREAD ? move_id(builder, slot, key.id) : key.id;
        key.name = move_name(builder, slot, key.name);
        *known = builder_track(builder, &key) + 1;
    }
    return *known - 1;
}

static inline uint32_t move_payload(Builder *builder, PreparedSlot *slot, uint32_t number)
{
    uint32_t *known = &slot->payloads.items[number];
    if (!*known) {
        Payload payload =
            *(const Payload *)interner_get(&slot->reader->chrome.builder->payloads, number);
        PayloadNames own = payload_names(&payload);
        for (size_t i = 0; i < COUNT_OF(own.names); i++)
            *own.names[i] = move_name(builder, slot, *own.names[i]);
        *known = builder_payload(builder, &payload) + 1;
    }
    return *known - 1;
}

static void move_allocation(Builder *builder, PreparedSlot *slot, size_t index)
{
    AllocationRecord allocation = slot->reader->chrome.builder->allocations.items[index];
    allocation.pool = move_name(builder, slot, allocation.pool);
    allocation.origin = move_name(builder, slot, allocation.origin);
    allocation.track = move_track(builder, slot, allocation.track);
    builder_add_allocation(builder, allocation);
}

static void move_run(Chrome *chrome, PreparedSlot *slot, const EventRun *run)
{
    Builder *builder = chrome->builder;
    size_t allocation = run->first_allocation;
    for (size_t i = run->first_event; i < run->end_event; i++) {
        ReadSpan *event = &slot->reader->events.items[i];
        Record *record = &event->record;
        if (record->kind == KIND_COUNT) {
            move_allocation(builder, slot, allocation++);
            continue;
        }
        record->track = move_track(builder, slot, record->track) & TRACK_MASK;
        record->name = move_name(builder, slot, record->name);
        record->payload = move_payload(builder, slot, record->payload);
        chrome_add_span(chrome, event);
    }
    builder->clipped_names += run->clipped_names;
    builder->has_too_many_tracks |= slot->reader->chrome.builder->has_too_many_tracks;
    file_notes_add(&chrome->notes, &run->notes);
    chrome->has_phases = true;
    if (chrome->dialect == DIALECT_GENERIC)
        chrome->dialect = run->dialect;
}

/* The readers take the file for PyTorch's or for a plain one, and for no slice. */
static bool suits_readers(const Chrome *chrome)
{
    return (chrome->dialect == DIALECT_GENERIC || chrome->dialect == DIALECT_PYTORCH) &&
           !chrome->load->source->is_slice;
}

size_t prepared_take(Prepared *prepared, int64_t *offset)
{
    int index = stream_slot_at(prepared->stream, *offset);
    if (!prepared->is_useless && !suits_readers(prepared->chrome))
        prepared->is_useless = true;
    if (index < 0 || prepared->is_useless)
        return 0;
    PreparedSlot *slot = &prepared->slots[index];
    const EventRun *runs = slot->reader->runs.items;
    while (slot->next_run < slot->reader->runs.count && runs[slot->next_run].bytes.start < *offset)
        slot->next_run++;
    if (slot->next_run == slot->reader->runs.count || runs[slot->next_run].bytes.start != *offset)
        return 0;
    const EventRun *run = &runs[slot->next_run];
    move_run(prepared->chrome, slot, run);
    *offset = run->bytes.end;
    return run->seen;
}
