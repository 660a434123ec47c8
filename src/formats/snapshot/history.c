/* A snapshot has the state at its end, and a history that may begin late. So the levels at the
 * start are worked out backwards from the end. All sizes are those that were asked for. */
#include "history.h"

#include <stdlib.h>

typedef struct {
    const char *action;
    int allocated, reserved; /* the sign with which its size counts */
} Effect;

/* A block is free once its free is completed. */
static const Effect effects[] = {{"alloc", 1, 0},         {"free_completed", -1, 0},
                                 {"segment_alloc", 0, 1}, {"segment_map", 0, 1},
                                 {"segment_free", 0, -1}, {"segment_unmap", 0, -1}};

typedef struct {
    SnapshotLoader *loader;
    const Pickle *pickle;
    Builder *builder;
    int64_t device;
    int64_t allocated, reserved, time;
    NumberMap touched; /* the addresses that the history allocates or frees */
} DeviceHistory;

static Effect effect_of(const Pickle *pickle, const Pickled *entry)
{
    Text action = pickle_text(pickle, entry, "action");
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        if (text_is(action, effects[i].action))
            return effects[i];
    return (Effect){0};
}

static int64_t size_in(const Pickle *pickle, const Pickled *holder, const char *key)
{
    const int64_t most_bytes = INT64_C(1) << 56;
    return CLAMP(pickle_integer(pickle, holder, key, pickle_integer(pickle, holder, "size", 0)), 0,
                 most_bytes);
}

static int64_t live_bytes(const Pickle *pickle, const Pickled *block)
{
    return text_is(pickle_text(pickle, block, "state"), "inactive")
               ? 0
               : size_in(pickle, block, "requested_size");
}

int64_t history_time(const Pickle *pickle, const Pickled *entry)
{
    int64_t time = pickle_integer(pickle, entry, "time_us", 0);
    return time > 0 && time < TIME_LIMIT / MICROSECOND / 2 ? time * MICROSECOND : TIME_LIMIT;
}

static void add_level(DeviceHistory *history, AllocationRecord record)
{
    Builder *builder = history->builder;
    /* Without its end, a history can only be summed from its start. */
    bool is_anchored = history->pickle->damage < 0;
    record.time = history->time;
    record.allocated = is_anchored ? history->allocated : UNKNOWN_BYTES;
    record.reserved = is_anchored ? history->reserved : UNKNOWN_BYTES;
    record.gpu = history->device;
    record.pool = builder_name(builder, TEXT("memory"));
    record.track = builder_track(builder, &(TrackKey){.id = history->device, .type = TRACK_THREAD});
    builder_add_allocation(builder, record);
    if (is_anchored && !record.bytes)
        builder_add_sample(
            builder,
            (CounterKey){history->device, builder_name(builder, TEXT("reserved")), UNIT_BYTES, 0},
            (Sample){history->time, (double)history->reserved});

    SnapshotLoader *loader = history->loader;
    loader->extent = range_union(loader->extent, (Range){history->time, history->time});
    loader->lacks_entries |= is_anchored && history->allocated < 0;
    loader->collector.fingerprint.checksum = hash_mix(
        loader->collector.fingerprint.checksum, (uint64_t)record.address + (uint64_t)record.bytes);
}

/* Takes the levels from the end back to the start. */
static void rewind_entries(DeviceHistory *history, const Pickled *entries)
{
    const Pickle *pickle = history->pickle;
    for (uint32_t i = 0; i < pickled_length(entries); i++) {
        const Pickled *entry = pickle_item(pickle, entries, i);
        Effect effect = effect_of(pickle, entry);
        int64_t size = size_in(pickle, entry, "size");
        history->allocated = saturating_add(history->allocated, -effect.allocated * size);
        history->reserved = saturating_add(history->reserved, -effect.reserved * size);
        if (effect.allocated)
            number_map_set(&history->touched, pickle_integer(pickle, entry, "addr", 0), 1);
    }
}

typedef ARRAY(AllocationRecord) OldBlocks;

/* Adds the segment to the levels, and lists its blocks that are older than the history and have a
 * known origin. */
static void read_segment(DeviceHistory *history, const Pickled *segment, OldBlocks *old)
{
    const Pickle *pickle = history->pickle;
    const Pickled *blocks = pickle_member(pickle, segment, "blocks");
    history->reserved = saturating_add(history->reserved, size_in(pickle, segment, "total_size"));
    uint64_t next = (uint64_t)pickle_integer(pickle, segment, "address", 0);
    for (uint32_t i = 0; i < pickled_length(blocks); i++) {
        const Pickled *block = pickle_item(pickle, blocks, i);
        AllocationRecord record = {.bytes = live_bytes(pickle, block),
                                   .address =
                                       pickle_integer(pickle, block, "address", (int64_t)next)};
        next = (uint64_t)record.address + (uint64_t)size_in(pickle, block, "size");
        history->allocated = saturating_add(history->allocated, record.bytes);
        if (!record.bytes || number_map_get(&history->touched, record.address, 0))
            continue;
        StackOrigin origin = origins_find(&history->loader->origins, block);
        record.origin = origin.line;
        record.phase = origin.phase;
        if (record.origin)
            ARRAY_PUSH(*old, record);
    }
}

static void add_opening(DeviceHistory *history, const IndexArray *segments)
{
    AUTO_FREE OldBlocks old = {0};
    for (size_t i = 0; i < segments->count; i++)
        read_segment(history, &history->pickle->objects.items[segments->items[i]], &old);
    for (size_t i = 0; i < old.count; i++)
        history->allocated = saturating_add(history->allocated, -old.items[i].bytes);
    add_level(history, (AllocationRecord){0});
    for (size_t i = 0; i < old.count; i++) {
        history->allocated = saturating_add(history->allocated, old.items[i].bytes);
        add_level(history, old.items[i]);
    }
}

static void add_shortage(DeviceHistory *history, const Pickled *entry)
{
    Builder *builder = history->builder;
    Shortage shortage = {
        history->time, size_in(history->pickle, entry, "size"),
        CLAMP(pickle_integer(history->pickle, entry, "device_free", 0), 0, TIME_LIMIT),
        history->device, .origin = origins_find(&history->loader->origins, entry).line};
    if (builder_needs(builder, NEED_COUNTERS))
        ARRAY_PUSH(builder->shortages, shortage);
    TrackKey track = {.type = TRACK_HOST_EXTRA,
                      .name = builder_name(builder, TEXT("out of memory"))};
    Record record = {
        history->time,
        history->time,
        .name = builder_name_printf(builder, "GPU %lld out of memory", (long long)history->device),
        .payload = builder_payload(
            builder,
            &(Payload){.bytes = shortage.asked, .has_bytes = true, .location = shortage.origin}),
        .track = builder_track(builder, &track) & TRACK_MASK,
        .kind = KIND_OTHER};
    if (collector_note(&history->loader->collector, KIND_OTHER, (Range){record.start, record.end}))
        builder_add(builder, &record);
}

static void add_entry(DeviceHistory *history, const Pickled *entry)
{
    const Pickle *pickle = history->pickle;
    /* Entries of one microsecond keep their order, a nanosecond apart. */
    int64_t time = history_time(pickle, entry);
    history->time = time == TIME_LIMIT ? history->time + MICROSECOND : MAX(time, history->time + 1);

    Effect effect = effect_of(pickle, entry);
    int64_t size = size_in(pickle, entry, "size");
    history->allocated = saturating_add(history->allocated, effect.allocated * size);
    history->reserved = saturating_add(history->reserved, effect.reserved * size);
    StackOrigins *origins = &history->loader->origins;
    StackOrigin origin = effect.allocated > 0 ? origins_find(origins, entry) : (StackOrigin){0};
    /* Autograd's threads have no Python frames, which tells only where other entries have some. */
    if (effect.allocated > 0 && !origin.line)
        origin = (StackOrigin){builder_name(history->builder, TEXT(NO_PYTHON_FRAME)),
                               origins->known.values.count ? PHASE_BACKWARD : PHASE_NONE};
    if (effect.allocated)
        add_level(history, (AllocationRecord){.bytes = effect.allocated * size,
                                              .address = pickle_integer(pickle, entry, "addr", 0),
                                              .origin = origin.line,
                                              .phase = origin.phase});
    else if (effect.reserved)
        add_level(history, (AllocationRecord){0});
    else if (text_is(pickle_text(pickle, entry, "action"), "oom"))
        add_shortage(history, entry);
}

void history_read(SnapshotLoader *loader, int64_t device, const IndexArray *segments,
                  const Pickled *entries)
{
    DeviceHistory history = {
        .loader = loader,
        .pickle = loader->pickle,
        .builder = loader->collector.builder,
        .device = device,
        .time = loader->first_time == TIME_LIMIT ? MICROSECOND : loader->first_time - MICROSECOND};
    rewind_entries(&history, entries);
    add_opening(&history, segments);
    for (uint32_t i = 0; i < pickled_length(entries); i++)
        add_entry(&history, pickle_item(loader->pickle, entries, i));
    number_map_free(&history.touched);
}
