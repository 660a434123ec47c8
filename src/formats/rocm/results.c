/* rocprofv3's *_results.json. Its records refer to agents, kernels and operations by number. */
#include "../json/scan/scan.h"
#include "../json/values.h"
#include "records.h"

#include <stdlib.h>

#define TOOL_KEY "rocprofiler-sdk-tool"

enum { AGENT_IS_GPU = 2, OPERATION_BITS = 32 };

typedef struct {
    RocmRun run;
    Descent descent;
    int64_t pid;
    Interner texts;
    NumberMap kernels, operations,
        markers; /* texts, by kernel, by kind and operation, by correlation */
    Buffer scratch;
} Results;

typedef void (*ElementReader)(Results *results, Text element);

static int64_t number_in(Text object, const char *key)
{
    int64_t number = 0;
    json_integer(json_member(object, key), &number);
    return number;
}

/* An id is a number, or an object that holds one. */
static int64_t id_of(Text value)
{
    int64_t number = 0;
    Text key;
    JsonItems members = json_members(value);
    if (json_is(value, '{'))
        json_next_member(&members, &key, &value);
    json_integer(value, &number);
    return number;
}

static void remember(Results *results, NumberMap *map, int64_t key, Text string)
{
    Text text = json_string(string, &results->scratch);
    if (text.length)
        number_map_set(map, key, interner_add(&results->texts, text.bytes, text.length));
}

static Text recall(const Results *results, const NumberMap *map, int64_t key, Text fallback)
{
    int64_t text = number_map_get(map, key, -1);
    return text < 0 ? fallback : interner_text(&results->texts, (uint32_t)text);
}

static int64_t operation_key(int64_t kind, int64_t operation)
{
    return (int64_t)((uint64_t)kind << OPERATION_BITS | (uint32_t)operation);
}

static void read_each(Results *results, ElementReader read)
{
    Text element;
    for (bool is_open = descent_enter(&results->descent, '[');
         is_open && descent_next_element(&results->descent) &&
         descent_read(&results->descent, &element) &&
         !builder_has_failed(results->run.collector.builder);)
        read(results, element);
}

static void read_metadata(Results *results)
{
    Text metadata;
    if (!descent_read(&results->descent, &metadata))
        return;
    Collector *collector = &results->run.collector;
    results->pid = collector->fingerprint.pid = number_in(metadata, "pid");
    collector->load->source->host = format_text(
        "%.*s", PRINTED(json_bare(json_member(json_member(metadata, "node"), "hostname"))));
}

static void read_agent(Results *results, Text agent)
{
    int64_t number = (int64_t)results->run.gpus.values.count;
    json_integer(json_member(agent, "gpu_index"), &number);
    if (number_in(agent, "type") == AGENT_IS_GPU)
        rocm_add_gpu(&results->run, id_of(json_member(agent, "id")), number,
                     json_string(json_member(agent, "product_name"), &results->scratch));
}

static void read_symbol(Results *results, Text symbol)
{
    Text name = json_member(symbol, "formatted_kernel_name");
    remember(results, &results->kernels, number_in(symbol, "kernel_id"),
             json_bare(name).length ? name : json_member(symbol, "kernel_name"));
}

static void read_marker_text(Results *results, Text entry)
{
    remember(results, &results->markers, number_in(entry, "key"), json_member(entry, "value"));
}

static void read_operation_names(Results *results)
{
    Text kinds;
    Text kind;
    Text name;
    if (!descent_read(&results->descent, &kinds))
        return;
    JsonItems items = json_elements(kinds);
    for (int64_t number = 0; json_next_element(&items, &kind); number++) {
        JsonItems names = json_elements(json_member(kind, "operations"));
        for (int64_t operation = 0; json_next_element(&names, &name); operation++)
            remember(results, &results->operations, operation_key(number, operation), name);
    }
}

static void read_strings(Results *results)
{
    Descent *descent = &results->descent;
    for (bool is_open = descent_enter(descent, '{'); is_open && descent_next_member(descent);) {
        if (text_is(text_of_buffer(&descent->key), "buffer_records"))
            read_operation_names(results);
        else if (text_is(text_of_buffer(&descent->key), "marker_api"))
            read_each(results, read_marker_text);
        else
            descent_pass(descent);
    }
}

static void read_sizes(Text object, uint32_t *sizes)
{
    static const char *const axes[] = {"x", "y", "z"};
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++)
        sizes[axis] = (uint32_t)number_in(object, axes[axis]);
}

/* The members that only some kinds of record have. */
static void read_particular(const Results *results, Text key, Text value, RocmRecord *record)
{
    if (text_is(key, "agent_id") || text_is(key, "src_agent_id"))
        record->agent = id_of(value);
    else if (text_is(key, "dst_agent_id"))
        record->to_agent = id_of(value);
    else if (text_is(key, "queue_id"))
        record->queue = id_of(value);
    else if (text_is(key, "stream_id"))
        record->stream = id_of(value);
    else if (text_is(key, "kernel_id"))
        record->name = recall(results, &results->kernels, id_of(value), TEXT("(name lost)"));
    else if (text_is(key, "workgroup_size"))
        read_sizes(value, record->payload.block);
    else if (text_is(key, "grid_size"))
        read_sizes(value, record->payload.grid);
    else if (text_is(key, "group_segment_size"))
        payload_set_shared_bytes(&record->payload, id_of(value));
    else if (text_is(key, "bytes") || text_is(key, "allocation_size"))
        record->payload.has_bytes = json_integer(value, &record->payload.bytes);
    else if (text_is(key, "address"))
        record->address = id_of(value);
}

static RocmRecord read_record(const Results *results, Text object)
{
    RocmRecord record = {.position = results->descent.at - (int64_t)object.length,
                         .pid = results->pid,
                         .agent = NO_AGENT,
                         .to_agent = NO_AGENT};
    int64_t kind = 0;
    int64_t operation = 0;
    Text dispatch = {0};
    Text key;
    Text value;
    for (JsonItems members = json_members(object); json_next_member(&members, &key, &value);) {
        if (text_is(key, "start_timestamp"))
            record.time.start = id_of(value);
        else if (text_is(key, "end_timestamp"))
            record.time.end = id_of(value);
        else if (text_is(key, "kind"))
            kind = id_of(value);
        else if (text_is(key, "operation"))
            operation = id_of(value);
        else if (text_is(key, "thread_id"))
            record.thread = id_of(value);
        else if (text_is(key, "correlation_id"))
            record.correlation = correlation_of(number_in(value, "internal"));
        else if (text_is(key, "dispatch_info"))
            dispatch = value;
        else
            read_particular(results, key, value, &record);
    }
    record.name =
        recall(results, &results->operations, operation_key(kind, operation), TEXT("(name lost)"));
    for (JsonItems members = json_members(dispatch); json_next_member(&members, &key, &value);)
        read_particular(results, key, value, &record);
    return record;
}

static void read_kernel(Results *results, Text object)
{
    RocmRecord record = read_record(results, object);
    rocm_add(&results->run, rocm_kernel(&results->run, &record));
}

static void read_copy(Results *results, Text object)
{
    RocmRecord record = read_record(results, object);
    rocm_add(&results->run, rocm_copy(&results->run, &record));
}

static void read_call(Results *results, Text object)
{
    RocmRecord record = read_record(results, object);
    rocm_add(&results->run, rocm_call(&results->run, &record, false));
}

static void read_marker(Results *results, Text object)
{
    RocmRecord record = read_record(results, object);
    record.name = recall(results, &results->markers,
                         number_in(json_member(object, "correlation_id"), "internal"), record.name);
    rocm_add(&results->run, rocm_call(&results->run, &record, true));
}

static void read_allocation(Results *results, Text object)
{
    RocmRecord record = read_record(results, object);
    rocm_add_allocation(&results->run, &record);
}

/* With counters, rocprofv3 runs kernels one at a time. */
static void read_counted_kernel(Results *results, Text object)
{
    (void)object;
    results->run.collector.load->source->faults |= FAULTS(FAULT_REPLAYED);
}

static ElementReader reader_of(Text key)
{
    static const struct {
        const char *key;
        ElementReader read;
    } readers[] = {{"kernel_dispatch", read_kernel},
                   {"memory_copy", read_copy},
                   {"marker_api", read_marker},
                   {"memory_allocation", read_allocation},
                   {"counter_collection", read_counted_kernel}};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (text_is(key, readers[i].key))
            return readers[i].read;
    return text_ends(key, "_api") ? read_call : NULL;
}

static void read_records(Results *results)
{
    Descent *descent = &results->descent;
    for (bool is_open = descent_enter(descent, '{'); is_open && descent_next_member(descent);) {
        ElementReader read = reader_of(text_of_buffer(&descent->key));
        if (read)
            read_each(results, read);
        else
            descent_pass(descent);
    }
}

/* rocprofv3 writes the records last, but a tool that sorts keys puts them before their names. */
static void read_process(Results *results)
{
    Descent *descent = &results->descent;
    int64_t postponed = -1;
    bool has_names = false;
    for (bool is_open = descent_enter(descent, '{'); is_open && descent_next_member(descent);) {
        Text key = text_of_buffer(&descent->key);
        has_names |= text_is(key, "strings");
        if (text_is(key, "buffer_records") && !has_names)
            postponed = descent->at;

        if (text_is(key, "metadata"))
            read_metadata(results);
        else if (text_is(key, "agents"))
            read_each(results, read_agent);
        else if (text_is(key, "strings"))
            read_strings(results);
        else if (text_is(key, "kernel_symbols"))
            read_each(results, read_symbol);
        else if (text_ends(key, "_records") && descent->at != postponed)
            read_records(results);
        else
            descent_pass(descent);
    }
    if (postponed < 0)
        return;
    int64_t end = descent->at;
    bool was_stuck = descent->is_stuck;
    descent->at = postponed;
    descent->is_stuck = false;
    read_records(results);
    descent->at = end;
    descent->is_stuck = was_stuck;
}

static bool load_results(Load *load)
{
    Results results = {.run.collector = collector_start(load),
                       .descent.window = window_start(&load->input->file.contents, load->progress)};
    Descent *descent = &results.descent;
    Text head = window_read(&descent->window, 0, 1);
    descent->at = (int64_t)strcspn(head.bytes, "{");
    for (bool is_open = descent_enter(descent, '{'); is_open && descent_next_member(descent);) {
        if (!text_is(text_of_buffer(&descent->key), TOOL_KEY))
            descent_pass(descent);
        else if (descent_enter(descent, '['))
            while (descent_next_element(descent))
                read_process(&results);
    }
    if (descent->is_stuck)
        collector_stop_at(&results.run.collector, descent->at);
    rocm_finish(&results.run);
    load->source->ids_per_process = true;

    bool is_read = window_check(&descent->window, &load->error);
    descent_free(descent);
    interner_free(&results.texts);
    number_map_free(&results.kernels);
    number_map_free(&results.operations);
    number_map_free(&results.markers);
    buffer_free(&results.scratch);
    return is_read;
}

static bool describe_result(const Input *input, uint64_t position, Description *description,
                            Error *error)
{
    Descent descent = {.window = window_start(&input->file.contents, NULL),
                       .at = (int64_t)position};
    Text record;
    if (descent_read(&descent, &record))
        json_describe_members(&description->stored, record);
    bool is_read = window_check(&descent.window, error);
    descent_free(&descent);
    return is_read;
}

static ProbeResult probe_results(const Format *format, Probe *probe)
{
    (void)format;
    Text first_key = text_before(text_after(probe->head, "\""), "\"");
    return json_starts_document(probe->head) && text_is(first_key, TOOL_KEY)
               ? probe_accept_unpacked(probe)
               : PROBE_NO;
}

const Format rocprof_json_format = {.name = "rocprof-json",
                                    .producer = "rocprofv3",
                                    .extension = ".json",
                                    .probe = probe_results,
                                    .load = load_results,
                                    .describe = describe_result};
