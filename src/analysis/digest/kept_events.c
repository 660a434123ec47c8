/* Chooses the events of a digest, track by track. */
#include "kept_events.h"
#include "gpuscope/meaning/frameworks.h"
#include "gpuscope/query/field.h"

/* The event that starts first and the one that ends last. */
typedef struct {
    EventId first, last;
} Ends;

typedef struct {
    KeptEvents *kept;
    FieldReader reader;
    uint64_t *host_collectives, *seen_kernels; /* bitsets of names */
    uint64_t *ends;                            /* a bitset of events */
} Chooser;

int64_t kept_events_name(const KeptEvents *kept, NameId name)
{
    Text text = interner_text(&kept->trace->names.stored, name);
    return interner_add(&kept->digest->names, text.bytes, text.length);
}

Range kept_events_file_time(const KeptEvents *kept, int64_t place, Range time)
{
    int64_t shift = kept->trace->sources.items[kept->digest->places.items[place].source].shift;
    return (Range){CLAMP(saturating_add(time.start, -shift), -TIME_LIMIT, TIME_LIMIT),
                   CLAMP(saturating_add(time.end, -shift), -TIME_LIMIT, TIME_LIMIT)};
}

/* For each file, and apart for the kernels, since utilization is measured between theirs. */
static void mark_ends(const Trace *trace, const Track *track, uint64_t *marks)
{
    size_t count = 2 * trace->sources.count;
    AUTO_FREE Ends *all = memory_allocate(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = (Ends){NO_EVENT, NO_EVENT};
    for (EventId event = track->first; event < track->end; event++) {
        bool is_kernel =
            event_kind(trace, event) == KIND_KERNEL || event_kind(trace, event) == KIND_GRAPH;
        Ends *own = &all[2 * event_source(trace, event) + is_kernel];
        if (own->first == NO_EVENT || trace->events.start[event] < trace->events.start[own->first])
            own->first = event;
        if (own->last == NO_EVENT || event_end(trace, event) > event_end(trace, own->last))
            own->last = event;
    }
    for (size_t i = 0; i < count; i++) {
        if (all[i].first == NO_EVENT)
            continue;
        bitset_add(marks, all[i].first);
        bitset_add(marks, all[i].last);
    }
}

/* `first` is the first of the track's places. */
static int64_t find_place(const KeptEvents *kept, const Track *track, size_t first, uint32_t source)
{
    const Trace *trace = kept->trace;
    Digest *digest = kept->digest;
    for (size_t i = first; i < digest->places.count; i++)
        if (digest->places.items[i].source == source)
            return (int64_t)i;
    const Gpu *gpu = track_is_on_gpu(track) ? &trace->gpus.items[track->gpu] : NULL;
    ARRAY_PUSH(digest->places,
               (DigestPlace){.source = source,
                             .member = trace->sources.items[source].merged_ranks.count
                                           ? track_rank(trace, track) + 1
                                           : 0,
                             .type = track->type,
                             .pid = trace->processes.items[track->process].pid,
                             .gpu = gpu ? gpu->number : 0,
                             .id = track->id,
                             .gpu_name = gpu ? kept_events_name(kept, gpu->name) : 0});
    return (int64_t)digest->places.count - 1;
}

static bool is_collective(const Chooser *chooser, EventId event)
{
    const Trace *trace = chooser->kept->trace;
    if (!kind_is_work(event_kind(trace, event)))
        return bitset_has(chooser->host_collectives, trace->events.name[event]);
    return catalog_class(chooser->reader.catalog, event) == CLASS_COMM ||
           event_payload(trace, event)->collective;
}

/* The ranges around it will be gone, so it states what they say of it. */
static void describe_collective(Chooser *chooser, EventId event, DigestEvent *stored)
{
    const KeptEvents *kept = chooser->kept;
    Message message = field_reader_message(&chooser->reader, event);
    stored->group = kept_events_name(kept, event_payload(kept->trace, event)->group);
    stored->group_size = message.group_size;
    stored->bytes = MAX(message.bytes, 0);
    /* Only a collective that the trace states is stored. One that the name gives is found again. */
    bool is_of_name =
        !event_payload(kept->trace, event)->collective &&
        message.collective == framework_collective(text_of(event_name(kept->trace, event)));
    if (message.collective && !is_of_name)
        stored->collective =
            interner_add(&kept->digest->names, message.collective, strlen(message.collective));
}

/* Of another event on the host only the time matters, and its name may be private. */
static void add_event(Chooser *chooser, int64_t place, EventId event)
{
    const KeptEvents *kept = chooser->kept;
    const Trace *trace = kept->trace;
    Kind kind = event_kind(trace, event);
    bool communicates = is_collective(chooser, event);
    bool has_name = communicates || kind_is_work(kind);
    DigestEvent stored = {.place = place,
                          .kind = has_name ? kind : KIND_OTHER,
                          .name = has_name ? kept_events_name(kept, trace->events.name[event]) : 0,
                          .start =
                              kept_events_file_time(kept, place, event_range(trace, event)).start,
                          .duration = trace->events.duration[event],
                          .is_example = !communicates && !bitset_has(chooser->ends, event)};
    if (communicates)
        describe_collective(chooser, event, &stored);
    ARRAY_PUSH(kept->digest->events, stored);
}

static void add_track(Chooser *chooser, const Track *track)
{
    KeptEvents *kept = chooser->kept;
    const Trace *trace = kept->trace;
    size_t first_place = kept->digest->places.count;
    kept->track_places[track_index(trace, track)] = (int64_t)first_place;
    kept->process_places[track->process] = (int64_t)first_place;
    mark_ends(trace, track, chooser->ends);
    for (EventId event = track->first; event < track->end; event++) {
        NameId name = trace->events.name[event];
        bool is_new =
            event_kind(trace, event) == KIND_KERNEL && !bitset_has(chooser->seen_kernels, name);
        if (is_new)
            bitset_add(chooser->seen_kernels, name);
        if (is_new || bitset_has(chooser->ends, event) || is_collective(chooser, event))
            add_event(chooser, find_place(kept, track, first_place, event_source(trace, event)),
                      event);
    }
}

KeptEvents kept_events_add(Digest *digest, const Catalog *catalog)
{
    const Trace *trace = catalog->trace;
    size_t name_count = names_count(&trace->names);
    KeptEvents kept = {digest, trace, memory_zeroed(trace->tracks.count, sizeof(int64_t)),
                       memory_zeroed(trace->processes.count, sizeof(int64_t))};
    Chooser chooser = {&kept, field_reader_start(catalog), bitset_new(name_count),
                       bitset_new(name_count), bitset_new(trace->events.count)};
    kept_events_name(&kept, 0);
    for (NameId name = 0; name < name_count; name++)
        if (framework_communicates_on_host(text_of(trace_text(trace, name))))
            bitset_add(chooser.host_collectives, name);
    for (size_t i = 0; i < trace->tracks.count; i++)
        add_track(&chooser, &trace->tracks.items[i]);
    field_reader_free(&chooser.reader);
    memory_free(chooser.host_collectives);
    memory_free(chooser.seen_kernels);
    memory_free(chooser.ends);
    return kept;
}

void kept_events_free(KeptEvents *kept)
{
    memory_free(kept->track_places);
    memory_free(kept->process_places);
}
