/* What can only be done once the whole file has been read: pairing, and the final lanes. */
#include "loader.h"

enum { FARTHEST_NAMESAKE = 64 };

static int compare_pair_ends(const void *context, uint32_t first, uint32_t second)
{
    const PairEnd *pair_ends = context;
    if (pair_ends[first].key != pair_ends[second].key)
        return COMPARE(pair_ends[first].key, pair_ends[second].key);
    return COMPARE(pair_ends[first].record.start, pair_ends[second].record.start);
}

/* An async end closes the latest beginning of its name; any other end closes the latest of all. */
static PairEnd *take_beginning(Chrome *chrome, IndexArray *open, const PairEnd *end)
{
    size_t chosen = open->count - 1;
    for (size_t i = open->count; end->key < 0 && i-- > 0 && open->count - i < FARTHEST_NAMESAKE;) {
        if (chrome->pair_ends.items[open->items[i]].record.name == end->record.name) {
            chosen = i;
            break;
        }
    }
    PairEnd *beginning = &chrome->pair_ends.items[open->items[chosen]];
    memmove(open->items + chosen, open->items + chosen + 1,
            (--open->count - chosen) * sizeof *open->items);
    return beginning;
}

static bool add_pair(Builder *builder, Record record, int64_t end)
{
    record.end = end;
    return record.kind != KIND_COUNT && builder_add(builder, &record);
}

void chrome_join_pairs(Chrome *chrome)
{
    const PairEnd *pair_ends = chrome->pair_ends.items;
    size_t count = chrome->pair_ends.count;
    AUTO_FREE uint32_t *order = sort_sequence(0, count, compare_pair_ends, pair_ends);
    /* The fingerprint has seen every span, so the end does not depend on what is loaded. */
    int64_t last_time = MAX(chrome->builder->extent.end, chrome->notes.fingerprint.extent.end);
    for (size_t i = 0; i < count; i++)
        last_time = MAX(last_time, pair_ends[i].record.start);
    AUTO_FREE IndexArray open = {0};
    size_t unclosed = 0;
    size_t unopened = 0;
    for (size_t i = 0; i < count; i++) {
        const PairEnd *pair_end = &pair_ends[order[i]];
        const PairEnd *beginning =
            pair_end->is_end && open.count ? take_beginning(chrome, &open, pair_end) : NULL;
        if (!pair_end->is_end)
            ARRAY_PUSH(open, order[i]);
        else if (!beginning)
            unopened++;
        else if (add_pair(chrome->builder, beginning->record, pair_end->record.start))
            builder_add_companion(chrome->builder, beginning->record.position,
                                  pair_end->record.position);
        if (i + 1 < count && pair_ends[order[i + 1]].key == pair_end->key)
            continue;
        for (size_t j = 0; j < open.count; j++)
            add_pair(chrome->builder, pair_ends[open.items[j]].record, last_time);
        unclosed += open.count;
        open.count = 0;
    }
    if (unclosed)
        messages_add(&chrome->load->warnings,
                     "%s never ended, and shown as lasting to the end of the trace",
                     format_counted((int64_t)unclosed, "event").text);
    if (unopened)
        messages_add(&chrome->load->warnings, "%s left out: an end without a beginning",
                     format_counted((int64_t)unopened, "event").text);
    chrome->load->skipped += unopened;
}

static void notice_device_lane(Chrome *chrome, Text name)
{
    static const char *const signs[] = {"GPU",      "NPU",     "TPU",     "XPU",     "MLU",   "HPU",
                                        "/device:", "Device ", "Stream ", "stream ", "Queue "};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_find(name, signs[i]))
            chrome->load->source->unknown_lane = format_text("%.*s", PRINTED(name));
}

/* Ascend works out from its tasks when the device computes, communicates or is free. */
static bool is_derived(const Chrome *chrome, Text process)
{
    return chrome->dialect == DIALECT_ASCEND &&
           (text_is(process, "Overlap Analysis") || text_is(process, "Communication") ||
            text_is(process, "HCCL"));
}

/* The legacy profiler's CUDA lane holds nested operators, not kernels. */
static Destination find_lane(Chrome *chrome, uint32_t track)
{
    const TrackKey *key = interner_get(&chrome->builder->tracks, track);
    Builder *builder = chrome->builder;
    Destination lane = {LANE_AS_IT_IS, track};
    if (key->type != TRACK_THREAD || tensorflow_find_lane(chrome, key, &lane))
        return lane;
    Text process = chrome_process_name(chrome, key->pid);
    if (text_is(process, "CUDA functions")) {
        TrackKey notes = {.pid = DRIVING_PROCESS,
                          .gpu = MAX(key->id, 0),
                          .type = TRACK_GPU_EXTRA,
                          .name = builder_name(builder, TEXT("operators"))};
        return (Destination){LANE_NOTES, builder_track(builder, &notes)};
    }
    if (is_derived(chrome, process)) {
        TrackKey notes = {
            .pid = DRIVING_PROCESS,
            .gpu = chrome->device_numbers.values.count ? chrome->device_numbers.values.items[0] : 0,
            .id = key->id,
            .type = TRACK_GPU_EXTRA,
            .name = builder_name(builder, process)};
        return (Destination){LANE_NOTES, builder_track(builder, &notes)};
    }
    if (text_is(process, "CPU functions"))
        chrome->dialect = DIALECT_LEGACY_PYTORCH;
    Text thread = chrome_thread_name(chrome, key->pid, key->id);
    notice_device_lane(chrome, thread);
    notice_device_lane(chrome, process);
    if (chrome->dialect == DIALECT_PADDLE)
        thread = text_before(thread, "(");
    builder_add_label(builder, (Label){LABEL_PROCESS, key->pid, 0, builder_name(builder, process)});
    builder_add_label(builder,
                      (Label){LABEL_THREAD, key->pid, key->id, builder_name(builder, thread)});
    return lane;
}

/* A file's GPU events name no process. They belong to the one of their rank that makes the most
 * calls. The result has that pid for each `member`. */
static NumberMap find_driving_processes(const Chrome *chrome, const Destination *lanes,
                                        uint32_t lane_count)
{
    enum { WEIGHT_OF_A_CALL = 1 << 20 };
    const Builder *builder = chrome->builder;
    AUTO_FREE int64_t *weights = memory_zeroed(lane_count, sizeof *weights);
    for (size_t i = 0; i < builder->count; i++) {
        const Record *record = builder_record(builder, i);
        weights[record->track] += record->kind == KIND_API ? WEIGHT_OF_A_CALL : 1;
    }
    NumberMap drivers = {0};
    AUTO(number_map_free) NumberMap heaviest = {0};
    for (uint32_t track = 0; track < lane_count; track++) {
        const TrackKey *key = interner_get(&builder->tracks, lanes[track].track);
        int64_t member = merge_member(chrome, key->pid);
        if (key->type != TRACK_THREAD || weights[track] <= number_map_get(&heaviest, member, 0))
            continue;
        number_map_set(&heaviest, member, weights[track]);
        number_map_set(&drivers, member, key->pid);
    }
    return drivers;
}

/* Gives each lane its process and its rank. */
static void place_lanes(Chrome *chrome, Destination *lanes, uint32_t count)
{
    Builder *builder = chrome->builder;
    AUTO(number_map_free) NumberMap drivers = find_driving_processes(chrome, lanes, count);
    for (uint32_t track = 0; track < count; track++) {
        TrackKey key = *(const TrackKey *)interner_get(&builder->tracks, lanes[track].track);
        bool is_driven = key.pid == DRIVING_PROCESS;
        key.member = merge_member(chrome, is_driven ? key.member : key.pid);
        if (is_driven)
            key.pid = number_map_get(&drivers, key.member, 0);
        lanes[track].track = builder_track(builder, &key);
    }
    FOR_EACH (AllocationRecord, allocation, builder->allocations)
        if (allocation->track != NO_TRACK)
            allocation->track = lanes[allocation->track].track;
}

static void settle_record(const Chrome *chrome, const Destination *lane, Record *record)
{
    const LoadScope *scope = &chrome->load->scope;
    record->track = lane->track & TRACK_MASK;
    if (record->kind == KIND_COUNT)
        return;
    if (lane->role == LANE_NOTES)
        *record =
            (Record){record->start,          record->end,       record->position, record->name,
                     .track = record->track, .kind = KIND_OTHER};
    else if (chrome->dialect == DIALECT_LEGACY_PYTORCH && record->kind == KIND_RANGE)
        record->kind = KIND_OP;
    bool is_outside = kind_is_work(record->kind) &&
                      !range_touches((Range){record->start, record->end}, scope->gpu_window);
    if (is_outside || !(scope->demand.kinds & KINDS(record->kind)))
        record->kind = KIND_COUNT;
}

void chrome_settle(Chrome *chrome)
{
    Builder *builder = chrome->builder;
    uint32_t count = interner_count(&builder->tracks);
    AUTO_FREE Destination *lanes = memory_allocate(count, sizeof *lanes);
    for (uint32_t track = 0; track < count; track++)
        lanes[track] = find_lane(chrome, track);
    tensorflow_settle(chrome, lanes);
    place_lanes(chrome, lanes, count);
    chrome_settle_counters(chrome);
    for (size_t i = 0; i < builder->count; i++) {
        Record *record = builder_record(builder, i);
        const Destination *lane = &lanes[record->track];
        settle_record(chrome, lane, record);
        bool is_on_stream =
            ((const TrackKey *)interner_get(&builder->tracks, lane->track))->type == TRACK_STREAM;
        if (record->kind != KIND_COUNT && is_on_stream != kind_is_work(record->kind))
            record->kind = KIND_COUNT;
    }
}
