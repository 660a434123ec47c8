/* Merges the builders' tracks, and groups them into processes and GPUs. */
#include "assembly.h"

#include "gpuscope/base/sort.h"

/* A track across all files. The fields are in the order in which tracks are sorted. */
typedef struct {
    int64_t is_on_gpu, rank, replica, gpu, stream_type, pid, thread_type, id, name;
} Identity;

typedef struct {
    int64_t source, owner, thread, type;
} LabelKey;

typedef struct {
    Assembly *assembly;
    Interner identities;
    NumberArray sizes, sources; /* for each identity */
    Interner label_keys;
    IndexArray label_names;
} TrackRegistry;

static int compare_fields(const void *context, uint32_t first, uint32_t second)
{
    const Interner *interner = context;
    const int64_t *first_fields = interner_get(interner, first);
    const int64_t *second_fields = interner_get(interner, second);
    for (size_t i = 0; i < interner_text(interner, first).length / sizeof(int64_t); i++)
        if (first_fields[i] != second_fields[i])
            return COMPARE(first_fields[i], second_fields[i]);
    return 0;
}

static Identity identity_of(const TrackRegistry *registry, size_t batch_index, uint32_t track)
{
    const Batch *batch = &registry->assembly->batches[batch_index];
    const Source *source = &registry->assembly->trace->sources.items[batch->source];
    const TrackKey *key = interner_get(&batch->builder->tracks, track);
    bool is_on_gpu = key->type >= TRACK_STREAM;
    return (Identity){.is_on_gpu = is_on_gpu,
                      .rank = member_rank(source, key->member),
                      .replica = source->replica,
                      .gpu = key->gpu,
                      .stream_type = is_on_gpu ? key->type : 0,
                      .pid = key->pid,
                      .thread_type = key->type,
                      .id = key->id,
                      .name = registry->assembly->translations[batch_index].names[key->name]};
}

/* A builder may name a thread for an allocation, while that thread's events are another builder's.
 */
static void translate_tracks(const TrackRegistry *registry, size_t batch_index)
{
    Translation *translation = &registry->assembly->translations[batch_index];
    for (uint32_t i = 0;
         i < interner_count(&registry->assembly->batches[batch_index].builder->tracks); i++) {
        Identity identity = identity_of(registry, batch_index, i);
        uint32_t index = interner_find(&registry->identities, &identity, sizeof identity);
        translation->tracks[i] = index == NOT_INTERNED ? NO_TRACK : index;
    }
}

static void register_tracks(TrackRegistry *registry, size_t batch_index)
{
    const Batch *batch = &registry->assembly->batches[batch_index];
    Translation *translation = &registry->assembly->translations[batch_index];
    uint32_t count = interner_count(&batch->builder->tracks);
    translation->tracks = memory_allocate(count, sizeof *translation->tracks);
    for (uint32_t i = 0; i < count; i++) {
        if (!translation->counts[i])
            continue;
        Identity identity = identity_of(registry, batch_index, i);
        size_t index = interner_add(&registry->identities, &identity, sizeof identity);
        ARRAY_EXTEND(registry->sizes, index + 1);
        ARRAY_EXTEND(registry->sources, index + 1);
        registry->sizes.items[index] += translation->counts[i];
        registry->sources.items[index] = batch->source;
    }
    FOR_EACH (const Label, label, batch->builder->labels) {
        LabelKey key = {batch->source, label->owner, label->thread, label->type};
        size_t index = interner_add(&registry->label_keys, &key, sizeof key);
        ARRAY_EXTEND(registry->label_names, index + 1);
        registry->label_names.items[index] = translation->names[label->name];
    }
}

static NameId find_label(const TrackRegistry *registry, LabelKey key)
{
    uint32_t index = interner_find(&registry->label_keys, &key, sizeof key);
    return index == NOT_INTERNED ? 0 : registry->label_names.items[index];
}

/* Fills `numbers` so that each (rank, replica, pid) is interned under its process's index. */
static void make_processes(const TrackRegistry *registry, Interner *numbers)
{
    Trace *trace = registry->assembly->trace;
    AUTO(interner_free) Interner found = {0};
    for (uint32_t i = 0; i < interner_count(&registry->identities); i++) {
        const Identity *identity = interner_get(&registry->identities, i);
        int64_t key[] = {identity->rank, identity->replica, identity->pid};
        interner_add(&found, key, sizeof key);
    }
    AUTO_FREE uint32_t *order = sort_sequence(0, interner_count(&found), compare_fields, &found);
    for (uint32_t i = 0; i < interner_count(&found); i++) {
        const int64_t *key = interner_get(&found, order[i]);
        interner_add(numbers, key, 3 * sizeof *key);
        ARRAY_PUSH(trace->processes, (Process){.pid = key[2], .rank = (int)key[0]});
    }
}

static bool is_on(const Identity *identity, const Gpu *gpu)
{
    return gpu->rank == identity->rank && gpu->replica == identity->replica &&
           gpu->number == identity->gpu;
}

static uint32_t join_gpu(const TrackRegistry *registry, const Identity *identity, int64_t source)
{
    Trace *trace = registry->assembly->trace;
    uint32_t track = (uint32_t)trace->tracks.count;
    if (!trace->gpus.count || !is_on(identity, &ARRAY_LAST(trace->gpus))) {
        NameId name = find_label(registry, (LabelKey){source, identity->gpu, 0, LABEL_GPU});
        ARRAY_PUSH(trace->gpus, (Gpu){.rank = (int)identity->rank,
                                      .replica = (int)identity->replica,
                                      .number = identity->gpu,
                                      .name = name,
                                      .first_track = track});
    }
    ARRAY_LAST(trace->gpus).end_track = track + 1;
    return (uint32_t)trace->gpus.count - 1;
}

static void add_track(const TrackRegistry *registry, const Interner *process_numbers,
                      uint32_t index)
{
    Trace *trace = registry->assembly->trace;
    const Identity *identity = interner_get(&registry->identities, index);
    int64_t source = registry->sources.items[index];
    int64_t process_key[] = {identity->rank, identity->replica, identity->pid};
    Track track = {
        .type = (TrackType)identity->thread_type,
        .process = interner_find(process_numbers, process_key, sizeof process_key),
        .gpu = identity->is_on_gpu ? join_gpu(registry, identity, source) : NO_GPU,
        .id = identity->id,
        .name = (NameId)identity->name,
        .first = (EventId)trace->events.count,
    };
    trace->events.count += (size_t)registry->sizes.items[index];
    track.end = (EventId)trace->events.count;
    if (track.type == TRACK_THREAD && !track.name)
        track.name =
            find_label(registry, (LabelKey){source, identity->pid, identity->id, LABEL_THREAD});
    Process *process = &trace->processes.items[track.process];
    process->source = (uint32_t)source;
    if (!process->name)
        process->name = find_label(registry, (LabelKey){source, identity->pid, 0, LABEL_PROCESS});
    if (!identity->is_on_gpu) {
        if (!process->end_track)
            process->first_track = (uint32_t)trace->tracks.count;
        process->end_track = (uint32_t)trace->tracks.count + 1;
    }
    ARRAY_PUSH(trace->tracks, track);
}

/* Gives each batch its own stretch of every track, so that batches can be copied in parallel. */
static void reserve_places(Assembly *assembly, const uint32_t *track_of_identity)
{
    AUTO_FREE uint32_t *filled = memory_zeroed(assembly->trace->tracks.count, sizeof *filled);
    for (size_t batch = 0; batch < assembly->batch_count; batch++) {
        Translation *translation = &assembly->translations[batch];
        for (uint32_t i = 0; i < interner_count(&assembly->batches[batch].builder->tracks); i++) {
            if (translation->tracks[i] == NO_TRACK)
                continue;
            uint32_t track = track_of_identity[translation->tracks[i]];
            uint32_t size = translation->counts[i];
            translation->tracks[i] = track;
            translation->counts[i] = assembly->trace->tracks.items[track].first + filled[track];
            filled[track] += size;
        }
    }
}

static void make_tracks(const TrackRegistry *registry)
{
    uint32_t count = interner_count(&registry->identities);
    AUTO(interner_free) Interner process_numbers = {0};
    make_processes(registry, &process_numbers);
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_fields, &registry->identities);
    AUTO_FREE uint32_t *track_of_identity = memory_allocate(count, sizeof *track_of_identity);
    for (uint32_t i = 0; i < count; i++) {
        add_track(registry, &process_numbers, order[i]);
        track_of_identity[order[i]] = i;
    }
    reserve_places(registry->assembly, track_of_identity);
}

bool assemble_tracks(Assembly *assembly, Error *error)
{
    TrackRegistry registry = {.assembly = assembly};
    for (size_t i = 0; i < assembly->batch_count; i++)
        register_tracks(&registry, i);
    for (size_t i = 0; i < assembly->batch_count; i++)
        translate_tracks(&registry, i);
    bool fits = interner_count(&registry.identities) <= MOST_TRACKS;
    if (fits)
        make_tracks(&registry);
    interner_free(&registry.identities);
    interner_free(&registry.label_keys);
    ARRAY_FREE(registry.sizes);
    ARRAY_FREE(registry.sources);
    ARRAY_FREE(registry.label_names);
    return fits || FAIL(error, "more than %s threads and streams; open fewer files at once",
                        format_count(MOST_TRACKS).text);
}
