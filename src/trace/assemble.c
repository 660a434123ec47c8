/* Turns what the builders hold into a Trace, stage by stage. */
#include "assembly.h"

#include "gpuscope/base/sort.h"

#define MOST_EVENTS (UINT32_MAX - 1024U)

static void count_batch(void *context, size_t index)
{
    Assembly *assembly = context;
    const Builder *builder = assembly->batches[index].builder;
    uint32_t tracks = interner_count(&builder->tracks);
    Translation found = {.counts = memory_zeroed(tracks, sizeof(uint32_t)),
                         .surveys = memory_allocate(tracks, sizeof(TrackSurvey)),
                         .name_kinds =
                             memory_zeroed(interner_count(&builder->names), sizeof(uint16_t))};
    for (uint32_t i = 0; i < tracks; i++)
        found.surveys[i] = (TrackSurvey){.extent = NO_TIME};
    for (size_t i = 0; i < builder->count; i++) {
        const Record *record = builder_record(builder, i);
        if (record->kind == KIND_COUNT)
            continue;
        TrackSurvey *survey = &found.surveys[record->track];
        survey->extent = range_union(survey->extent, (Range){record->start, record->end});
        survey->kinds |= KINDS(record->kind);
        found.name_kinds[record->name] |= (uint16_t)KINDS(record->kind);
        found.kind_counts[record->kind]++;
        survey->count++;
    }
    for (uint32_t i = 0; i < tracks; i++)
        found.counts[i] = found.surveys[i].count;
    assembly->translations[index] = found;
}

static void translate_batch(Trace *trace, const Builder *builder, Translation *translation)
{
    NameId *names = memory_allocate(interner_count(&builder->names), sizeof *names);
    for (uint32_t name = 0; name < interner_count(&builder->names); name++)
        names[name] = names_add(&trace->names, interner_text(&builder->names, name));
    translation->names = names;
    translation->payloads = memory_allocate(interner_count(&builder->payloads), sizeof(uint32_t));
    for (uint32_t i = 0; i < interner_count(&builder->payloads); i++) {
        Payload payload = *(const Payload *)interner_get(&builder->payloads, i);
        PayloadNames own = payload_names(&payload);
        for (size_t j = 0; j < COUNT_OF(own.names); j++)
            *own.names[j] = names[*own.names[j]];
        translation->payloads[i] = interner_add(&trace->payloads, &payload, sizeof payload);
    }
}

/* Ordinary pages: they become resident only as fast as the builders' blocks are given back. */
static void allocate_events(Assembly *assembly)
{
    Events *events = &assembly->trace->events;
    events->start = memory_allocate(events->count, sizeof *events->start);
    events->duration = memory_allocate(events->count, sizeof *events->duration);
    events->name = memory_allocate(events->count, sizeof *events->name);
    events->payload = memory_zeroed(events->count, sizeof *events->payload);
    events->link = memory_allocate_dense(events->count, sizeof *events->link);
    events->locator = memory_allocate(events->count, sizeof *events->locator);
    events->kind = memory_allocate(events->count, sizeof *events->kind);
    if (assembly->wants_links)
        assembly->correlations = memory_allocate(events->count, sizeof *assembly->correlations);
    /* Only modules are sought by the sequence numbers, and those are Python's frames. */
    bool has_frames = false;
    bool has_sequences = false;
    for (size_t i = 0; i < assembly->batch_count; i++) {
        has_sequences |= assembly->batches[i].builder->sequences.count > 0;
        has_frames |= assembly->translations[i].kind_counts[KIND_PYTHON] > 0;
    }
    if (assembly->wants_links && has_sequences && has_frames)
        events->context = memory_zeroed(events->count, sizeof *events->context);
}

static void prepare_places(const Assembly *assembly, EventId first, size_t count)
{
    const Events *events = &assembly->trace->events;
    memory_prepare(events->start + first, count * sizeof *events->start);
    memory_prepare(events->duration + first, count * sizeof *events->duration);
    memory_prepare(events->locator + first, count * sizeof *events->locator);
    memory_prepare(events->name + first, count * sizeof *events->name);
    memory_prepare(events->kind + first, count * sizeof *events->kind);
    if (assembly->correlations)
        memory_prepare(assembly->correlations + first, count * sizeof *assembly->correlations);
}

static void scatter_batch(void *context, size_t index)
{
    Assembly *assembly = context;
    Builder *builder = assembly->batches[index].builder;
    uint32_t source = assembly->batches[index].source;
    const Translation *translation = &assembly->translations[index];
    const Events events = assembly->trace->events;
    int64_t shift = assembly->trace->sources.items[source].shift;
    /* For a builder of several blocks, that would take the memory before they give theirs back. */
    for (uint32_t i = 0; i < interner_count(&builder->tracks) && builder->blocks.count == 1; i++)
        prepare_places(assembly, translation->counts[i], translation->surveys[i].count);
    for (size_t block = 0; block < builder->blocks.count; block++) {
        const Record *records = builder->blocks.items[block];
        size_t count = MIN(builder->count - block * RECORDS_PER_BLOCK, RECORDS_PER_BLOCK);
        for (const Record *record = records; record < records + count; record++) {
            if (record->kind == KIND_COUNT)
                continue;
            EventId event = translation->counts[record->track]++;
            events.start[event] = record->start + shift;
            events.duration[event] = record->end - record->start;
            events.name[event] = translation->names[record->name];
            events.locator[event] = (Locator)source << LOCATOR_POSITION_BITS | record->position;
            events.kind[event] = (uint8_t)record->kind;
            if (record->payload)
                events.payload[event] = translation->payloads[record->payload];
            if (assembly->correlations)
                assembly->correlations[event] = record->correlation;
            size_t place = block * RECORDS_PER_BLOCK + (size_t)(record - records);
            if (events.context && place < builder->sequences.count)
                events.context[event] = builder->sequences.items[place];
        }
        memory_free(builder->blocks.items[block]);
        builder->blocks.items[block] = NULL;
    }
}

static void summarize_batch(Trace *trace, const Batch *batch, const Translation *translation)
{
    for (uint32_t name = 0; name < interner_count(&batch->builder->names); name++)
        trace->names.kinds.items[translation->names[name]] |= translation->name_kinds[name];
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        trace->kind_counts[kind] += translation->kind_counts[kind];
    int64_t shift = trace->sources.items[batch->source].shift;
    for (uint32_t i = 0; i < interner_count(&batch->builder->tracks); i++) {
        const TrackSurvey *survey = &translation->surveys[i];
        if (!survey->kinds)
            continue;
        Track *track = &trace->tracks.items[translation->tracks[i]];
        Range extent = {survey->extent.start + shift, survey->extent.end + shift};
        track->kinds |= survey->kinds;
        trace->processes.items[track->process].kinds |= survey->kinds;
        trace->extent = range_union(trace->extent, extent);
        if (track->type == TRACK_STREAM)
            trace->work_extent = range_union(trace->work_extent, extent);
    }
}

static int compare_starts(const void *context, uint32_t first, uint32_t second)
{
    const int64_t *starts = context;
    return COMPARE(starts[first], starts[second]);
}

static void order_gpu_work(void *context, size_t index)
{
    const Assembly *assembly = context;
    const Trace *trace = assembly->trace;
    Gpu *gpu = &trace->gpus.items[index];
    const Track *tracks = trace->tracks.items;
    for (uint32_t track = gpu->first_track;
         track < gpu->end_track && tracks[track].type == TRACK_STREAM; track++)
        gpu->work_count += tracks[track].end - tracks[track].first;
    int jobs = parallel_share(assembly->jobs, gpu->work_count, trace_count(trace, WORK_KINDS));
    gpu->work = sort_sequence_on(jobs, tracks[gpu->first_track].first, gpu->work_count,
                                 compare_starts, trace->events.start);
}

static bool check_sizes(const Assembly *assembly, Error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < assembly->batch_count; i++) {
        const Builder *builder = assembly->batches[i].builder;
        const Source *source = &assembly->trace->sources.items[assembly->batches[i].source];
        Range shifted = {saturating_add(builder->extent.start, source->shift),
                         saturating_add(builder->extent.end, source->shift)};
        if (builder->count && (shifted.start <= -TIME_LIMIT / 2 || shifted.end >= TIME_LIMIT / 2))
            return FAIL(error,
                        "%s: its events lie more than 73 years from time zero, so its timestamps "
                        "are damaged; record it again",
                        source->path);
        count += builder->count;
    }
    return count <= MOST_EVENTS || FAIL(error, "more than %s events; load a part with -s and -e",
                                        format_count(MOST_EVENTS).text);
}

/* A command that only adds up durations has no use for order: each track is one loose row. */
static void assemble_loose_rows(Trace *trace)
{
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        Track *track = &trace->tracks.items[i];
        track->first_row = i;
        track->row_count = 1;
        ARRAY_PUSH(trace->rows, (Row){track->first, track->end, i});
    }
}

static bool run_assembly(Assembly *assembly, Demand demand, Error *error)
{
    Trace *trace = assembly->trace;
    if (!check_sizes(assembly, error))
        return false;
    parallel_for(assembly->jobs, assembly->batch_count, count_batch, assembly);
    for (size_t i = 0; i < assembly->batch_count; i++)
        translate_batch(trace, assembly->batches[i].builder, &assembly->translations[i]);
    if (!assemble_tracks(assembly, error))
        return false;
    allocate_events(assembly);
    parallel_for(assembly->jobs, assembly->batch_count, scatter_batch, assembly);
    for (size_t i = 0; i < assembly->batch_count; i++)
        summarize_batch(trace, &assembly->batches[i], &assembly->translations[i]);
    if (demand.needs & NEED_TIMELINE) {
        assemble_rows(assembly);
        if (assembly->wants_links)
            assemble_launches(assembly);
        if (trace->events.context)
            assemble_backward(trace);
        memory_free(assembly->correlations);
        assembly->correlations = NULL;
        parallel_for(assembly->jobs, trace->gpus.count, order_gpu_work, assembly);
        assemble_pauses(trace);
    } else {
        assemble_loose_rows(trace);
    }
    assemble_extras(assembly);
    assemble_samples(assembly);
    return true;
}

bool trace_assemble(Trace *trace, Batch *batches, size_t count, Demand demand, int jobs,
                    Error *error)
{
    Assembly assembly = {.trace = trace,
                         .batches = batches,
                         .translations = memory_zeroed(count, sizeof(Translation)),
                         .batch_count = count,
                         .jobs = jobs,
                         .wants_links = demand.needs & NEED_LINKS};
    trace->extent = trace->work_extent = NO_TIME;
    trace->window = ALL_TIME;
    trace->loaded = demand;
    trace->jobs = jobs;
    names_add(&trace->names, TEXT(""));
    interner_add(&trace->payloads, &(Payload){0}, sizeof(Payload));
    bool is_done = run_assembly(&assembly, demand, error);
    for (size_t i = 0; i < count; i++) {
        memory_free(assembly.translations[i].names);
        memory_free(assembly.translations[i].payloads);
        memory_free(assembly.translations[i].tracks);
        memory_free(assembly.translations[i].counts);
        memory_free(assembly.translations[i].surveys);
        memory_free(assembly.translations[i].name_kinds);
        builder_free(batches[i].builder);
        batches[i].builder = NULL;
    }
    memory_free(assembly.translations);
    return is_done;
}
