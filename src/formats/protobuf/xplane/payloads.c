/* Reads the "key:value" words of details, and the names of operators. */
#include "../../transfer.h"
#include "plane.h"

/* Old versions of ROCm leave garbage there. */
enum { MOST_REGISTERS = 512 };

Kind xplane_work_kind(Text name, const Stats *stats)
{
    if (stats_have(stats, SAYS_COPY))
        return KIND_MEMCPY;
    return stats_have(stats, SAYS_FILL) || text_starts(name, "Memset") ? KIND_MEMSET : KIND_KERNEL;
}

static void read_sizes(Text text, uint32_t *sizes)
{
    Text part;
    int64_t size = 0;
    for (size_t axis = 0; axis < 3 && text_split(&text, ",", &part) && text_integer(part, &size);
         axis++)
        sizes[axis] = (uint32_t)size;
}

static void read_kernel(Text details, Payload *payload)
{
    int64_t registers = -1;
    int64_t shared = -1;
    for (Text word; text_split(&details, " ", &word);) {
        Text value = text_after(word, ":");
        Text key = text_before(word, ":");
        int64_t bytes = 0;
        if (text_is(key, "grid"))
            read_sizes(value, payload->grid);
        else if (text_is(key, "block"))
            read_sizes(value, payload->block);
        else if (text_is(key, "regs"))
            text_integer(value, &registers);
        else if ((text_is(key, "shm") || text_ends(key, "_shared") || text_is(key, "group_mem")) &&
                 text_integer(value, &bytes))
            shared = saturating_add(MAX(shared, 0), bytes);
    }
    if (registers > MOST_REGISTERS)
        return;
    payload_set_registers(payload, registers);
    payload_set_shared_bytes(payload, shared);
}

static uint8_t memory_after(Text details, const char *key)
{
    Text word = text_before(text_after(details, key), " ");
    for (uint8_t kind = MEMORY_UNKNOWN + 1; kind < (uint8_t)MEMORY_COUNT; kind++)
        if (text_is_in_any_case(word, memory_kind_name(kind)))
            return kind;
    return MEMORY_UNKNOWN;
}

static void read_transfer(Text name, Text details, Payload *payload)
{
    payload_read_transfer(payload, name);
    payload->has_bytes = text_integer_after(details, "size:", &payload->bytes) ||
                         text_integer_after(details, "num_bytes:", &payload->bytes);
    payload->from_memory = memory_after(details, "kind_src:");
    payload->to_memory = memory_after(details, "kind_dst:");
}

/* TensorFlow writes "scope/node:Type", and XLA its instruction and the scope apart. */
static void read_operator(Builder *builder, const Stats *stats, Payload *payload)
{
    Text framework_op = stat_of(stats, SAYS_FRAMEWORK_OP).text;
    Text scope = stat_of(stats, SAYS_SCOPE).text;
    Text operation = stat_of(stats, SAYS_HLO_OP).text;
    if (!scope.length && !text_starts(framework_op, "XlaModule:"))
        scope = text_before(framework_op, ":");
    if (!operation.length)
        operation = text_before(text_after(framework_op, ":"), "#");
    if (!operation.length)
        operation = stat_of(stats, SAYS_HLO_CATEGORY).text;
    payload->operation = builder_name(builder, operation);
    payload->scope = text_is(scope, "kernel") ? 0 : builder_name(builder, scope);
}

Payload xplane_work_payload(Builder *builder, Kind kind, Text name, const Stats *stats)
{
    Payload payload = {0};
    if (kind == KIND_KERNEL)
        read_kernel(stat_of(stats, SAYS_KERNEL).text, &payload);
    else
        read_transfer(name, stat_of(stats, kind == KIND_MEMCPY ? SAYS_COPY : SAYS_FILL).text,
                      &payload);
    read_operator(builder, stats, &payload);
    return payload;
}

AllocationRecord xplane_allocation(Builder *builder, int sign, const Stats *stats)
{
    Text allocator = stat_of(stats, SAYS_ALLOCATOR).text;
    AllocationRecord allocation = {
        .bytes = sign * CLAMP(stat_of(stats, SAYS_ALLOCATED).integer, 0, TIME_LIMIT),
        .address = stat_of(stats, SAYS_ADDRESS).integer,
        .allocated = stats_have(stats, SAYS_IN_USE)
                         ? CLAMP(stats->values[SAYS_IN_USE].integer, 0, TIME_LIMIT)
                         : UNKNOWN_BYTES,
        .reserved = UNKNOWN_BYTES,
        .gpu = stats_have(stats, SAYS_DEVICE_INDEX) ? stats->values[SAYS_DEVICE_INDEX].integer : -1,
        .pool = builder_name(builder, allocator.length ? allocator : TEXT("memory"))};
    if (sign > 0)
        allocation.origin = builder_name(builder, stat_of(stats, SAYS_FRAMEWORK_OP).text);
    text_integer_after(allocator, "GPU_", &allocation.gpu);
    return allocation;
}
