/* The JSON of `deepview analysis`, which is no Chrome trace. It follows protobuf's JSON mapping:
 * 64-bit integers are strings, and values that are zero are left out. */
#include "gpuscope/formats/format.h"
#include "scan/scan.h"

enum { MILLISECOND_DIGITS = 6 }; /* the powers of ten from milliseconds to nanoseconds */

typedef struct {
    Builder *builder;
    Buffer scratch;
} Analysis;

static int64_t scaled_member(Text object, const char *key, int scale)
{
    int64_t value = 0;
    json_scaled(json_member(object, key), scale, &value);
    return value;
}

static NameId name_member(Analysis *analysis, Text object, const char *key)
{
    return builder_name(analysis->builder,
                        json_string(json_member(object, key), &analysis->scratch));
}

static void add_fact(Analysis *analysis, const char *name, Text value, const char *unit)
{
    double number = 0;
    Entry entry = entry_of(ENTRY_FACT, builder_name(analysis->builder, text_of(name)));
    if (unit && !json_real(value, &number))
        return;
    if (!unit)
        entry.text = builder_name(analysis->builder, json_string(value, &analysis->scratch));
    else if (strcmp(unit, "B") == 0 && number > -1e18 && number < 1e18)
        entry.text =
            builder_name_printf(analysis->builder, "%s", format_bytes((int64_t)number).text);
    else
        entry.text = builder_name_printf(analysis->builder, "%.6g%s", number, unit);
    if (entry.text)
        ARRAY_PUSH(analysis->builder->entries, entry);
}

static void read_facts(Analysis *analysis, Text state)
{
    static const struct {
        const char *section, *key, *name, *unit;
    } facts[] = {
        {"breakdown", "iterationRunTimeMs", "iteration time", " ms"},
        {"breakdown", "batchSize", "batch size", ""},
        {"breakdown", "peakUsageBytes", "peak memory", "B"},
        {"breakdown", "memoryCapacityBytes", "memory capacity", "B"},
        {"throughput", "samplesPerSecond", "throughput", " samples/s"},
        {"throughput", "predictedMaxSamplesPerSecond", "predicted best throughput", " samples/s"},
        {"utilization", "tensorUtilization", "tensor core utilization", "%"},
        {"energy", "totalConsumption", "energy per iteration", " J"},
        {"ddp", "forwardTimeMs", "forward time with DDP", " ms"},
        {"hardware_info", "gpus", "GPUs", NULL}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        add_fact(analysis, facts[i].name,
                 json_member(json_member(state, facts[i].section), facts[i].key), facts[i].unit);
    Text component;
    for (JsonItems items = json_elements(json_member(json_member(state, "energy"), "components"));
         json_next_element(&items, &component);) {
        Text type = json_bare(json_member(component, "componentType"));
        add_fact(
            analysis,
            format_text("energy of %.*s", (int)type.length, type.length ? type.bytes : "").text,
            json_member(component, "consumptionJoules"), " J");
    }
}

static NameId read_contexts(Analysis *analysis, Text node)
{
    AUTO(buffer_free) Buffer stack = {0};
    Text context;
    for (JsonItems items = json_elements(json_member(node, "contexts"));
         json_next_element(&items, &context);) {
        Text part;
        const char *separator = stack.length ? " < " : "";
        for (JsonItems parts =
                 json_elements(json_member(json_member(context, "filePath"), "components"));
             json_next_element(&parts, &part); separator = "/") {
            part = json_string(part, &analysis->scratch);
            buffer_printf(&stack, "%s%.*s", separator, (int)part.length, part.bytes);
        }
        buffer_printf(&stack, ":%lld", (long long)scaled_member(context, "lineNumber", 0));
    }
    return builder_name(analysis->builder, text_of_buffer(&stack));
}

static Entry read_tree_node(Analysis *analysis, Text node)
{
    Entry entry = entry_of(ENTRY_BREAKDOWN, name_member(analysis, node, "name"));
    Text operation = json_member(node, "operation");
    Text weight = json_member(node, "weight");
    entry.text = read_contexts(analysis, node);
    entry.bytes = scaled_member(weight.bytes ? weight : operation, "sizeBytes", 0);
    if (weight.bytes)
        entry.gradient_bytes = scaled_member(weight, "gradSizeBytes", 0);
    if (operation.bytes) {
        entry.forward = scaled_member(operation, "forwardMs", MILLISECOND_DIGITS);
        entry.backward = scaled_member(operation, "backwardMs", MILLISECOND_DIGITS);
    }
    return entry;
}

/* A tree is a flat list, each node before its children. Its leaves are what the reports hold. */
static void read_tree(Analysis *analysis, Text tree, EntryType leaf_type)
{
    AUTO_FREE NumberArray children_left = {0};
    Text node;
    for (JsonItems items = json_elements(tree); json_next_element(&items, &node);) {
        while (children_left.count && ARRAY_LAST(children_left)-- <= 0)
            children_left.count--;
        Entry entry = read_tree_node(analysis, node);
        entry.depth = (int)MIN(children_left.count, JSON_MOST_DEPTH);
        ARRAY_PUSH(children_left, scaled_member(node, "numChildren", 0));
        if (leaf_type == ENTRY_OPERATION)
            ARRAY_PUSH(analysis->builder->entries, entry);
        if (ARRAY_LAST(children_left) > 0)
            continue;
        entry.depth = 0;
        entry.type = leaf_type;
        if (leaf_type == ENTRY_OPERATION && entry.bytes > 0) {
            Entry activation = entry_of(ENTRY_ACTIVATION, entry.name);
            activation.text = entry.text;
            activation.bytes = entry.bytes;
            ARRAY_PUSH(analysis->builder->entries, activation);
        }
        if (leaf_type == ENTRY_OPERATION)
            entry.bytes = UNKNOWN_BYTES;
        ARRAY_PUSH(analysis->builder->entries, entry);
    }
}

static void read_utilization(Analysis *analysis, Text node, int depth)
{
    if (!json_is(node, '{'))
        return;
    Entry entry = entry_of(ENTRY_UTILIZATION, name_member(analysis, node, "name"));
    entry.depth = depth;
    entry.forward = scaled_member(node, "cpuForward", 0);
    entry.backward = scaled_member(node, "cpuBackward", 0);
    entry.gpu_forward = scaled_member(node, "gpuForward", 0);
    entry.gpu_backward = scaled_member(node, "gpuBackward", 0);
    ARRAY_PUSH(analysis->builder->entries, entry);
    Text child;
    for (JsonItems items = json_elements(json_member(node, "children"));
         json_next_element(&items, &child);)
        read_utilization(analysis, child, depth + 1);
}

static void read_analysis(Builder *builder, Text state)
{
    Analysis analysis = {.builder = builder};
    Text breakdown = json_member(state, "breakdown");
    read_facts(&analysis, state);
    read_tree(&analysis, json_member(breakdown, "operationTree"), ENTRY_OPERATION);
    read_tree(&analysis, json_member(breakdown, "weightTree"), ENTRY_WEIGHT);
    read_utilization(&analysis, json_member(json_member(state, "utilization"), "rootNode"), 0);
    Text prediction;
    for (JsonItems items = json_elements(json_member(json_member(state, "habitat"), "predictions"));
         json_next_element(&items, &prediction);) {
        Entry entry = entry_of(ENTRY_PREDICTION, name_member(&analysis, prediction, "deviceName"));
        entry.forward = scaled_member(prediction, "runtimeMs", MILLISECOND_DIGITS);
        ARRAY_PUSH(builder->entries, entry);
    }
    buffer_free(&analysis.scratch);
}

static bool on_member(void *builder, Text key, Text value)
{
    if (text_is(key, "analysisState"))
        read_analysis(builder, value);
    return true;
}

static bool ignore_event(void *context, const JsonEvent *event)
{
    (void)context;
    (void)event;
    return true;
}

static bool load_analysis(Load *load)
{
    Builder *builder = load_add_builder(load);
    Stream *stream = stream_open(&load->input->file.contents, 0, load->progress);
    JsonVisitor visitor = {.context = builder, .member = on_member, .event = ignore_event};
    ScanReport report;
    bool is_read = json_scan(stream, &visitor, &report, &load->error);
    stream_close(stream);
    return is_read &&
           (builder->entries.count ||
            FAIL(&load->error, "the analysis has no results; run `deepview analysis --all`"));
}

static ProbeResult probe_analysis(const Format *format, Probe *probe)
{
    (void)format;
    bool is_analysis = json_starts_document(probe->head) &&
                       text_find(probe->head, "\"analysisState\"") &&
                       !text_find(probe->head, "\"traceEvents\"");
    return is_analysis ? PROBE_YES : PROBE_NO;
}

const Format deepview_analysis_format = {.name = "deepview",
                                         .producer = "DeepView.Profile",
                                         .extension = ".json",
                                         .is_report = true,
                                         .probe = probe_analysis,
                                         .load = load_analysis};
