/* The fields that say what sort a kernel is, and how it was launched. */
#include "getters.h"
#include "gpuscope/meaning/families.h"

static KernelSort sort_of(FieldReader *reader, EventId event)
{
    if (event_kind(reader->trace, event) != KIND_KERNEL)
        return (KernelSort){NULL, TENSOR_CORE_UNKNOWN, FAMILY_OTHER};
    return catalog_kernel_sort(reader->catalog, reader->trace->events.name[event]);
}

Value get_family(FieldReader *reader, EventId event)
{
    const char *family = sort_of(reader, event).family;
    return value_if(family, value_text(family));
}

const char *yes_no_choice(unsigned index)
{
    static const char *const answers[] = {"no", "yes"};
    return index < COUNT_OF(answers) ? answers[index] : NULL;
}

Value get_tensor_core(FieldReader *reader, EventId event)
{
    TensorCoreUse use = sort_of(reader, event).tensor_core;
    return value_if(use != TENSOR_CORE_UNKNOWN, value_text(yes_no_choice(use == TENSOR_CORE_YES)));
}

Value get_fusable(FieldReader *reader, EventId event)
{
    KernelSort sort = sort_of(reader, event);
    return value_if(sort.family, value_text(yes_no_choice(family_is_fusable(sort.id))));
}

static void make_dimensions(Buffer *out, const Trace *trace, const uint32_t *sizes)
{
    (void)trace;
    if (sizes[0])
        buffer_printf(out, "%u,%u,%u", sizes[0], sizes[1], sizes[2]);
}

Value get_grid(FieldReader *reader, EventId event)
{
    return made_text_of(reader, make_dimensions, event_payload(reader->trace, event)->grid);
}

Value get_block(FieldReader *reader, EventId event)
{
    return made_text_of(reader, make_dimensions, event_payload(reader->trace, event)->block);
}

static void make_grid_and_block(Buffer *out, const Trace *trace, const uint32_t *payload_number)
{
    const Payload *payload = interner_get(&trace->payloads, *payload_number);
    make_dimensions(out, trace, payload->grid);
    buffer_printf(out, " x %u,%u,%u", payload->block[0], payload->block[1], payload->block[2]);
}

Value get_grid_and_block(FieldReader *reader, EventId event)
{
    if (!event_payload(reader->trace, event)->grid[0])
        return NO_VALUE;
    return made_text(reader, make_grid_and_block, reader->trace->events.payload[event]);
}

static const Payload *resources_of(const FieldReader *reader, EventId event)
{
    trace_require_needs(reader->trace, NEED_RESOURCES);
    return event_payload(reader->trace, event);
}

Value get_registers(FieldReader *reader, EventId event)
{
    const Payload *payload = resources_of(reader, event);
    return value_if(payload->has_registers, value_integer(payload->registers));
}

Value get_shared_bytes(FieldReader *reader, EventId event)
{
    const Payload *payload = resources_of(reader, event);
    return value_if(payload->has_shared_bytes, value_integer(payload->shared_bytes));
}

/* Without a `limit` if it is not known. */
static SmOccupancy occupancy_of(FieldReader *reader, EventId event)
{
    SmOccupancy occupancy = {0};
    if (event_kind(reader->trace, event) == KIND_KERNEL)
        occupancy_compute(&reader->trace->gpus.items[track_of(reader, event)->gpu].limits,
                          resources_of(reader, event), &occupancy);
    return occupancy;
}

Value get_occupancy(FieldReader *reader, EventId event)
{
    SmOccupancy occupancy = occupancy_of(reader, event);
    return value_if(occupancy.limit, value_real(occupancy.percent));
}

Value get_occupancy_limit(FieldReader *reader, EventId event)
{
    const char *limit = occupancy_of(reader, event).limit;
    return value_if(limit, value_text(limit));
}

Value get_waves(FieldReader *reader, EventId event)
{
    SmOccupancy occupancy = occupancy_of(reader, event);
    return value_if(occupancy.waves > 0, value_real(occupancy.waves));
}
