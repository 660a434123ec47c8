/* What a span is, from its category and arguments: PyTorch's spellings of every year, and Paddle's.
 */
#include "loader.h"

#include <limits.h>
#include <strings.h>

#include "gpuscope/meaning/frameworks.h"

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

static void read_payload(Chrome *chrome, const JsonEvent *event, const Category *category,
                         Record *record)
{
    Payload payload = {.phase = (uint8_t)category->phase};
    if (category->place == PLACE_PROVISIONAL)
        tensorflow_read_hints(chrome, event, record, &payload);
    else if (!(chrome->demand.needs & NEED_PAYLOADS) || record->kind == KIND_PYTHON ||
             (record->kind == KIND_API && !event_has(event, ARG_KERNEL)))
        return;
    else if (record->kind == KIND_API)
        chrome_read_launch(chrome, event, &payload);
    else if (kind_is_work(record->kind))
        chrome_read_work(chrome, event, record->kind, &payload);
    else if (record->kind == KIND_SYNC)
        chrome_read_wait(event, record, &payload);
    else
        chrome_read_operator(chrome, event, &payload);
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
    if (kind == KIND_OP && !chrome->notes.fingerprint.operator_id)
        json_integer(event_value(event, ARG_EXTERNAL_ID), &chrome->notes.fingerprint.operator_id);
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
    bool may_be_dialect =
        category == &provisional || event_has(event, ARG_OPERATOR) || event_has(event, KEY_ID);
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
    if (!chrome_read_span(chrome, event, record))
        return false;
    int64_t id = 0;
    if (record->kind == KIND_OP && !record->correlation &&
        json_integer(event_value(event, ARG_EXTERNAL_ID), &id)) {
        record->kind = NUMBERED_OPERATOR;
        record->correlation = correlation_of(id);
    }
    return true;
}
