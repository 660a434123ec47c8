/* Assembles the builders' samples of threads, and their stacks. */
#include "assembly.h"

/* For each of the builder's frames, the trace's. The caller frees it. */
static uint32_t *translate_frames(HostSamples *samples, const Builder *builder)
{
    AUTO_FREE NameId *symbols = memory_allocate(interner_count(&builder->symbols), sizeof *symbols);
    for (uint32_t i = 0; i < interner_count(&builder->symbols); i++)
        symbols[i] = names_add(&samples->symbols, interner_text(&builder->symbols, i));
    uint32_t *frames = memory_allocate(interner_count(&builder->frames), sizeof *frames);
    for (uint32_t i = 0; i < interner_count(&builder->frames); i++) {
        const StackFrame *own = interner_get(&builder->frames, i);
        StackFrame frame = {symbols[own->function], symbols[own->module], own->line,
                            own->caller == NO_FRAME ? NO_FRAME : frames[own->caller]};
        frames[i] = interner_add(&samples->frames, &frame, sizeof frame);
    }
    return frames;
}

/* A thread that several captures share has one track, and so one list of samples. */
static SampledThread *find_thread(Assembly *assembly, size_t batch, uint32_t own_track,
                                  Interner *known)
{
    HostSamples *samples = &assembly->trace->samples;
    const TrackKey *key = interner_get(&assembly->batches[batch].builder->tracks, own_track);
    SampledThread thread = {.source = assembly->batches[batch].source,
                            .track = assembly->translations[batch].tracks[own_track]};
    int64_t identity[] = {thread.track, thread.track == NO_TRACK ? thread.source : 0, key->pid,
                          key->id};
    uint32_t place = interner_add(known, identity, sizeof identity);
    if (place == samples->threads.count) {
        ARRAY_PUSH(samples->threads, thread);
        if (thread.track != NO_TRACK)
            number_map_set(&samples->of_tracks, thread.track, place);
    }
    return &samples->threads.items[place];
}

static void add_batch(Assembly *assembly, size_t batch, Interner *known)
{
    HostSamples *samples = &assembly->trace->samples;
    const Builder *builder = assembly->batches[batch].builder;
    int64_t shift = assembly->trace->sources.items[assembly->batches[batch].source].shift;
    AUTO_FREE uint32_t *frames = translate_frames(samples, builder);
    FOR_EACH (const ThreadSampleRecord, record, builder->thread_samples) {
        SampledThread *thread = find_thread(assembly, batch, record->track, known);
        uint32_t value = record->series == SERIES_CORE ? record->value : frames[record->value];
        ARRAY_PUSH(thread->series[record->series],
                   (ThreadSample){saturating_add(record->time, shift), value});
        samples->counts[record->series]++;
    }
}

/* A thread that leaves a core and gets one in the same nanosecond is running. */
static int compare_samples(const void *first_item, const void *second_item)
{
    const ThreadSample *first = first_item;
    const ThreadSample *second = second_item;
    return first->time != second->time ? COMPARE(first->time, second->time)
                                       : COMPARE(second->value, first->value);
}

void assemble_samples(Assembly *assembly)
{
    HostSamples *samples = &assembly->trace->samples;
    AUTO(interner_free) Interner known = {0};
    names_add(&samples->symbols, TEXT(""));
    for (size_t i = 0; i < assembly->batch_count; i++)
        if (assembly->batches[i].builder->thread_samples.count)
            add_batch(assembly, i, &known);
    for (size_t i = 0; i < samples->threads.count; i++)
        for (size_t series = 0; series < SERIES_COUNT; series++)
            ARRAY_SORT(samples->threads.items[i].series[series], compare_samples);
}
