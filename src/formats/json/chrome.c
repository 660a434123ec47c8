/* Chrome trace JSON: the top-level keys, and each event by its phase. */
#include <inttypes.h>

#include "../mark.h"
#include "block.h"
#include "gpuscope/meaning/frameworks.h"
#include "values.h"

enum { EVENTS_BETWEEN_CHECKS = 1 << 18, FEWEST_BYTES_TO_SHARE = 1 << 20 };
/* XLA cuts its export at a time by which no more than this many events had begun. Instants count
 * too, so a capped file can have a few spans less. */
enum { XLA_EVENT_CAP = 1000000, XLA_CAP_SLACK = XLA_EVENT_CAP / 100 };

typedef struct {
    Chrome chrome;
    Stream *stream;
    Prepared *prepared; /* NULL on one thread */
    size_t seen;
} Reading;

static GpuLimits read_limits(Text device)
{
    GpuLimits limits = {0};
    json_integer(json_member(device, "numSms"), &limits.sm_count);
    json_integer(json_member(device, "maxThreadsPerMultiprocessor"), &limits.threads);
    json_integer(json_member(device, "regsPerMultiprocessor"), &limits.registers);
    json_integer(json_member(device, "sharedMemPerMultiprocessor"), &limits.shared_bytes);
    json_integer(json_member(device, "computeMajor"), &limits.major);
    json_integer(json_member(device, "computeMinor"), &limits.minor);
    json_integer(json_member(device, "totalGlobalMem"), &limits.memory);
    return limits;
}

static void read_devices(Builder *builder, Text devices, Buffer *scratch)
{
    Text device;
    int64_t number = 0;
    for (JsonItems items = json_elements(devices); json_next_element(&items, &device); number++) {
        json_integer(json_member(device, "id"), &number);
        ARRAY_PUSH(builder->gpus, (GpuRecord){number, read_limits(device)});
        builder_add_label(
            builder,
            (Label){LABEL_GPU, number, 0,
                    builder_name(builder, json_string(json_member(device, "name"), scratch))});
    }
}

static Range gpus_in_use(const Builder *builder)
{
    Range used = NO_TIME;
    for (uint32_t i = 0; i < interner_count(&builder->tracks); i++) {
        const TrackKey *key = interner_get(&builder->tracks, i);
        if (key->type == TRACK_STREAM)
            used = range_union(used, (Range){key->gpu, key->gpu});
    }
    return used;
}

/* ROCm's events number the CPUs before the GPUs, and "deviceProperties" does not. The offset shows
 * in a number that is past the last device. Where it could be one of several, GPUs get a name only
 * if all have the same. */
static void shift_rocm_devices(Builder *builder)
{
    Range used = gpus_in_use(builder);
    const GpuRecord *first = builder->gpus.items;
    if (!builder->gpus.count || range_is_empty(used) || first->number != 0 ||
        used.end <= ARRAY_LAST(builder->gpus).number || used.end > UINT16_MAX)
        return;
    int64_t offset = used.end - ARRAY_LAST(builder->gpus).number;
    bool are_alike = true;
    for (size_t i = 0; i < builder->gpus.count; i++)
        are_alike &= first[i].limits.sm_count == first->limits.sm_count &&
                     first[i].limits.major == first->limits.major &&
                     first[i].limits.minor == first->limits.minor;
    if (offset > used.start)
        return;
    if (offset < used.start && !are_alike)
        offset = used.end + 1;
    for (size_t i = 0; i < builder->gpus.count; i++)
        builder->gpus.items[i].number += offset;
    for (size_t i = 0; i < builder->labels.count; i++)
        if (builder->labels.items[i].type == LABEL_GPU)
            builder->labels.items[i].owner += offset;
}

static void read_rank(Source *source, Text information)
{
    int64_t rank = -1;
    int64_t size = 0;
    json_integer(json_member(information, "rank"), &rank);
    json_integer(json_member(information, "world_size"), &size);
    source_state_rank(source, rank, size);
    int64_t groups = 0;
    source->has_one_group =
        json_integer(json_member(information, "pg_count"), &groups) && groups == 1;
}

static void read_private_name(Chrome *chrome, ShortText *name, Text value)
{
    Text text = json_string(value, &chrome->scratch);
    *name = format_text("%.*s", (int)text.length, text.bytes);
}

static uint64_t hash_of(Text text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.length; i++)
        hash = hash_mix(hash, (unsigned char)text.bytes[i]);
    return hash;
}

static bool on_member(void *context, Text key, Text value)
{
    Reading *reading = context;
    Chrome *chrome = &reading->chrome;
    chrome->sizes->fixed += (int64_t)(key.length + value.length);
    environment_add_json(&chrome->load->source->environment, key, value);
    if (text_is(key, "baseTimeNanoseconds"))
        json_integer(value, &chrome->base_time);
    else if (text_is(key, "deviceProperties"))
        read_devices(chrome->builder, value, &chrome->scratch);
    else if (text_is(key, "distributedInfo"))
        read_rank(chrome->load->source, value);
    else if (text_is(key, "schemaVersion"))
        chrome->has_schema_version = !json_is(value, '"');
    else if (text_is(key, "otherData"))
        chrome->is_export = text_is(json_member(value, "writer"), "\"gpuscope\"");
    else if (text_is(key, "span_indx"))
        chrome->dialect = DIALECT_PADDLE;
    else if (text_is(key, "host_name"))
        read_private_name(chrome, &chrome->load->source->host, value);
    else if (text_is(key, "username"))
        read_private_name(chrome, &chrome->load->source->user, value);
    else if (text_is(key, "trace_id"))
        chrome->notes.fingerprint.session = hash_of(json_bare(value));
    else if (text_is(key, MARK_NAME))
        mark_read(chrome->load->source, value);
    return true;
}

static void read_metadata(Chrome *chrome, const JsonEvent *event)
{
    Text what = json_bare(event_value(event, KEY_NAME));
    chrome->sizes->fixed += (int64_t)event->text.length;
    environment_add_json(&chrome->load->source->environment, what, event_value(event, KEY_ARGS));
    if (text_is(what, MARK_NAME))
        mark_read(chrome->load->source, event_value(event, KEY_ARGS));
    int64_t device = 0;
    if (text_is(what, "process_labels") &&
        text_integer_after(event_value(event, KEY_ARGS), "NPU ", &device))
        number_map_set(&chrome->device_numbers, chrome_id(chrome, event_value(event, KEY_PID)),
                       device);
    if (!text_is(what, "process_name") && !text_is(what, "thread_name"))
        return;
    int64_t key[] = {chrome_id(chrome, event_value(event, KEY_PID)),
                     chrome_id(chrome, event_value(event, KEY_TID))};
    NameId name =
        builder_name(chrome->builder, json_string(event_value(event, ARG_NAME), &chrome->scratch));
    if (text_is(what, "process_name")) {
        number_map_set(&chrome->process_names, key[0], name);
        return;
    }
    size_t index = interner_add(&chrome->thread_keys, key, sizeof key);
    ARRAY_EXTEND(chrome->thread_names, index + 1);
    /* PyTorch names its autograd threads twice, once after the main thread. */
    if (!framework_names_autograd_thread(
            interner_text(&chrome->builder->names, chrome->thread_names.items[index])))
        chrome->thread_names.items[index] = name;
}

static void read_instant(Chrome *chrome, const JsonEvent *event, Record record)
{
    Text name = json_bare(event_value(event, KEY_NAME));
    if (text_is(name, ALLOCATION_NAME)) {
        chrome_read_allocation(chrome, event, record.start);
        return;
    }
    if (framework_is_bookkeeping(name) || !(chrome->demand.kinds & KINDS(KIND_OTHER)))
        return;
    record.kind = KIND_OTHER;
    record.name =
        builder_name(chrome->builder, json_string(event_value(event, KEY_NAME), &chrome->scratch));
    record.track = chrome_thread(chrome, event) & TRACK_MASK;
    builder_add(chrome->builder, &record);
}

static int64_t async_key(Chrome *chrome, const JsonEvent *event)
{
    Text category = event_value(event, KEY_CATEGORY);
    Text id = event_value(event, event_has(event, KEY_ID) ? KEY_ID : KEY_ID2);
    buffer_truncate(&chrome->text, 0);
    buffer_add_bytes(&chrome->text, category.bytes, category.length);
    buffer_add_bytes(&chrome->text, id.bytes, id.length);
    if (json_is(id, '{') && json_member(id, "local").bytes)
        buffer_printf(&chrome->text, " of %" PRId64,
                      chrome_id(chrome, event_value(event, KEY_PID)));
    return -1 - (int64_t)interner_add(&chrome->pair_keys, chrome->text.bytes, chrome->text.length);
}

static void read_pair_end(Chrome *chrome, const JsonEvent *event, Record record, bool is_async,
                          bool is_end)
{
    PairEnd pair_end = {is_async ? async_key(chrome, event) : chrome_thread(chrome, event), record,
                        is_end};
    if (is_async) {
        Text category = json_string(event_value(event, KEY_CATEGORY), &chrome->scratch);
        TrackKey key = {
            .name = builder_name(chrome->builder, category.length ? category : TEXT("async")),
            .type = TRACK_HOST_EXTRA};
        key.pid = chrome_id(chrome, event_value(event, KEY_PID));
        pair_end.record.track = builder_track(chrome->builder, &key) & TRACK_MASK;
        pair_end.record.name = builder_name(
            chrome->builder, json_string(event_value(event, KEY_NAME), &chrome->scratch));
        pair_end.record.kind = KIND_RANGE;
        if (!is_end)
            chrome->notes.fingerprint.extent =
                range_union(chrome->notes.fingerprint.extent, (Range){record.start, record.start});
    } else if (!is_end) {
        pair_end.record.end =
            TIME_LIMIT; /* so that a beginning at time 0 is not taken for unmeasured */
        if (!chrome_read_span(chrome, event, &pair_end.record))
            pair_end.record.kind = KIND_COUNT;
    }
    ARRAY_PUSH(chrome->pair_ends, pair_end);
}

static void read_timed(Chrome *chrome, const JsonEvent *event, char phase)
{
    Record record;
    if (!chrome_begin_record(chrome, event, &record))
        return;
    if (phase == 'X') {
        if (chrome_read_complete(chrome, event, &record)) {
            ReadSpan span = chrome_span_of(event, &record);
            chrome_add_span(chrome, &span);
        }
    } else if (strchr("BEbeSF", phase)) {
        read_pair_end(chrome, event, record, phase != 'B' && phase != 'E', strchr("EeF", phase));
    } else if (phase == 'C') {
        chrome_read_counter(chrome, event, record.start);
    } else {
        read_instant(chrome, event, record);
    }
}

/* False if the load cannot go on. */
static bool count_events(Reading *reading, size_t count)
{
    Chrome *chrome = &reading->chrome;
    reading->seen += count;
    if (reading->seen % EVENTS_BETWEEN_CHECKS >= count)
        return !builder_has_failed(chrome->builder);
    /* Says early that the rest will not fit, with room for a file that thins out. */
    double fraction = stream_fraction(reading->stream);
    double still_to_come =
        range_is_all(chrome->load->scope.gpu_window)
            ? (double)chrome->builder->count * (1 - fraction) / MAX(fraction, 1e-6) / 2
            : 0;
    return load_expect_events(chrome->load, (uint64_t)still_to_come + chrome->pair_ends.count);
}

static bool on_event(void *context, const JsonEvent *event)
{
    Reading *reading = context;
    Chrome *chrome = &reading->chrome;
    char phase = event_phase(event);
    chrome->has_phases |= phase || event->text.length == strlen("{}");
    if (phase == 'M')
        read_metadata(chrome, event);
    else if (phase == 's' || phase == 't' || phase == 'f')
        flows_read_end(chrome, event);
    else if (phase == 'O')
        tensorflow_read_tensor(chrome, event);
    else if (phase == 'X' || (phase && strchr("BEbeSFCiIRn", phase)))
        read_timed(chrome, event, phase);
    return count_events(reading, 1);
}

static bool take_prepared(void *context, int64_t *offset)
{
    Reading *reading = context;
    return count_events(reading, prepared_take(reading->prepared, offset));
}

/* "chrome-trace-20.json" is step 20. */
static int64_t step_in_name(const char *path)
{
    Text name = codec_strip_extension(text_of(path));
    name.length -= text_ends(name, ".json") ? strlen(".json") : 0;
    name.length -= text_ends(name, ".slice") ? strlen(".slice") : 0;
    size_t end = name.length;
    while (name.length && is_digit(name.bytes[name.length - 1]))
        name.length--;
    int64_t step = -1;
    if (!text_ends(name, "rank") && !text_ends(name, "rank_") && !text_ends(name, "rank-"))
        text_integer((Text){name.bytes + name.length, end - name.length}, &step);
    return step;
}

static void describe_source(const Chrome *chrome, Source *source)
{
    Dialect dialect = chrome->dialect == DIALECT_GENERIC && chrome->has_schema_version
                          ? DIALECT_PYTORCH
                          : chrome->dialect;
    source->producer = chrome->is_export ? "gpuscope's export" : dialect_producer(dialect);
    source->fingerprint = chrome->notes.fingerprint;
    source->faults |= chrome->notes.faults;
    source->zero = chrome->notes.fingerprint.extent.start;
    source->epoch = chrome->base_time;
    source->has_epoch = is_plausible_date(saturating_add(source->zero, source->epoch));
    source->slack =
        chrome->notes.has_fractions || chrome->dialect == DIALECT_GENERIC ? 0 : MICROSECOND;
    if (chrome->dialect == DIALECT_TENSORFLOW1 && source->step < 0)
        source->step = step_in_name(source->path);
    /* Their GPU work is told by its lanes, and so was not noticed span by span. */
    source->fingerprint.has_work |=
        chrome->dialect == DIALECT_TENSORFLOW1 ||
        (chrome->dialect == DIALECT_TENSORFLOW2 && !*source->unknown_lane.text);
    int64_t below_cap = XLA_EVENT_CAP - chrome->notes.fingerprint.events;
    if (chrome->dialect == DIALECT_TENSORFLOW2 && below_cap >= 0 && below_cap < XLA_CAP_SLACK)
        source->faults |= FAULTS(FAULT_EVENT_CAP);
}

static bool finish_load(Reading *reading, const ScanReport *report)
{
    Chrome *chrome = &reading->chrome;
    Load *load = chrome->load;
    if (!report->has_events && report->cut.count)
        return FAIL(&load->error, "the file ends before its first event; copy it again");
    if (!report->has_events)
        return FAIL(&load->error, "JSON, but not a trace: it has no \"traceEvents\"; see "
                                  "gpuscope-formats(7) for how to record one");
    if (reading->seen && !chrome->has_phases)
        return FAIL(&load->error, "JSON, but not a trace: none of its objects has a \"ph\"; see "
                                  "gpuscope-formats(7) for how to record one");
    chrome_order_operators(chrome);
    chrome_join_pairs(chrome);
    flows_link(chrome);
    merge_find_ranks(chrome);
    chrome_settle(chrome);
    if (chrome->dialect == DIALECT_PYTORCH && !chrome->is_export)
        shift_rocm_devices(chrome->builder);
    describe_source(chrome, load->source);
    scan_report_warn(report, &load->warnings);
    if (load->source->fingerprint.has_work)
        load->source->unknown_lane = (ShortText){""};
    if (*load->source->unknown_lane.text)
        messages_add(&load->warnings,
                     "lanes such as \"%s\" look like a device's, but their events are not "
                     "understood, and are shown as the host's; see gpuscope-formats(7)",
                     load->source->unknown_lane.text);
    if (chrome->notes.malformed)
        messages_add(&load->warnings, "%s left out: \"ts\" or \"dur\" is not a usable time",
                     format_counted((int64_t)chrome->notes.malformed, "event").text);
    load->skipped += report->skipped.count + chrome->notes.malformed;
    load->source->is_damaged = report->cut.count || report->trailing.count;
    load->input->file.has_unread_bytes = stream_has_trailing_bytes(reading->stream);
    load->is_empty = !reading->seen;
    chrome->sizes->total = report->size;
    return true;
}

static bool load_chrome(Load *load)
{
    if (!load->input->state)
        load->input->state = memory_zeroed(1, sizeof(TextSizes));
    TextSizes *sizes = load->input->state;
    load->input->state_size = sizeof *sizes;
    sizes->fixed = 0;
    Reading reading = {.chrome = {.load = load,
                                  .sizes = sizes,
                                  .builder = load_add_builder(load),
                                  .demand = load->scope.demand,
                                  .notes = NO_NOTES}};
    /* Provisional events are kept whatever their kind, with hints in their payloads. */
    reading.chrome.builder->scope.demand =
        (Demand){ALL_KINDS, load->scope.demand.needs | NEED_PAYLOADS};
    reading.stream = stream_open_whole(&load->input->file.contents,
                                       load->scope.demand.needs & NEED_PAYLOADS, load->progress);
    JsonVisitor visitor = {.context = &reading, .member = on_member, .event = on_event};
    if (load->jobs > 1 && input_file_likely_size(&load->input->file) > FEWEST_BYTES_TO_SHARE) {
        reading.prepared = prepared_start(&reading.chrome, reading.stream);
        visitor.take_prepared = take_prepared;
    }
    ScanReport report;
    bool is_read = json_scan(reading.stream, &visitor, &report, &load->error)
                       ? finish_load(&reading, &report)
                       : builder_has_failed(reading.chrome.builder);
    stream_close(reading.stream);
    prepared_free(reading.prepared);
    chrome_free(&reading.chrome);
    return is_read;
}

static bool on_described_event(void *properties, const JsonEvent *event)
{
    json_describe_members(properties, event_value(event, KEY_ARGS));
    json_describe_members(properties, event->text);
    return true;
}

static bool describe_chrome(const Input *input, uint64_t position, Description *description,
                            Error *error)
{
    Stream *stream = stream_open(&input->file.contents, (int64_t)position, NULL);
    bool is_read = json_scan_one(
        stream, &(JsonVisitor){.context = &description->stored, .event = on_described_event},
        error);
    stream_close(stream);
    return is_read;
}

/* Any JSON that is named is tried, so that it gets a message of its own if it is no trace. */
static ProbeResult probe_chrome(const Format *format, Probe *probe)
{
    static const char *const signs[] = {"\"traceEvents\"", "\"ph\"", "\"deviceProperties\"",
                                        "\"distributedInfo\""};
    (void)format;
    if (!json_starts_document(probe->head))
        return PROBE_NO;
    bool has_sign = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        has_sign |= text_find(probe->head, signs[i]) != NULL;
    probe->input->is_foreign = !has_sign;
    int64_t rank = NO_RANK;
    text_integer(text_trim(text_after(text_after(probe->head, "\"distributedInfo\""), "\"rank\":")),
                 &rank);
    probe->stated_rank = rank >= 0 && rank < MOST_RANK ? (int)rank : NO_RANK;
    return PROBE_YES;
}

const Format chrome_format = {.name = "json",
                              .producer = "Chrome trace",
                              .extension = ".json",
                              .probe = probe_chrome,
                              .load = load_chrome,
                              .describe = describe_chrome,
                              .write_slice = chrome_write_slice,
                              .estimate_slice = chrome_estimate_slice};
