/* What a span is, from its category and arguments: PyTorch's spellings of every year, and Paddle's.
 */
#include "span.h"

#include <limits.h>
#include <strings.h>

#include "../transfer.h"
#include "dialects.h"
#include "gpuscope/query/costs.h"
#include "gpuscope/query/dtypes.h"
#include "gpuscope/query/frames.h"
#include "gpuscope/query/frameworks.h"
#include "merge.h"
#include "paddle.h"
#include "tensorflow.h"

typedef enum {
    PLACE_THREAD,
    PLACE_STREAM,
    PLACE_GPU_NOTE,
    PLACE_SYNC,
    PLACE_OVERHEAD,
    PLACE_NOWHERE,
    PLACE_PROVISIONAL
} Placement;

typedef struct {
    const char *name; /* in any case */
    Kind kind;
    Placement place;
    Dialect dialect; /* that it is a sign of; Paddle's own are read only in its files */
    Phase phase;
} Category;

/* The first row of each kind is what an export writes. */
static const Category categories[] = {
    {"python_function", KIND_PYTHON, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"cpu_op", KIND_OP, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"cuda_runtime", KIND_API, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"kernel", KIND_KERNEL, PLACE_STREAM, DIALECT_GENERIC, PHASE_NONE},
    {"gpu_memcpy", KIND_MEMCPY, PLACE_STREAM, DIALECT_PYTORCH, PHASE_NONE},
    {"gpu_memset", KIND_MEMSET, PLACE_STREAM, DIALECT_PYTORCH, PHASE_NONE},
    {"gpu_graph", KIND_GRAPH, PLACE_STREAM, DIALECT_PYTORCH, PHASE_NONE},
    {"user_annotation", KIND_RANGE, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"cuda_sync", KIND_SYNC, PLACE_SYNC, DIALECT_PYTORCH, PHASE_NONE},
    {"overhead", KIND_OVERHEAD, PLACE_OVERHEAD, DIALECT_GENERIC, PHASE_NONE},
    {"host_other", KIND_OTHER, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"cuda_driver", KIND_API, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"gpu_user_annotation", KIND_OTHER, PLACE_GPU_NOTE, DIALECT_PYTORCH, PHASE_NONE},
    {"cuda_event", KIND_OTHER, PLACE_GPU_NOTE, DIALECT_PYTORCH, PHASE_NONE},
    {"Memcpy", KIND_MEMCPY, PLACE_STREAM, DIALECT_GENERIC, PHASE_NONE},
    {"Memset", KIND_MEMSET, PLACE_STREAM, DIALECT_GENERIC, PHASE_NONE},
    {"Runtime", KIND_API, PLACE_THREAD, DIALECT_GENERIC, PHASE_NONE},
    {"Operator", KIND_OP, PLACE_THREAD, DIALECT_PYTORCH, PHASE_NONE},
    {"Trace", KIND_OTHER, PLACE_NOWHERE, DIALECT_GENERIC, PHASE_NONE},
    {"CudaRuntime", KIND_API, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
    {"ProfileStep", KIND_RANGE, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
    {"Dataloader", KIND_RANGE, PLACE_THREAD, DIALECT_PADDLE, PHASE_DATA},
    {"Forward", KIND_RANGE, PLACE_THREAD, DIALECT_PADDLE, PHASE_FORWARD},
    {"Backward", KIND_RANGE, PLACE_THREAD, DIALECT_PADDLE, PHASE_BACKWARD},
    {"Optimization", KIND_RANGE, PLACE_THREAD, DIALECT_PADDLE, PHASE_OPTIMIZER},
    {"PythonOp", KIND_OP, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
    {"OperatorInner", KIND_OTHER, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
    {"DygraphKernelLaunch", KIND_OTHER, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
    {"StaticKernelLaunch", KIND_OTHER, PLACE_THREAD, DIALECT_PADDLE, PHASE_NONE},
};

enum { LOWER_CASE_BIT = 'a' - 'A' };

static const Category provisional = {"", KIND_RANGE, PLACE_PROVISIONAL, DIALECT_GENERIC,
                                     PHASE_NONE};

static const Category *find_category(const Chrome *chrome, const JsonEvent *event)
{
    Text name = json_bare(event_value(event, KEY_CATEGORY));
    for (size_t i = 0; i < COUNT_OF(categories) && name.length; i++) {
        const Category *category = &categories[i];
        /* Nearly every row differs in its first letter, which is cheap to compare. */
        if ((category->name[0] | LOWER_CASE_BIT) != (name.bytes[0] | LOWER_CASE_BIT) ||
            strncasecmp(category->name, name.bytes, name.length) != 0 ||
            category->name[name.length])
            continue;
        /* Only PyTorch's whole-capture span is on a pid that is text. */
        if (category->place == PLACE_NOWHERE && !json_is(event_value(event, KEY_PID), '"'))
            break;
        if (category->dialect != DIALECT_PADDLE || chrome->dialect == DIALECT_PADDLE)
            return category;
    }
    return &provisional;
}

const char *chrome_category_of(Kind kind)
{
    const Category *category = categories;
    while (category->kind != kind)
        category++;
    return category->name;
}

static uint32_t choose_track(Chrome *chrome, const JsonEvent *event, Placement place)
{
    if (place == PLACE_THREAD || place == PLACE_PROVISIONAL)
        return chrome_thread(chrome, event);
    int64_t pid = chrome_id(chrome, event_value(event, KEY_PID));
    TrackKey key = {.pid = DRIVING_PROCESS, .member = pid, .type = TRACK_HOST_EXTRA};
    if (place == PLACE_SYNC || place == PLACE_OVERHEAD) {
        key.name =
            builder_name(chrome->builder, place == PLACE_SYNC ? TEXT("sync") : TEXT("overhead"));
        return builder_track(chrome->builder, &key);
    }
    if (!json_integer(event_value(event, ARG_DEVICE), &key.gpu))
        key.gpu = MAX(pid, 0);
    if (event_has(event, ARG_OWN_PROCESS))
        key.pid = chrome_id(chrome, event_value(event, ARG_OWN_PROCESS));
    key.type = place == PLACE_STREAM ? TRACK_STREAM : TRACK_GPU_EXTRA;
    Text thread = event_value(event, KEY_TID);
    if (place == PLACE_GPU_NOTE)
        key.name = builder_name(chrome->builder, TEXT("annotations"));
    else if (!json_integer(event_value(event, ARG_STREAM), &key.id) &&
             !text_integer_after(thread, "stream ", &key.id))
        key.id = MAX(chrome_id(chrome, thread), -1);
    return builder_track(chrome->builder, &key);
}

static void read_dimensions(Text array, uint32_t *dimensions)
{
    Text value;
    int64_t number = 0;
    JsonItems items = json_elements(array);
    for (size_t axis = 0;
         axis < 3 && json_next_element(&items, &value) && json_integer(value, &number); axis++)
        dimensions[axis] = (uint32_t)number;
}

static void read_collective(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    Text name = json_bare(event_value(event, ARG_GROUP));
    Text ranks = json_bare(event_value(event, ARG_GROUP_RANKS));
    if (name.length || ranks.length)
        payload->group = builder_name_printf(chrome->builder, "%.*s%s%.*s", (int)name.length,
                                             name.length ? name.bytes : "",
                                             name.length && ranks.length ? " " : "",
                                             (int)ranks.length, ranks.length ? ranks.bytes : "");
    Text collective = json_bare(event_value(event, ARG_COLLECTIVE));
    payload->collective = collective.length ? builder_name(chrome->builder, collective) : 0;
    int64_t group_size = 0;
    json_integer(event_value(event, ARG_GROUP_SIZE), &group_size);
    payload->group_size = (uint32_t)CLAMP(group_size, 0, MOST_RANK);
    const Dtype *dtype = dtype_of_collective(json_bare(event_value(event, ARG_DTYPE)));
    int64_t size = dtype ? dtype->bytes : 0;
    if (dtype)
        payload->types = builder_name_printf(chrome->builder, "[\"%s\"]", dtype->name);
    int64_t elements = -1;
    int64_t received = -1;
    json_integer(event_value(event, ARG_ELEMENTS), &elements);
    json_integer(event_value(event, ARG_OUT_ELEMENTS), &received);
    const char *kind = framework_collective(collective);
    if (kind && strcmp(kind, "all_gather") == 0)
        elements = received;
    if (size && elements >= 0 && elements < TIME_LIMIT / size) {
        payload->bytes = elements * size;
        payload->has_bytes = true;
    }
}

static void read_work(Chrome *chrome, const JsonEvent *event, Kind kind, Payload *payload)
{
    payload->has_bytes = json_integer(event_value(event, ARG_BYTES), &payload->bytes);
    read_dimensions(event_value(event, ARG_GRID), payload->grid);
    read_dimensions(event_value(event, ARG_BLOCK), payload->block);
    chrome_read_stated_operator(chrome, event, ARG_SCOPE, payload);
    int64_t amount = 0;
    if (json_integer(event_value(event, ARG_REGISTERS), &amount))
        payload_set_registers(payload, amount);
    if (json_integer(event_value(event, ARG_SHARED_BYTES), &amount))
        payload_set_shared_bytes(payload, amount);
    if (kind == KIND_MEMCPY || kind == KIND_MEMSET)
        payload_read_transfer(payload, json_string(event_value(event, KEY_NAME), &chrome->scratch));
    else if (event_has(event, ARG_ELEMENTS) || event_has(event, ARG_COLLECTIVE))
        read_collective(chrome, event, payload);
}

static NameId compact_name(Chrome *chrome, Text array)
{
    if (!json_is(array, '['))
        return 0;
    buffer_truncate(&chrome->text, 0);
    json_add_compact(&chrome->text, array);
    return chrome->text.length > strlen("[]")
               ? builder_name(chrome->builder, text_of_buffer(&chrome->text))
               : 0;
}

static bool has_zero(Text numbers)
{
    for (size_t i = 1; i < numbers.length; i++)
        if (numbers.bytes[i] == '0' && !is_digit(numbers.bytes[i - 1]))
            return true;
    return false;
}

/* Most operators' values and strides are left in the file, since many differ in every call. */
static void read_cost_inputs(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    if (cost_needs_values(json_bare(event_value(event, KEY_NAME))))
        payload->values = compact_name(chrome, event_value(event, ARG_VALUES));
    if (has_zero(event_value(event, ARG_STRIDES)))
        payload->strides = compact_name(chrome, event_value(event, ARG_STRIDES));
}

static void read_operator(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    payload->is_step =
        json_integer(event_value(event, ARG_STEP), &payload->step) && payload->step >= 0;
    int64_t phase = PHASE_NONE;
    if (json_integer(event_value(event, ARG_MODEL_PHASE), &phase) && phase > 0 &&
        phase < PHASE_COUNT)
        payload->phase = (uint8_t)phase;
    payload->shapes = compact_name(chrome, event_value(event, ARG_DIMS));
    payload->types = compact_name(chrome, event_value(event, ARG_TYPES));
    if (payload->shapes)
        read_cost_inputs(chrome, event, payload);
    if (event_has(event, ARG_NAMED_SHAPES))
        paddle_read_shapes(chrome, event, payload);
    Text stack = json_string(event_value(event, ARG_STACK), &chrome->scratch);
    Frame frame;
    bool is_paddle = chrome->dialect == DIALECT_PADDLE;
    if (stack.length && frame_choose(stack, is_paddle ? "File " : ";", !is_paddle, &frame))
        payload->location =
            builder_name_printf(chrome->builder, "%.*s:%lld", (int)frame.file.length,
                                frame.file.bytes, (long long)frame.line);
}

/* Before annotations had a category, these were filed as operators. */
static bool is_old_annotation(const JsonEvent *event, Text name)
{
    bool has_shapes = json_is(event_value(event, ARG_DIMS), '[') &&
                      *json_skip_space(event_value(event, ARG_DIMS).bytes + 1) != ']';
    return !has_shapes && framework_is_annotation(name);
}

/* An address makes every call of a built-in method a name of its own. */
static NameId python_name(Builder *builder, Text name)
{
    Text start = text_starts(name, "<built-in") ? text_before(name, " at 0x") : name;
    if (start.length == name.length)
        return builder_name(builder, name);
    char shortened[256];
    size_t length = MIN(start.length, sizeof shortened - 1);
    memcpy(shortened, start.bytes, length);
    shortened[length] = '>';
    return builder_name(builder, (Text){shortened, length + 1});
}

static void notice_dialect(Chrome *chrome, const JsonEvent *event)
{
    if (chrome->dialect != DIALECT_PADDLE && event_has(event, ARG_START_TIME) &&
        text_ends(event_value(event, KEY_NAME), "s]\""))
        chrome->dialect = DIALECT_PADDLE;
}

static void read_stream_wait(const JsonEvent *event, Payload *payload)
{
    int64_t waiting = -1;
    int64_t awaited = -1;
    if (!text_is(json_bare(event_value(event, KEY_NAME)), STREAM_WAIT_NAME))
        return;
    json_integer(event_value(event, ARG_STREAM), &waiting);
    json_integer(event_value(event, ARG_AWAITED_STREAM), &awaited);
    payload->waiting_stream = (uint32_t)waiting + 1;
    payload->awaited_stream = (uint32_t)awaited + 1;
}

static void read_payload(Chrome *chrome, const JsonEvent *event, const Category *category,
                         Record *record)
{
    Payload payload = {.phase = (uint8_t)category->phase};
    if (category->place == PLACE_PROVISIONAL)
        tensorflow_read_hints(chrome, event, record, &payload);
    else if (!(chrome->demand.needs & NEED_PAYLOADS) || record->kind == KIND_PYTHON ||
             record->kind == KIND_API)
        return;
    else if (kind_is_work(record->kind))
        read_work(chrome, event, record->kind, &payload);
    else if (record->kind == KIND_SYNC)
        read_stream_wait(event, &payload);
    else
        read_operator(chrome, event, &payload);
    record->payload = builder_payload(chrome->builder, &payload);
}

/* The process is the one that makes the first call, or failing that runs the first operator. */
static void note_process(Chrome *chrome, const JsonEvent *event, Kind kind)
{
    bool is_better = kind == KIND_API
                         ? !chrome->notes.has_seen_call
                         : kind != KIND_PYTHON && chrome->notes.fingerprint.pid == NO_PID;
    if (is_better)
        chrome->notes.fingerprint.pid = MAX(chrome_id(chrome, event_value(event, KEY_PID)), NO_PID);
    chrome->notes.has_seen_call |= kind == KIND_API;
}

/* The last bytes of a value, as a number. */
static uint64_t tail_of(Text value)
{
    uint64_t tail = 0;
    if (value.length >= sizeof tail)
        memcpy(&tail, value.bytes + value.length - sizeof tail, sizeof tail);
    else
        for (size_t i = 0; i < value.length; i++)
            tail = tail << CHAR_BIT | (unsigned char)value.bytes[i];
    return tail;
}

/* Enough of a span to tell ranks apart that run in step, and cheap enough to take of every one. */
static uint64_t digest_of(const JsonEvent *event, const Record *record)
{
    uint64_t digest = hash_mix((uint64_t)record->start, tail_of(event_value(event, KEY_PID)));
    return hash_mix(digest + (uint64_t)record->end, tail_of(event_value(event, KEY_NAME)));
}

/* What is learnt about the file from every span, wanted or not. */
static void note_span(Chrome *chrome, const JsonEvent *event, const Category *category,
                      const Record *record)
{
    Fingerprint *fingerprint = &chrome->notes.fingerprint;
    fingerprint->events++;
    fingerprint->checksum += digest_of(event, record);
    fingerprint->has_work |= category->place == PLACE_STREAM;
    int64_t end = record->end == TIME_LIMIT ? record->start : record->end;
    if (end >= record->start && (record->start || record->end))
        fingerprint->extent = range_union(fingerprint->extent, (Range){record->start, end});
    if (category->place == PLACE_THREAD)
        note_process(chrome, event, category->kind);
    else if (category == &provisional &&
             text_is(event_value(event, KEY_CATEGORY), "\"cuda_profiler_range\""))
        chrome->notes.faults |= FAULTS(FAULT_REPLAYED);
    merge_note_span(chrome, event);
}

static uint32_t dialect_track(Chrome *chrome, const JsonEvent *event, const DialectSpan *span)
{
    int64_t pid = chrome_id(chrome, event_value(event, KEY_PID));
    TrackKey key = {.pid = span->pid ? span->pid : pid,
                    .id = chrome_id(chrome, event_value(event, KEY_TID)),
                    .type = TRACK_THREAD};
    if (span->is_on_device)
        key = (TrackKey){.pid = DRIVING_PROCESS,
                         .gpu = span->gpu,
                         .id = MAX(span->stream, -1),
                         .member = pid,
                         .type = TRACK_STREAM};
    if (span->is_on_device && !kind_is_work(span->kind)) {
        key = (TrackKey){.pid = DRIVING_PROCESS,
                         .gpu = span->gpu,
                         .member = pid,
                         .type = TRACK_GPU_EXTRA,
                         .name = builder_name(chrome->builder, TEXT("waits and events"))};
    }
    return builder_track(chrome->builder, &key);
}

static bool take_dialect_span(Chrome *chrome, const JsonEvent *event, const DialectSpan *span,
                              Record *record)
{
    Placement place = span->is_on_device ? PLACE_GPU_NOTE : PLACE_THREAD;
    note_span(chrome, event,
              &(Category){"", span->kind, kind_is_work(span->kind) ? PLACE_STREAM : place,
                          DIALECT_GENERIC, PHASE_NONE},
              record);
    if (span->pid)
        chrome->notes.fingerprint.pid = span->pid;
    if (!(chrome->demand.kinds & KINDS(span->kind)))
        return false;
    if (!kind_is_work(span->kind) && span->kind != KIND_API)
        record->correlation = 0;
    record->kind = span->kind & KIND_MASK;
    record->name = builder_name(chrome->builder, span->name);
    record->payload = builder_payload(chrome->builder, &span->payload);
    record->track = dialect_track(chrome, event, span) & TRACK_MASK;
    return true;
}

bool chrome_read_span(Chrome *chrome, const JsonEvent *event, Record *record)
{
    notice_dialect(chrome, event);
    const Category *category = find_category(chrome, event);
    if (category->place == PLACE_NOWHERE)
        return false;
    DialectSpan span;
    bool may_be_dialect = category == &provisional || event_has(event, ARG_OPERATOR);
    if (may_be_dialect && dialects_read_span(chrome, event, record, &span))
        return take_dialect_span(chrome, event, &span, record);
    if (chrome->dialect == DIALECT_GENERIC)
        chrome->dialect = category->dialect;
    note_span(chrome, event, category, record);
    Kind kind = category->kind == KIND_OP &&
                        is_old_annotation(event, json_bare(event_value(event, KEY_NAME)))
                    ? KIND_RANGE
                    : category->kind;
    if (category->place != PLACE_PROVISIONAL && !(chrome->demand.kinds & KINDS(kind)))
        return false;
    record->kind = kind & KIND_MASK;
    record->track = choose_track(chrome, event, category->place) & TRACK_MASK;
    Text name = json_string(event_value(event, KEY_NAME), &chrome->scratch);
    if (chrome->dialect == DIALECT_PADDLE)
        name = paddle_name(name);
    record->name = kind == KIND_PYTHON ? python_name(chrome->builder, name)
                                       : builder_name(chrome->builder, name);
    int64_t correlation = 0;
    /* In TensorFlow 1, and so in its exports, operators launch their kernels themselves. */
    bool may_launch = kind == KIND_API || (kind == KIND_OP && chrome->load->source->is_slice);
    if ((may_launch || kind_is_work(kind)) &&
        json_integer(event_value(event, ARG_CORRELATION), &correlation))
        record->correlation = correlation_of(correlation);
    read_payload(chrome, event, category, record);
    return true;
}

bool chrome_read_complete(Chrome *chrome, const JsonEvent *event, Record *record)
{
    int64_t duration = 0;
    if (event_has(event, KEY_DURATION) && !event_time(event, KEY_DURATION, &duration)) {
        chrome->notes.malformed++;
        return false;
    }
    record->end += duration;
    return chrome_read_span(chrome, event, record);
}

void chrome_read_allocation(Chrome *chrome, const JsonEvent *event, int64_t time)
{
    AllocationRecord allocation = {
        .time = time, .allocated = UNKNOWN_BYTES, .reserved = UNKNOWN_BYTES, .gpu = -1};
    if (!(chrome->demand.needs & NEED_COUNTERS) ||
        !json_integer(event_value(event, ARG_BYTES), &allocation.bytes))
        return;
    Text place = json_bare(event_value(event, ARG_PLACE));
    int64_t device_type = 0;
    json_integer(event_value(event, ARG_DEVICE_TYPE), &device_type);
    if (device_type)
        json_integer(event_value(event, ARG_DEVICE), &allocation.gpu);
    text_integer_after(place, "pu:", &allocation.gpu);
    json_integer(event_value(event, ARG_ADDRESS), &allocation.address);
    json_integer(event_value(event, ARG_ALLOCATED), &allocation.allocated);
    json_integer(event_value(event, ARG_RESERVED), &allocation.reserved);
    if (text_starts(json_bare(event_value(event, KEY_CATEGORY)), "Reserved"))
        allocation.bytes = 0;
    allocation.pool = builder_name(
        chrome->builder, text_find(place, "pinned") ? TEXT("pinned memory") : TEXT("memory"));
    allocation.origin =
        builder_name(chrome->builder, json_string(event_value(event, ARG_STACK), &chrome->scratch));
    allocation.track = chrome_thread(chrome, event);
    builder_add_allocation(chrome->builder, allocation);
}
