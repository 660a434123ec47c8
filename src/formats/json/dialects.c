/* A row and a reader for each dialect. */
#include "../rocm/records.h"
#include "../transfer.h"
#include "loader.h"

#include <ctype.h>

static Text argument(const JsonEvent *event, const char *key)
{
    return json_member(event_value(event, KEY_ARGS), key);
}

static bool has_category(const JsonEvent *event, const char *category)
{
    return text_is(json_bare(event_value(event, KEY_CATEGORY)), category);
}

static void place_on_device(DialectSpan *span, Kind kind, Text transfer)
{
    span->is_on_device = true;
    span->kind = kind;
    if (kind == KIND_MEMCPY)
        payload_read_transfer(&span->payload, transfer);
}

/* As HIP's tracer names the operations of a GPU. */
static void place_hip_work(DialectSpan *span, Text type)
{
    Kind kind =
        text_starts(type, "Copy") || text_find(type, "async_copy") ? KIND_MEMCPY : KIND_KERNEL;
    if (text_is(type, "FillBuffer"))
        kind = KIND_MEMSET;
    if (text_starts(type, "<barrier") || text_is(type, "Barrier") || text_is(type, "Marker"))
        kind = KIND_OTHER;
    place_on_device(span, kind, type);
    span->name = rocm_kernel_name(span->name);
}

static bool is_call(Text name)
{
    return text_starts(name, "hip") || text_starts(name, "__hip") || text_starts(name, "hsa_") ||
           text_starts(name, "cu");
}

/* Its "ts" and "dur" are rounded, and its pids are sections of the screen. */
static bool read_rocprof1(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    Range time;
    if (!json_integer(event_value(event, ARG_BEGIN), &time.start) ||
        !json_integer(argument(event, "EndNs"), &time.end))
        return false;
    record->start = time.start;
    record->end = time.end;
    record->correlation = flows_lane(chrome, event);
    chrome->notes.has_fractions = true;
    if (!json_integer(argument(event, "dev-id"), &span->gpu) &&
        !json_integer(argument(event, "gpu-id"), &span->gpu)) {
        span->kind = is_call(span->name) ? KIND_API : KIND_RANGE;
        json_integer(argument(event, "pid"), &span->pid);
        return true;
    }
    if (!json_integer(argument(event, "stream-id"), &span->stream))
        json_integer(argument(event, "queue-id"), &span->stream);
    place_hip_work(span, span->name);
    return true;
}

/* It names its processes first. A description is the type of a GPU's operation. */
static bool read_rpd(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    Text process = chrome_process_name(chrome, chrome_id(chrome, event_value(event, KEY_PID)));
    bool is_work = text_starts(process, "GPU") && text_integer_after(process, "GPU", &span->gpu);
    if (event_has(event, KEY_CATEGORY) || (!is_work && !is_call(span->name)))
        return false;
    record->correlation = flows_lane(chrome, event);
    span->kind = KIND_API;
    span->stream = chrome_id(chrome, event_value(event, KEY_TID));
    if (is_work)
        place_hip_work(span, json_bare(event_value(event, ARG_DESCRIPTION)));
    return true;
}

static bool read_mtia(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    bool is_work = has_category(event, "mtia_ccp_events");
    if (!is_work && !has_category(event, "mtia_runtime"))
        return false;
    int64_t correlation = 0;
    if (json_integer(event_value(event, ARG_CORRELATION), &correlation))
        record->correlation = correlation_of(correlation);
    span->kind = KIND_API;
    if (!is_work)
        return true;
    span->gpu = MAX(chrome_id(chrome, event_value(event, KEY_PID)), 0);
    json_integer(event_value(event, ARG_STREAM), &span->stream);
    span->payload.has_bytes = json_integer(argument(event, "size"), &span->payload.bytes);
    Kind kind = text_starts(span->name, "dma_") ? KIND_MEMCPY : KIND_KERNEL;
    place_on_device(span, text_starts(span->name, "event_") ? KIND_OTHER : kind,
                    argument(event, "direction"));
    return true;
}

static bool has_lower_case(Text name)
{
    for (size_t i = 0; i < name.length; i++)
        if (islower((unsigned char)name.bytes[i]))
            return true;
    return false;
}

/* Older writers give every task the type "Other". A task that only controls a stream is then named
 * after its real type, in capitals. */
static Kind ascend_kind(Text task, Text name)
{
    if (text_is(task, "Other") && has_lower_case(name))
        return KIND_KERNEL;
    task = text_is(task, "Other") ? name : task;
    if (text_find(task, "MEMCPY") || text_find(task, "DMA"))
        return KIND_MEMCPY;
    bool computes = text_starts(task, "AI") || text_find(task, "_AI") ||
                    text_starts(task, "KERNEL") || text_starts(task, "FFTS");
    return computes || text_is(task, "DSA_SQE") || text_is(task, "HCCL") ? KIND_KERNEL : KIND_OTHER;
}

/* A collective is in a process of its own, beside the tasks that it consists of. */
static bool read_ascend(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    bool is_task = event_has(event, ARG_TASK_TYPE);
    bool is_collective =
        !is_task && text_starts(span->name, "hcom_") && argument(event, "alg_type").bytes;
    if (!is_task && !is_collective && !text_ends(span->name, "@launch"))
        return false;
    int64_t connection = -1;
    if (json_integer(event_value(event, ARG_CONNECTION), &connection) && connection >= 0)
        record->correlation = correlation_of(connection);
    span->kind = KIND_API;
    if (!is_task && !is_collective)
        return true;
    span->gpu =
        number_map_get(&chrome->device_numbers, chrome_id(chrome, event_value(event, KEY_PID)), 0);
    span->stream = chrome_id(chrome, event_value(event, KEY_TID));
    Kind kind = is_collective
                    ? KIND_KERNEL
                    : ascend_kind(json_bare(event_value(event, ARG_TASK_TYPE)), span->name);
    place_on_device(span, is_task && text_starts(span->name, "hcom_") ? KIND_OTHER : kind,
                    span->name);
    return true;
}

/* "{32; 16; 1}". Returns what follows. */
static Text read_unitrace_sizes(Text text, uint32_t *sizes)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = 0;
        text_integer_after(text, axis ? "; " : "{", &size);
        text = text_after(text, axis ? "; " : "{");
        sizes[axis] = (uint32_t)CLAMP(size, 0, UINT32_MAX);
    }
    return text;
}

/* "zeCommandListAppendMemoryCopy(M2D)[4096]" is from malloc's memory to the device's. H is pinned,
 * and S is shared. */
static void read_unitrace_command(DialectSpan *span)
{
    static const char letters[] = "MHDS";
    static const MemoryKind kinds[] = {MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE,
                                       MEMORY_MANAGED};
    static const CopyDirection directions[2][2] = {{COPY_ON_HOST, COPY_TO_DEVICE},
                                                   {COPY_TO_HOST, COPY_ON_DEVICE}};
    Payload *payload = &span->payload;
    Text ends = text_before(text_after(span->name, "("), ")");
    const char *from = ends.length == strlen("M2D") ? strchr(letters, ends.bytes[0]) : NULL;
    const char *to = from && *from ? strchr(letters, ends.bytes[2]) : NULL;
    if (to && *to) {
        payload->from_memory = (uint8_t)kinds[from - letters];
        payload->to_memory = (uint8_t)kinds[to - letters];
        payload->direction =
            (uint8_t)directions[*from == 'D' || *from == 'S'][*to == 'D' || *to == 'S'];
    }
    payload->has_bytes = text_integer_after(span->name, "[", &payload->bytes);
    span->name = text_before(span->name, "[");
    bool copies = text_find(span->name, "Copy") || text_find(span->name, "Memcpy") ||
                  text_find(span->name, "Read") || text_find(span->name, "WriteBuffer");
    span->kind = copies ? KIND_MEMCPY : KIND_OTHER;
    if (text_find(span->name, "Fill"))
        span->kind = KIND_MEMSET;
}

/* It counts devices and their engines down from the largest id, with 32 devices to a rank. */
static bool read_unitrace(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    enum { DEVICES_OF_RANK = 32 };
    bool is_runtime_name = text_starts(span->name, "ze") || text_starts(span->name, "clEnqueue");
    span->is_on_device = has_category(event, "gpu_op");
    if (!span->is_on_device &&
        !(has_category(event, "cpu_op") && event_has(event, KEY_ID) && is_runtime_name))
        return false;
    record->correlation = flows_lane(chrome, event);
    span->kind = span->is_on_device ? KIND_KERNEL : KIND_API;
    if (!span->is_on_device)
        return true;
    int64_t pid = chrome_id(chrome, event_value(event, KEY_PID));
    span->gpu = (UINT32_MAX - (uint32_t)pid) % DEVICES_OF_RANK;
    span->stream = UINT32_MAX - (uint32_t)chrome_id(chrome, event_value(event, KEY_TID));
    if (number_map_get(&chrome->device_numbers, pid, -1) < 0) {
        Text model = text_before(text_after(chrome_process_name(chrome, pid), "["), "]");
        builder_add_label(chrome->builder,
                          (Label){LABEL_GPU, span->gpu, 0,
                                  builder_name_printf(chrome->builder, "%.*s", PRINTED(model))});
        number_map_set(&chrome->device_numbers, pid, span->gpu);
    }
    if (is_runtime_name) {
        read_unitrace_command(span);
        return true;
    }
    read_unitrace_sizes(read_unitrace_sizes(text_after(span->name, "[SIMD"), span->payload.grid),
                        span->payload.block);
    span->name = text_before(span->name, "[SIMD");
    return true;
}

static void read_onnx_sizes(const JsonEvent *event, const char *prefix, uint32_t *sizes)
{
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = 0;
        json_integer(argument(event, format_text("%s_%c", prefix, 'x' + axis).text), &size);
        sizes[axis] = (uint32_t)MAX(size, 0);
    }
}

static bool read_onnx(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    (void)record;
    Text operation = json_bare(event_value(event, ARG_OPERATOR));
    if (has_category(event, "Node")) {
        bool is_run = text_ends(span->name, "_kernel_time");
        span->kind = is_run ? KIND_OP : KIND_OTHER;
        span->name = is_run ? operation : span->name;
        return true;
    }
    if (!has_category(event, "Kernel"))
        return false;
    json_integer(event_value(event, ARG_STREAM), &span->stream);
    read_onnx_sizes(event, "grid", span->payload.grid);
    read_onnx_sizes(event, "block", span->payload.block);
    span->payload.operation = builder_name(chrome->builder, operation);
    place_on_device(span, text_starts(span->name, "Memcpy") ? KIND_MEMCPY : KIND_KERNEL,
                    span->name);
    return true;
}

#define SIGN(key) (UINT64_C(1) << (key))

/* A reader is tried on the spans that have one of its signs. MTIA's are in PyTorch's files. */
static const struct {
    const char *producer;
    uint64_t signs;
    bool (*read)(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span);
} dialects[DIALECT_COUNT] = {
    [DIALECT_GENERIC] = {.producer = "Chrome trace"},
    [DIALECT_PYTORCH] = {"PyTorch", SIGN(KEY_CATEGORY), read_mtia},
    [DIALECT_LEGACY_PYTORCH] = {.producer = "PyTorch (legacy)"},
    [DIALECT_PADDLE] = {.producer = "Paddle"},
    [DIALECT_TENSORFLOW1] = {.producer = "TensorFlow 1"},
    [DIALECT_TENSORFLOW2] = {.producer = "TensorFlow 2/JAX"},
    [DIALECT_ROCPROF1] = {"rocprof", SIGN(ARG_BEGIN), read_rocprof1},
    [DIALECT_RPD] = {"rocmProfileData", SIGN(ARG_DESCRIPTION), read_rpd},
    [DIALECT_ASCEND] = {"Ascend", SIGN(ARG_TASK_TYPE) | SIGN(ARG_CONNECTION), read_ascend},
    [DIALECT_ONNX] = {"ONNX Runtime", SIGN(ARG_OPERATOR), read_onnx},
    [DIALECT_UNITRACE] = {"unitrace", SIGN(KEY_CATEGORY), read_unitrace},
};

bool dialects_read_span(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span)
{
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        if (!(event->present & dialects[dialect].signs))
            continue;
        *span = (DialectSpan){.name = json_string(event_value(event, KEY_NAME), &chrome->text)};
        if (!dialects[dialect].read(chrome, event, record, span))
            continue;
        chrome->dialect = dialect;
        return true;
    }
    return false;
}

const char *dialect_producer(Dialect dialect)
{
    return dialects[dialect].producer;
}
