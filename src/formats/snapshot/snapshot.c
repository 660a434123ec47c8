/* The pickle of torch.cuda.memory._dump_snapshot(). */
#include "history.h"

#include <stdlib.h>

enum { PROTOCOL_OPCODE = 0x80, OLDEST_PROTOCOL = 2, NEWEST_PROTOCOL = 5, MOST_DEVICES = 256 };

typedef struct {
    const Pickled *segments, *traces, *annotations;
} SnapshotParts;

static void add_event(SnapshotLoader *loader, Kind kind, Range time, Text name,
                      const TrackKey *track)
{
    Builder *builder = loader->collector.builder;
    if (collector_note(&loader->collector, kind, time))
        builder_add(builder, &(Record){time.start, time.end, .name = builder_name(builder, name),
                                       .track = builder_track(builder, track) & TRACK_MASK,
                                       .kind = kind & KIND_MASK});
}

/* An end closes the latest start of its name and device. */
static void read_annotations(SnapshotLoader *loader, const Pickled *annotations)
{
    const Pickle *pickle = loader->pickle;
    Builder *builder = loader->collector.builder;
    NumberMap open = {0}; /* by name and device, the latest start that has not ended */
    AUTO_FREE int64_t *outer = memory_allocate(pickled_length(annotations), sizeof *outer);
    for (uint32_t i = 0; i < pickled_length(annotations); i++) {
        const Pickled *annotation = pickle_item(pickle, annotations, i);
        Text name = pickle_text(pickle, annotation, "name");
        int64_t device =
            CLAMP(pickle_integer(pickle, annotation, "device", 0), 0, MOST_DEVICES - 1);
        int64_t key = (int64_t)builder_name(builder, name) * MOST_DEVICES + device;
        int64_t latest = outer[i] = number_map_get(&open, key, -1);
        bool is_start = text_is(pickle_text(pickle, annotation, "stage"), "START");
        if (is_start || latest >= 0)
            number_map_set(&open, key, is_start ? i : outer[latest]);
        if (is_start || latest < 0)
            continue;
        int64_t start = history_time(pickle, pickle_item(pickle, annotations, (uint32_t)latest));
        int64_t time = history_time(pickle, annotation);
        if (start == TIME_LIMIT || time == TIME_LIMIT)
            continue;
        add_event(loader, KIND_RANGE, (Range){start, time}, name,
                  &(TrackKey){.id = device, .type = TRACK_THREAD});
        builder_add_label(builder,
                          (Label){LABEL_THREAD, 0, device,
                                  builder_name_printf(builder, "ranges of GPU %d", (int)device)});
    }
    number_map_free(&open);
}

static const Pickled *entries_of(const Pickle *pickle, const Pickled *traces, uint32_t device)
{
    return device < pickled_length(traces) ? pickle_item(pickle, traces, device)
                                           : pickle->objects.items;
}

/* The memo lets a small file name one long list many times. */
static bool check_size(const SnapshotLoader *loader, const SnapshotParts *parts)
{
    const Pickle *pickle = loader->pickle;
    Load *load = loader->collector.load;
    uint64_t count = 0;
    for (uint32_t device = 0; device < MOST_DEVICES; device++)
        count += pickled_length(entries_of(pickle, parts->traces, device));
    for (uint32_t i = 0; i < pickled_length(parts->segments); i++)
        count += pickled_length(
            pickle_member(pickle, pickle_item(pickle, parts->segments, i), "blocks"));
    if (count > (uint64_t)load->input->file.contents.size)
        return FAIL(&load->error,
                    "it has more entries than bytes, so it is damaged; record it again");
    return load_expect_events(load, count * (sizeof(AllocationRecord) + sizeof(Allocation)) /
                                        BYTES_PER_EVENT);
}

static void read_devices(SnapshotLoader *loader, const SnapshotParts *parts)
{
    const Pickle *pickle = loader->pickle;
    IndexArray segments[MOST_DEVICES] = {0};
    for (uint32_t i = 0; i < pickled_length(parts->segments); i++) {
        int64_t device =
            pickle_integer(pickle, pickle_item(pickle, parts->segments, i), "device", 0);
        if (device >= 0 && device < MOST_DEVICES)
            ARRAY_PUSH(segments[device], parts->segments->items[i]);
    }
    bool has_entries = false;
    for (uint32_t device = 0; device < MOST_DEVICES; device++) {
        const Pickled *entries = entries_of(pickle, parts->traces, device);
        has_entries |= pickled_length(entries) > 0;
        if (pickled_length(entries))
            loader->first_time =
                MIN(loader->first_time, history_time(pickle, pickle_item(pickle, entries, 0)));
    }
    for (uint32_t device = 0; device < MOST_DEVICES; device++) {
        const Pickled *entries = entries_of(pickle, parts->traces, device);
        if (segments[device].count || pickled_length(entries))
            history_read(loader, device, &segments[device], entries);
        ARRAY_FREE(segments[device]);
    }

    Messages *warnings = &loader->collector.load->warnings;
    if (!has_entries)
        messages_add(warnings, "it has the final state only, so the peak is unknown and that state "
                               "is shown; call torch.cuda.memory._record_memory_history() first");
    else if (loader->first_time == TIME_LIMIT)
        messages_add(warnings, "it has no timestamps, so each entry is shown as one microsecond");
    if (loader->lacks_entries)
        messages_add(warnings, "its entries do not add up to its final state, so the levels are "
                               "wrong; record without skip_actions");
}

static bool read_snapshot(Load *load, const Pickle *pickle)
{
    const Pickled *root = pickle_root(pickle);
    SnapshotParts parts = {root->type == PICKLED_LIST ? root
                                                      : pickle_member(pickle, root, "segments"),
                           pickle_member(pickle, root, "device_traces"),
                           pickle_member(pickle, root, "external_annotations")};
    bool has_segments =
        pickled_length(parts.segments) &&
        pickle_integer(pickle, pickle_item(pickle, parts.segments, 0), "total_size", 0);
    if (!has_segments && parts.traces->type != PICKLED_LIST)
        return FAIL(
            &load->error,
            pickle->damage < 0
                ? "a pickle, but no PyTorch memory snapshot: it has no \"segments\"; record one "
                  "with torch.cuda.memory._dump_snapshot()"
                : "a pickle that is cut off or damaged before it says what it is; copy it again");

    SnapshotLoader loader = {.collector = collector_start(load),
                             .pickle = pickle,
                             .first_time = TIME_LIMIT,
                             .extent = NO_TIME};
    if (!check_size(&loader, &parts))
        return false;
    loader.origins = (StackOrigins){.pickle = pickle, .builder = loader.collector.builder};
    read_devices(&loader, &parts);
    if (loader.first_time != TIME_LIMIT)
        read_annotations(&loader, parts.annotations);
    /* One event spans the history, which gives the timeline its extent. */
    if (!range_is_empty(loader.extent))
        add_event(&loader, KIND_OTHER,
                  (Range){loader.extent.start, loader.extent.end + MICROSECOND},
                  TEXT("memory history"),
                  &(TrackKey){.type = TRACK_HOST_EXTRA,
                              .name = builder_name(loader.collector.builder, TEXT("recorded"))});
    if (pickle->damage >= 0) {
        collector_stop_at(&loader.collector, pickle->damage);
        messages_add(
            &load->warnings,
            "without its end, the levels leave out what was in use before the history began");
    }
    collector_finish(&loader.collector);
    load->source->is_memory_only = true;
    number_map_free(&loader.origins.known);
    return true;
}

static bool load_snapshot(Load *load)
{
    Pickle pickle;
    if (!input_file_unpack(&load->input->file, load->progress, &load->error))
        return false;
    bool is_read = pickle_read(&pickle, load) && read_snapshot(load, &pickle);
    pickle_free(&pickle);
    return is_read;
}

/* Any pickle that is named is tried, so that it gets a message of its own. */
static ProbeResult probe_snapshot(const Format *format, Probe *probe)
{
    (void)format;
    const unsigned char *head = (const unsigned char *)probe->head.bytes;
    if (head[0] != PROTOCOL_OPCODE || head[1] < OLDEST_PROTOCOL || head[1] > NEWEST_PROTOCOL)
        return PROBE_NO;
    probe->input->is_foreign =
        !text_find(probe->head, "total_size") && !text_find(probe->head, "device_traces");
    return probe->input->is_foreign ? PROBE_YES : probe_accept_unpacked(probe);
}

const Format snapshot_format = {.name = "snapshot",
                                .producer = "PyTorch memory snapshot",
                                .extension = ".pickle",
                                .probe = probe_snapshot,
                                .load = load_snapshot};
