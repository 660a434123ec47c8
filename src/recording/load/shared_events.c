/* Tells equal events by their time, kind, GPU and name. */
#include "load.h"

/* Interned, so it has no padding. */
typedef struct {
    uint64_t origin;
    int64_t rank, start, end, gpu;
    uint32_t name, kind;
} EventKey;

typedef struct {
    Interner names, keys;
    IndexArray holders; /* for each key, the first load that has it */
} Seen;

static void withdraw_from(Seen *seen, Builder *builder, const Source *source, uint32_t load)
{
    for (size_t i = 0; i < builder->count; i++) {
        Record *record = builder_record(builder, i);
        const TrackKey *track = interner_get(&builder->tracks, record->track);
        Text name = interner_text(&builder->names, record->name);
        EventKey key = {source->origin,
                        source->rank,
                        saturating_add(record->start, source->shift),
                        saturating_add(record->end, source->shift),
                        track->gpu,
                        interner_add(&seen->names, name.bytes, name.length),
                        record->kind};
        uint32_t index = interner_add(&seen->keys, &key, sizeof key);
        if (index == seen->holders.count)
            ARRAY_PUSH(seen->holders, load);
        else if (seen->holders.items[index] != load)
            record->kind = KIND_COUNT;
    }
}

static bool has_sibling(const Load *loads, size_t count, size_t index)
{
    for (size_t i = 0; i < count && loads[index].source->is_slice; i++)
        if (i != index && sources_are_sibling_slices(loads[i].source, loads[index].source))
            return true;
    return false;
}

void shared_events_withdraw(Load *loads, size_t count)
{
    Seen seen = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!has_sibling(loads, count, i))
            continue;
        for (size_t j = 0; j < loads[i].builders.count; j++)
            withdraw_from(&seen, loads[i].builders.items[j], loads[i].source, i);
    }
    interner_free(&seen.names);
    interner_free(&seen.keys);
    ARRAY_FREE(seen.holders);
}
