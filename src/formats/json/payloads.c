/* Reads a span's arguments into its payload: sizes, shapes, collectives and streams. */
#include "loader.h"

#include "../transfer.h"
#include "gpuscope/meaning/ancestry.h"
#include "gpuscope/meaning/costs.h"
#include "gpuscope/meaning/frameworks.h"

#define GIGABYTE 1e9
#define MOST_GIGABYTES 1e6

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
    /* These count the root's whole buffer, of which the other ranks state only their part. */
    if (kind && strcmp(kind, "gather") == 0)
        elements = MAX(received, saturating_multiply(MAX(elements, 0), payload->group_size));
    if (kind && strcmp(kind, "scatter") == 0)
        elements = MAX(elements, saturating_multiply(MAX(received, 0), payload->group_size));
    if (size && elements >= 0 && elements < TIME_LIMIT / size) {
        payload->bytes = elements * size;
        payload->has_bytes = true;
    }
}

void chrome_read_work(Chrome *chrome, const JsonEvent *event, Kind kind, Payload *payload)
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

void chrome_read_launch(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    payload->kernel = builder_name(chrome->builder,
                                   json_string(event_value(event, ARG_KERNEL), &chrome->scratch));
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
    double gigabytes = 0;
    if (text_starts(event_value(event, KEY_NAME), "\"triton_") &&
        json_real(json_member(event_value(event, KEY_ARGS), "kernel_num_gb"), &gigabytes) &&
        gigabytes > 0 && gigabytes < MOST_GIGABYTES) {
        payload->bytes = (int64_t)(gigabytes * GIGABYTE);
        payload->has_bytes = true;
    }
    if (has_zero(event_value(event, ARG_STRIDES)))
        payload->strides = compact_name(chrome, event_value(event, ARG_STRIDES));
}

void chrome_read_operator(Chrome *chrome, const JsonEvent *event, Payload *payload)
{
    payload->is_step =
        json_integer(event_value(event, ARG_STEP), &payload->step) && payload->step >= 0;
    int64_t phase = PHASE_NONE;
    if (json_integer(event_value(event, ARG_MODEL_PHASE), &phase) && phase > 0 &&
        phase < PHASE_COUNT)
        payload->phase = (uint8_t)phase;
    /* Only an export has this category, for the calls of MPI among others. */
    if (text_is(event_value(event, KEY_CATEGORY), "\"host_other\""))
        read_collective(chrome, event, payload);
    payload->has_bytes = json_integer(event_value(event, ARG_BYTES), &payload->bytes);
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

void chrome_read_wait(const JsonEvent *event, Record *record, Payload *payload)
{
    Text name = json_bare(event_value(event, KEY_NAME));
    int64_t number = 0;
    if (text_is(name, DEVICE_WAIT_NAME) && json_integer(event_value(event, ARG_DEVICE), &number))
        payload->awaited_gpu = (uint16_t)(number + 1);
    if (text_is(name, STREAM_WAIT_NAME) && json_integer(event_value(event, ARG_STREAM), &number))
        payload->waiting_stream = (uint32_t)number + 1;
    if (json_integer(event_value(event, ARG_AWAITED_STREAM), &number))
        payload->awaited_stream = (uint32_t)number + 1;
    if (payload->awaited_stream &&
        json_integer(json_member(event_value(event, KEY_ARGS), EVENT_RECORD_KEY), &number) &&
        number >= 0)
        record->correlation = correlation_of(number);
}
