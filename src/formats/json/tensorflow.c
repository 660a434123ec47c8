/* TensorFlow 1 timelines, and the traces of TensorFlow 2 and JAX. Their events have no categories:
 * the name of a lane says whether it is GPU work, a duplicate of that, or the host. */
#include "loader.h"

#include "../transfer.h"

/* TensorFlow 1 has no launch ids. An op and its kernels share the name of their graph node. */
static uint32_t correlation_of_node(Text node)
{
    const uint32_t fnv_basis = 2166136261U;
    const uint32_t fnv_prime = 16777619U;
    uint32_t hash = fnv_basis;
    for (size_t i = 0; i < node.length; i++)
        hash = (hash ^ (unsigned char)node.bytes[i]) * fnv_prime;
    return MAX(hash, 1);
}

/* The names of the op's input tensors, a line each. Their shapes may come later in the file. */
static NameId read_inputs(Chrome *chrome, Text arguments)
{
    buffer_truncate(&chrome->text, 0);
    for (int index = 0;; index++) {
        Text input = json_bare(json_member(arguments, format_text("input%d", index).text));
        if (!input.bytes || text_starts(input, "^"))
            break; /* control inputs come last */
        buffer_separate(&chrome->text, "\n");
        buffer_add_bytes(&chrome->text, input.bytes, input.length);
    }
    return builder_name(chrome->builder, text_of_buffer(&chrome->text));
}

void tensorflow_read_hints(Chrome *chrome, const JsonEvent *event, Record *record, Payload *payload)
{
    int64_t correlation = 0;
    if (text_is(json_bare(event_value(event, KEY_CATEGORY)), "Op")) {
        record->kind = KIND_OP;
        record->correlation = correlation_of_node(json_bare(event_value(event, ARG_NAME)));
        if (chrome->demand.needs & NEED_PAYLOADS)
            payload->group = read_inputs(chrome, event_value(event, KEY_ARGS));
    } else if (json_integer(event_value(event, ARG_CORRELATION), &correlation)) {
        record->kind = KIND_API;
        record->correlation = correlation_of(correlation);
        chrome_read_stated_operator(chrome, event, ARG_NAME, payload);
    } else if (event_has(event, ARG_LONG_NAME)) {
        record->kind = KIND_OP;
    } else if (text_starts(event_value(event, KEY_NAME), "\"$")) {
        record->kind = KIND_PYTHON;
    }
    payload->has_bytes = event_has(event, ARG_COPY_DETAILS);
    text_integer_after(event_value(event, ARG_COPY_DETAILS), "size:", &payload->bytes);
    bool is_named_step = event_has(event, ARG_STEP_NAME) &&
                         json_integer(event_value(event, ARG_STEP_GROUP), &payload->step);
    payload->is_step =
        (json_integer(event_value(event, ARG_STEP), &payload->step) || is_named_step) &&
        payload->step >= 0;
}

void tensorflow_read_tensor(Chrome *chrome, const JsonEvent *event)
{
    Text description = json_member(event_value(event, ARG_SNAPSHOT), "tensor_description");
    if (!description.bytes || !(chrome->demand.needs & NEED_PAYLOADS))
        return;
    buffer_set(&chrome->text, "[");
    int64_t size = 0;
    for (Text rest = text_before(description, "allocation_description");
         text_integer_after(rest, "size: ", &size); rest = text_after(rest, "size: "))
        buffer_printf(&chrome->text, "%s%lld", chrome->text.length > 1 ? "," : "", (long long)size);
    NameId tensor = builder_name(chrome->builder, json_bare(event_value(event, KEY_NAME)));
    number_map_set(&chrome->tensor_shapes, tensor,
                   builder_name_printf(chrome->builder, "%s]", chrome->text.bytes));
    number_map_set(
        &chrome->tensor_types, tensor,
        builder_name(chrome->builder,
                     text_before(text_before(text_after(description, "dtype: DT_"), "\\"), "\"")));
}

void tensorflow_read_memory(Chrome *chrome, Text allocator, int64_t time, int64_t total)
{
    AllocationRecord allocation = {.time = time,
                                   .allocated = CLAMP(total, 0, TIME_LIMIT),
                                   .reserved = UNKNOWN_BYTES,
                                   .gpu = -1,
                                   .track = NO_TRACK};
    text_integer_after(allocator, "GPU_", &allocation.gpu);
    allocation.pool = builder_name(chrome->builder, allocator);
    allocation.bytes =
        allocation.allocated - number_map_get(&chrome->pool_totals, allocation.pool, 0);
    number_map_set(&chrome->pool_totals, allocation.pool, allocation.allocated);
    builder_add_allocation(chrome->builder, allocation);
}

static bool find_gpu(Text process, int64_t *gpu)
{
    return text_integer_after(process, "GPU:", gpu) || text_integer_after(process, "gpu:", gpu);
}

/* A "/job:.../device:GPU:0" lane is the host scheduling that GPU's ops; its tids are mere rows. */
static Destination timeline_lane(Chrome *chrome, const TrackKey *raw, Text process)
{
    TrackKey key = {.type = TRACK_STREAM, .id = -1};
    LaneRole role = LANE_STREAM;
    bool is_gpu = find_gpu(process, &key.gpu);
    if (is_gpu && text_find(process, "/stream:all"))
        role = LANE_KERNEL_REPEATS;
    else if (is_gpu && text_find(process, "/memcpy"))
        role = LANE_COPY_REPEATS;
    else if (!is_gpu || !text_integer_after(process, "/stream:", &key.id)) {
        Text device = text_before(process, " Compute");
        for (Text rest = device; rest.bytes; rest = text_after(rest, "/"))
            device = rest;
        if (text_starts(device, "device:"))
            device = text_after(device, "device:");
        role = LANE_HOST;
        key = (TrackKey){.id = raw->id,
                         .type = TRACK_THREAD,
                         .name = builder_name_printf(chrome->builder, "%.*s ops %lld",
                                                     (int)device.length, device.bytes,
                                                     (long long)raw->id)};
    }
    return (Destination){role, builder_track(chrome->builder, &key)};
}

static Destination device_lane(Chrome *chrome, const TrackKey *raw, int64_t gpu)
{
    Text thread = chrome_thread_name(chrome, raw->pid, raw->id);
    TrackKey key = {.pid = DRIVING_PROCESS, .gpu = gpu, .type = TRACK_STREAM};
    if (text_starts(thread, "Stream #") && text_integer_after(thread, "#", &key.id))
        return (Destination){LANE_STREAM, builder_track(chrome->builder, &key)};
    key = (TrackKey){.pid = DRIVING_PROCESS,
                     .gpu = gpu,
                     .id = raw->id,
                     .type = TRACK_GPU_EXTRA,
                     .name = builder_name(chrome->builder, thread)};
    return (Destination){LANE_NOTES, builder_track(chrome->builder, &key)};
}

bool tensorflow_find_lane(Chrome *chrome, const TrackKey *key, Destination *lane)
{
    Text process = chrome_process_name(chrome, key->pid);
    int64_t gpu = 0;
    if (text_starts(process, "/") && text_ends(process, " Compute")) {
        chrome->dialect = DIALECT_TENSORFLOW1;
        *lane = timeline_lane(chrome, key, process);
        return true;
    }
    bool is_device = text_find(process, "/device:") && find_gpu(process, &gpu);
    if (is_device || text_find(process, "/host:CPU"))
        chrome->dialect = DIALECT_TENSORFLOW2;
    if (is_device)
        *lane = device_lane(chrome, key, gpu);
    return is_device;
}

static void resolve_inputs(Chrome *chrome, Record *record)
{
    Builder *builder = chrome->builder;
    NameId inputs = ((const Payload *)interner_get(&builder->payloads, record->payload))->group;
    AUTO(buffer_free) Buffer shapes = {0};
    AUTO(buffer_free) Buffer types = {0};
    bool knows_any = false;
    Text input;
    for (Text rest = interner_text(&builder->names, inputs);
         inputs && text_split(&rest, "\n", &input);) {
        uint32_t tensor = interner_find(&builder->names, input.bytes, input.length);
        NameId shape = (NameId)number_map_get(&chrome->tensor_shapes, tensor, 0);
        NameId type = (NameId)number_map_get(&chrome->tensor_types, tensor, 0);
        knows_any |= shape != 0;
        buffer_printf(&shapes, "%c%s", shapes.length ? ',' : '[',
                      shape ? interner_text(&builder->names, shape).bytes : "null");
        buffer_printf(&types, "%c\"%s\"", types.length ? ',' : '[',
                      interner_text(&builder->names, type).bytes);
    }
    record->payload = 0;
    if (knows_any)
        record->payload = builder_payload(
            builder, &(Payload){.shapes = builder_name_printf(builder, "%s]", shapes.bytes),
                                .types = builder_name_printf(builder, "%s]", types.bytes)});
}

static void make_work(Builder *builder, Record *record, bool is_copy)
{
    const Payload *hints = interner_get(&builder->payloads, record->payload);
    Text name = interner_text(&builder->names, record->name);
    Payload payload = {.bytes = hints->bytes,
                       .operation = hints->operation,
                       .scope = hints->scope,
                       .has_bytes = hints->bytes > 0};
    if (is_copy)
        payload_read_transfer(&payload, name);
    record->kind = is_copy ? KIND_MEMCPY : KIND_KERNEL;
    record->payload = builder_payload(builder, &payload);
}

typedef struct {
    int64_t gpu, start, end, name, correlation;
} DuplicateKey;

/* The records of the summary lanes that no stream's record has matched yet, as lists by key. */
typedef struct {
    Interner keys;
    IndexArray first; /* a record's index plus one, for each key */
    uint32_t *next;
} Duplicates;

static uint32_t *duplicate_list(Duplicates *duplicates, const Builder *builder,
                                const Destination *lanes, const Record *record)
{
    const TrackKey *track = interner_get(&builder->tracks, lanes[record->track].track);
    DuplicateKey key = {track->gpu, record->start, record->end, record->name, record->correlation};
    size_t index = interner_add(&duplicates->keys, &key, sizeof key);
    ARRAY_EXTEND(duplicates->first, index + 1);
    return &duplicates->first.items[index];
}

/* Each event of a stream is there again on "stream:all" or "memcpy", which tells what it is. */
static void settle_timeline(Chrome *chrome, const Destination *lanes)
{
    Builder *builder = chrome->builder;
    Duplicates duplicates = {.next = memory_allocate(builder->count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < builder->count; i++) {
        Record *record = builder_record(builder, i);
        LaneRole role = lanes[record->track].role;
        if (role == LANE_HOST)
            resolve_inputs(chrome, record);
        if (role != LANE_KERNEL_REPEATS && role != LANE_COPY_REPEATS)
            continue;
        make_work(builder, record, role == LANE_COPY_REPEATS);
        uint32_t *list = duplicate_list(&duplicates, builder, lanes, record);
        duplicates.next[i] = *list;
        *list = i + 1;
    }
    for (size_t i = 0; i < builder->count; i++) {
        Record *record = builder_record(builder, i);
        if (lanes[record->track].role != LANE_STREAM)
            continue;
        uint32_t *list = duplicate_list(&duplicates, builder, lanes, record);
        Record *duplicate = *list ? builder_record(builder, *list - 1) : NULL;
        make_work(builder, record,
                  duplicate ? duplicate->kind == KIND_MEMCPY
                            : text_starts(interner_text(&builder->names, record->name), "MEMCPY"));
        if (!duplicate)
            continue;
        *list = duplicates.next[*list - 1];
        duplicate->kind = KIND_COUNT;
        builder_add_companion(builder, record->position, duplicate->position);
    }
    interner_free(&duplicates.keys);
    ARRAY_FREE(duplicates.first);
    memory_free(duplicates.next);
}

void tensorflow_settle(Chrome *chrome, const Destination *lanes)
{
    Builder *builder = chrome->builder;
    if (chrome->dialect == DIALECT_TENSORFLOW1)
        settle_timeline(chrome, lanes);
    for (size_t i = 0; i < builder->count && chrome->dialect == DIALECT_TENSORFLOW2; i++) {
        Record *record = builder_record(builder, i);
        if (lanes[record->track].role != LANE_STREAM)
            continue;
        make_work(builder, record,
                  ((const Payload *)interner_get(&builder->payloads, record->payload))->has_bytes);
        if (record->kind == KIND_KERNEL &&
            text_starts(interner_text(&builder->names, record->name), "Memset"))
            record->kind = KIND_MEMSET;
    }
}
