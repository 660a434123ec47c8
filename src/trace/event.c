/* The names of kinds and of other properties of an event. */
#include "gpuscope/trace/event.h"

const char *const kind_names[KIND_COUNT] = {"kernel", "memcpy", "memset", "graph",    "api",  "op",
                                            "range",  "python", "sync",   "overhead", "other"};

const char *copy_direction_name(CopyDirection direction)
{
    static const char *const names[COPY_COUNT] = {"", "HtoD", "DtoH", "DtoD", "HtoH", "PtoP"};
    return names[direction];
}

const char *memory_kind_name(MemoryKind kind)
{
    static const char *const names[MEMORY_COUNT] = {"",       "Pageable", "Pinned",
                                                    "Device", "Array",    "Managed"};
    return names[kind];
}

void payload_set_registers(Payload *payload, int64_t registers)
{
    payload->has_registers = registers >= 0 && registers <= UINT16_MAX;
    payload->registers = payload->has_registers ? (uint16_t)registers : 0;
}

void payload_set_shared_bytes(Payload *payload, int64_t bytes)
{
    payload->has_shared_bytes = bytes >= 0 && bytes <= UINT32_MAX;
    payload->shared_bytes = payload->has_shared_bytes ? (uint32_t)bytes : 0;
}

void payload_count_grid_in_blocks(Payload *payload)
{
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t block = payload->block[axis];
        payload->grid[axis] = block ? (uint32_t)((payload->grid[axis] + block - 1) / block) : 0;
    }
}
