/* Tells which allocations grow with the batch, and finds the peak again at another size. */
#include "gpuscope/analysis/memory.h"

/* The caching allocator gives its reserve back when memory runs short, so more is not needed. */
#define MOST_RESERVE 1.25
/* The driver's context and the libraries' kernels. */
#define CONTEXT_BYTES (INT64_C(1) << 30)

typedef struct {
    const Catalog *catalog;
    const BatchShapes *shapes;
    const Roles *roles;
    Ancestry owners;
    NumberMap growths; /* by payload */
    NumberMap copies;  /* of parameters in the present pass, by size */
} GrowthFinder;

static Growth growth_of_owner(GrowthFinder *finder, const Allocation *block)
{
    const Trace *trace = finder->catalog->trace;
    EventId owner = allocation_owner(&finder->owners, block);
    if (owner == NO_EVENT)
        return GROWTH_UNKNOWN;
    int64_t growth = number_map_get(&finder->growths, trace->events.payload[owner], -1);
    if (growth < 0) {
        growth = batch_growth(finder->shapes, trace, owner).growth;
        number_map_set(&finder->growths, trace->events.payload[owner], growth);
    }
    return (Growth)growth;
}

/* A pass makes a 16-bit copy of each parameter, or of its gradient, at most once. */
static bool is_copy_of_parameter(GrowthFinder *finder, const PoolRoles *pool, int64_t bytes)
{
    int64_t made = number_map_get(&finder->copies, bytes, 0);
    if (made >= number_map_get(&pool->parameter_counts, saturating_multiply(bytes, 2), 0))
        return false;
    number_map_set(&finder->copies, bytes, made + 1);
    return true;
}

static bool block_grows(GrowthFinder *finder, uint32_t index)
{
    const Allocation *block = &finder->catalog->trace->allocations.items[index];
    Phase phase = finder->roles->phases[index];
    if (finder->roles->roles[index] < ROLE_INPUT || phase == PHASE_OPTIMIZER)
        return false;
    Growth growth = growth_of_owner(finder, block);
    /* The operator that makes a weight's gradient takes the batch too. */
    if (growth == GROWTH_NONE || (growth == GROWTH_WITH_BATCH && phase != PHASE_BACKWARD))
        return growth == GROWTH_WITH_BATCH;
    return !is_copy_of_parameter(finder, &finder->roles->pools.items[block->pool], block->bytes);
}

static void find_growing(BatchMemory *memory, GrowthFinder *finder, const IndexArray *members)
{
    const Trace *trace = memory->trace;
    bool was_backward = false;
    FOR_EACH (const uint32_t, at, *members) {
        const Allocation *block = &trace->allocations.items[*at];
        if (block->bytes <= 0)
            continue;
        bool is_backward = finder->roles->phases[*at] == PHASE_BACKWARD;
        if (is_backward != was_backward)
            number_map_free(&finder->copies);
        was_backward = is_backward;
        if (!block_grows(finder, *at))
            continue;
        memory->has_growth = true;
        bitset_add(memory->grows, *at);
        if (block->partner != NO_PARTNER)
            bitset_add(memory->grows, block->partner);
    }
    number_map_free(&finder->copies);
}

BatchMemory batch_memory_start(const Catalog *catalog, const BatchShapes *shapes)
{
    const Trace *trace = catalog->trace;
    BatchMemory memory = {trace, bitset_new(trace->allocations.count), .reserve = 1};
    GrowthFinder finder = {catalog, shapes, catalog_roles(catalog),
                           .owners = allocation_owners(catalog)};
    for (size_t i = 0; i < trace->pools.count; i++)
        find_growing(&memory, &finder, &finder.roles->pools.items[i].members);
    int64_t reserved = 0;
    FOR_EACH (const Allocation, own, trace->allocations)
        if (trace->pools.items[own->pool].gpu_number >= 0)
            reserved = MAX(reserved, own->reserved);
    memory.reserve = CLAMP(ratio(reserved, batch_memory_peak(&memory, 1)), 1, MOST_RESERVE);
    number_map_free(&finder.growths);
    ancestry_free(&finder.owners);
    return memory;
}

void batch_memory_free(BatchMemory *memory)
{
    memory_free(memory->grows);
}

/* `added` has what each pool holds more than it did. */
static Allocation scale_allocation(const BatchMemory *memory, size_t index, double factor,
                                   int64_t *added)
{
    Allocation own = memory->trace->allocations.items[index];
    if (bitset_has(memory->grows, index)) {
        int64_t size = amount_scaled(own.bytes < 0 ? -own.bytes : own.bytes, factor);
        int64_t bytes = own.bytes < 0 ? -MAX(size, 1) : MAX(size, 1);
        added[own.pool] = saturating_add(added[own.pool], bytes - own.bytes);
        own.bytes = bytes;
    }
    own.allocated = saturating_add(own.allocated, added[own.pool]);
    own.reserved = UNKNOWN_BYTES;
    return own;
}

int64_t batch_memory_peak(const BatchMemory *memory, double factor)
{
    const Trace *trace = memory->trace;
    AUTO_FREE int64_t *added = memory_zeroed(trace->pools.count, sizeof *added);
    int64_t peak = 0;
    for (size_t i = 0; i < trace->allocations.count; i++) {
        Allocation own = scale_allocation(memory, i, factor, added);
        if (trace->pools.items[own.pool].gpu_number >= 0)
            peak = MAX(peak, own.allocated);
    }
    return peak;
}

void batch_memory_apply(const BatchMemory *memory, double factor, Allocation *allocations)
{
    AUTO_FREE int64_t *added = memory_zeroed(memory->trace->pools.count, sizeof *added);
    for (size_t i = 0; i < memory->trace->allocations.count; i++) {
        int64_t time = allocations[i].time;
        allocations[i] = scale_allocation(memory, i, factor, added);
        allocations[i].time = time;
    }
}

int64_t batch_memory_need(const BatchMemory *memory, int64_t peak)
{
    return saturating_add(amount_scaled(peak, memory->reserve), CONTEXT_BYTES);
}

int64_t memory_capacity(const Trace *trace)
{
    int64_t least = 0;
    FOR_EACH (const Gpu, gpu, trace->gpus) {
        const GpuPeaks *peaks = peaks_of(trace, gpu);
        int64_t bytes = gpu->limits.memory ? gpu->limits.memory : peaks ? peaks_memory(peaks) : 0;
        least = bytes && (!least || bytes < least) ? bytes : least;
    }
    return least;
}
