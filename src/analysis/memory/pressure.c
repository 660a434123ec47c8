/* Says what to shrink in a run that is near the limit of its GPU's memory. */
#include "gpuscope/analysis/memory.h"

/* From here on a longer sequence or a fragmented reserve ends the run. */
#define NEAR_LIMIT 0.9
/* A role with less of the peak is not worth the trouble. */
#define LEAST_ROLE_SHARE 0.1

/* With a `freed` of 0 it is the batch's to shrink, and the peak is found again. */
static const struct {
    Role role;
    double freed;
    const char *change;
} remedies[] = {
    {ROLE_ACTIVATIONS, 0, "half the batch, with gradients summed over two,"},
    {ROLE_ACTIVATIONS, 1, "checkpointing"},
    {ROLE_TEMPORARY, 0.75, "running their operators in four chunks"},
    {ROLE_OPTIMIZER, 0.75, "8-bit state, or sharding it over four GPUs,"},
    {ROLE_WEIGHTS, 0.5, "half the bits, or sharding them over two GPUs,"},
    {ROLE_GRADIENTS, 0.5, "sharding them over two GPUs"},
    {ROLE_INPUT, 0.5, "holding half as many batches on the GPU"},
};

static void add_remedies(Messages *out, const BatchMemory *memory, Role role, int64_t bytes)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (remedies[i].role != role)
            continue;
        bool is_exact = remedies[i].freed <= 0;
        int64_t freed = is_exact ? batch_memory_peak(memory, 1) - batch_memory_peak(memory, 0.5)
                                 : amount_scaled(bytes, remedies[i].freed);
        messages_add(out, "Of %s: %s frees %s %s.", role_name(role), remedies[i].change,
                     is_exact ? "about" : "up to", format_bytes(freed).text);
    }
}

void pressure_describe(Messages *out, const Catalog *catalog, const Allocation *peak)
{
    const Trace *trace = catalog->trace;
    int64_t capacity = memory_capacity(trace);
    AUTO(batch_shapes_free) BatchShapes shapes = batch_shapes_find(catalog, batch_infer(catalog));
    AUTO(batch_memory_free) BatchMemory memory = batch_memory_start(catalog, &shapes);
    double share = ratio(batch_memory_need(&memory, peak->allocated), capacity);
    bool is_near = share >= NEAR_LIMIT || trace->shortages.count;
    if (share >= NEAR_LIMIT)
        messages_add(out, "With its reserve, the peak needs %.0f%% of the GPU's %s.", 100 * share,
                     format_bytes(capacity).text);
    RoleBytes sums = roles_after(catalog_roles(catalog), trace, peak);
    while (is_near) {
        Role largest = 0;
        for (Role role = 0; role < ROLE_COUNT; role++)
            largest = sums.bytes[role] > sums.bytes[largest] ? role : largest;
        if (ratio(sums.bytes[largest], peak->allocated) < LEAST_ROLE_SHARE)
            break;
        add_remedies(out, &memory, largest, sums.bytes[largest]);
        sums.bytes[largest] = 0;
    }
}
