/* Writes a trace to the cache and reads it back. Each pointer that trace_free() frees is here. */
#include "gpuscope/trace/trace.h"

#include "gpuscope/base/bitset.h"
#include "gpuscope/base/secrets.h"

static void forget_masked_names(Names *names)
{
    AUTO(buffer_free) Buffer masked = {0};
    for (NameId name = 0; name < names_count(names); name++) {
        Interned *stored = &names->stored.entries.items[name];
        if (!secrets_mask(&masked, interner_text(&names->stored, name), false))
            continue;
        stored->bytes = names_text(names, name);
        stored->length = (uint32_t)strlen(stored->bytes);
    }
}

static void forget_variables(Environment *environment)
{
    Environment kept = {0};
    for (uint32_t i = 0; i < interner_count(&environment->variables); i++) {
        Text variable = interner_text(&environment->variables, i);
        if (environment_keeps(environment_get(environment, i).name))
            interner_add(&kept.variables, variable.bytes, variable.length);
    }
    environment_free(environment);
    *environment = kept;
}

void trace_forget_secrets(Trace *trace)
{
    forget_masked_names(&trace->names);
    forget_masked_names(&trace->samples.symbols);
    for (size_t i = 0; i < trace->sources.count; i++)
        forget_variables(&trace->sources.items[i].environment);
}

static void archive_kept_text(Archive *archive, const char **text, Interner *keeper)
{
    char *own = (char *)*text;
    archive_text(archive, &own);
    if (!archive_is_reading(archive))
        return;
    *text = interner_keep(keeper, text_of(own));
    memory_free(own);
}

static void archive_names(Archive *archive, Names *names)
{
    archive_interner(archive, &names->stored);
    ARCHIVE_ARRAY(archive, names->kinds);
    size_t count = names_count(names);
    AUTO_FREE IndexArray changed = {0}; /* most are shown as they are stored */
    for (NameId name = 0; name < count && !archive_is_reading(archive); name++)
        if (names_text(names, name) != interner_get(&names->stored, name))
            ARRAY_PUSH(changed, name);
    ARCHIVE_VALUE(archive, changed);
    ARCHIVE_ARRAY(archive, changed);
    if (archive_is_reading(archive)) {
        names->shown.items = memory_allocate(count, sizeof *names->shown.items);
        names->shown.capacity = count;
        for (NameId name = 0; name < count; name++)
            names->shown.items[name] = interner_get(&names->stored, name);
    }
    for (size_t i = 0; i < changed.count; i++)
        archive_kept_text(archive, &names->shown.items[changed.items[i]], &names->stored);
}

static void archive_events(Archive *archive, Events *events)
{
    size_t count = events->count + events->captured_count;
    events->captured_capacity = events->captured_count;
    ARCHIVE_FIXED_ITEMS(archive, events->start, count);
    ARCHIVE_FIXED_ITEMS(archive, events->duration, count);
    ARCHIVE_FIXED_ITEMS(archive, events->name, count);
    ARCHIVE_FIXED_ITEMS(archive, events->payload, count);
    ARCHIVE_FIXED_ITEMS(archive, events->link, count);
    ARCHIVE_FIXED_ITEMS(archive, events->locator, count);
    ARCHIVE_FIXED_ITEMS(archive, events->kind, count);
    ARCHIVE_FIXED_ITEMS(archive, events->context, count);
}

static void archive_tracks(Archive *archive, Trace *trace)
{
    ARCHIVE_FIXED_ARRAY(archive, trace->rows);
    ARCHIVE_ARRAY(archive, trace->tracks);
    FOR_EACH (Track, track, trace->tracks) {
        ARCHIVE_FIXED_ITEMS(archive, track->by_start, track->end - track->first);
        ARCHIVE_FIXED_ARRAY(archive, track->crossed);
    }
    ARCHIVE_ARRAY(archive, trace->processes);
    ARCHIVE_ARRAY(archive, trace->gpus);
    FOR_EACH (Gpu, gpu, trace->gpus) {
        ARCHIVE_FIXED_ITEMS(archive, gpu->work, gpu->work_count);
        ARCHIVE_ARRAY(archive, gpu->pauses);
    }
}

static void archive_source(Archive *archive, Source *source)
{
    archive_text(archive, &source->path);
    archive_static(archive, &source->format);
    archive_static(archive, &source->producer);
    ARCHIVE_ARRAY(archive, source->merged_ranks);
    archive_interner(archive, &source->environment.variables);
    ARCHIVE_ARRAY(archive, source->tables);
    for (size_t i = 0; i < source->tables.count; i++)
        archive_text(archive, &source->tables.items[i].name);
}

static void archive_counters(Archive *archive, Trace *trace)
{
    ARCHIVE_ARRAY(archive, trace->counters);
    FOR_EACH (Counter, counter, trace->counters) {
        ARCHIVE_FIXED_ARRAY(archive, counter->samples);
        ARCHIVE_FIXED_ARRAY(archive, counter->block_peaks);
        ARCHIVE_FIXED_ARRAY(archive, counter->block_areas);
    }
    ARCHIVE_ARRAY(archive, trace->pools);
    ARCHIVE_FIXED_ARRAY(archive, trace->allocations);
    ARCHIVE_ARRAY(archive, trace->shortages);
}

static void archive_samples(Archive *archive, HostSamples *samples)
{
    archive_names(archive, &samples->symbols);
    archive_interner(archive, &samples->frames);
    archive_number_map(archive, &samples->of_tracks);
    ARCHIVE_ARRAY(archive, samples->threads);
    for (size_t i = 0; i < samples->threads.count; i++)
        for (size_t series = 0; series < SERIES_COUNT; series++)
            ARCHIVE_FIXED_ARRAY(archive, samples->threads.items[i].series[series]);
}

void trace_archive(Archive *archive, Trace *trace)
{
    ARCHIVE_VALUE(archive, *trace);
    archive_events(archive, &trace->events);
    archive_names(archive, &trace->names);
    archive_interner(archive, &trace->payloads);
    archive_tracks(archive, trace);
    ARCHIVE_ARRAY(archive, trace->sources);
    for (size_t i = 0; i < trace->sources.count; i++)
        archive_source(archive, &trace->sources.items[i]);
    archive_counters(archive, trace);
    archive_samples(archive, &trace->samples);
    ARCHIVE_ARRAY(archive, trace->entries);
    ARCHIVE_FIXED_ARRAY(archive, trace->companions);
    ARCHIVE_FIXED_ITEMS(archive, trace->lost_launches, bitset_words(trace->events.count));
    ARCHIVE_FIXED_ARRAY(archive, trace->lost_launch_ids);
    ARCHIVE_FIXED_ARRAY(archive, trace->event_waits);
    archive_messages(archive, &trace->warnings);
    archive_messages(archive, &trace->unread_paths);
}
