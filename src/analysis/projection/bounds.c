/* Tells what bounds each piece of work: its operator's formula, or without shapes its family. */
#include "projection.h"

#include "gpuscope/meaning/families.h"

/* All that a bound depends on. It is compared as bytes. */
typedef struct {
    uint32_t gpu, name, payload;
    uint32_t costed_name, costed_payload, shaped_name, shaped_payload;
    uint32_t decoded_tokens, is_in_optimizer;
} BoundKey;

typedef struct {
    const Catalog *catalog;
    const BatchShapes *shapes;
    FieldReader reader;
} BoundFinder;

static const char *dtype_in_name(const char *kernel, TensorCoreUse use)
{
    Text name = text_of(kernel);
    if (text_holds_any(name, "dgemm f64 _DB_ d884 double"))
        return "float64";
    if (text_holds_any(name, "e2m1 fp4 Fp4 FP4"))
        return "float4_e2m1fn_x2";
    if (text_holds_any(name, "e4m3 e5m2 E4m3 fp8 Fp8 FP8 _F8"))
        return "float8_e4m3fn";
    return use == TENSOR_CORE_NO || text_holds_any(name, "tf32 sgemm _SB_ _S_B_") ? "float32"
                                                                                  : "bfloat16";
}

static void bound_by_family(WorkBound *bound, const char *kernel, KernelSort sort, int64_t tokens)
{
    bool reads_weights = sort.id == FAMILY_GEMM && (tokens || strstr(kernel, "gemv"));
    bound->dtype = dtype_in_name(kernel, sort.tensor_core);
    if (reads_weights) {
        /* Each weight is read once, and multiplied and added for each token. */
        bound->bytes = bound->fixed_bytes = dtype_of_operator(text_of(bound->dtype))->bytes;
        bound->flops = 2 * (double)MAX(tokens, 1);
    } else if (family_multiplies(sort.id) && !tokens) {
        bound->flops = 1;
    } else {
        bound->bytes = 1;
    }
}

static bool bound_by_cost(WorkBound *bound, BoundFinder *finder, EventId costed, Family family)
{
    const Cost *cost = costed == NO_EVENT ? NULL : field_reader_cost(&finder->reader, costed);
    if (!cost || !cost->dtype || !cost->bytes)
        return false;
    /* Beside its product, an operator may fill, convert or sum, which only moves data. */
    if (cost->flops && !family_multiplies(family) && family != FAMILY_OTHER)
        return false;
    OperatorGrowth growth = batch_growth(finder->shapes, finder->catalog->trace, costed);
    bound->has_shapes = true;
    bound->dtype = cost->dtype->name;
    bound->flops = (double)cost->flops;
    bound->bytes = (double)cost->bytes;
    bound->fixed_bytes = (double)MIN(growth.fixed_bytes, cost->bytes);
    return true;
}

/* A library chooses its products' grids for the GPU. Other kernels keep theirs. */
static bool is_too_narrow(const Payload *kernel, const Gpu *gpu, Family family)
{
    int64_t blocks =
        saturating_multiply(saturating_multiply(kernel->grid[0], kernel->grid[1]), kernel->grid[2]);
    return blocks && 2 * blocks < gpu->limits.sm_count && !family_multiplies(family);
}

static WorkBound find_bound(BoundFinder *finder, const BoundKey *key, EventId work)
{
    const Trace *trace = finder->catalog->trace;
    const Gpu *gpu = &trace->gpus.items[key->gpu];
    const Payload *payload = event_payload(trace, work);
    const char *name = event_name(trace, work);
    KernelSort sort = event_kind(trace, work) == KIND_KERNEL
                          ? catalog_kernel_sort(finder->catalog, key->name)
                          : (KernelSort){NULL, TENSOR_CORE_UNKNOWN, FAMILY_COPY};
    WorkBound bound = {.gpu = peaks_of(trace, gpu),
                       .uses_tensor_cores = sort.tensor_core == TENSOR_CORE_YES,
                       .takes_doubles = sort.id == FAMILY_OTHER && strstr(name, "double")};
    bool leaves_gpu = sort.id == FAMILY_COMMUNICATION || (event_kind(trace, work) == KIND_MEMCPY &&
                                                          payload->direction != COPY_ON_DEVICE);
    bound.keeps_speed = leaves_gpu || is_too_narrow(payload, gpu, sort.id);
    if (leaves_gpu ||
        !bound_by_cost(&bound, finder, field_reader_costed(&finder->reader, work), sort.id))
        bound_by_family(&bound, name, sort, key->decoded_tokens);
    Growth growth =
        batch_growth(finder->shapes, trace, field_reader_shaped(&finder->reader, work)).growth;
    bool is_of_weights = key->is_in_optimizer || sort.id == FAMILY_OPTIMIZER;
    /* Without shapes, a collective is taken to sum gradients, unless a server runs it. */
    bool is_of_gradients =
        sort.id == FAMILY_COMMUNICATION && !catalog_steps(finder->catalog)->stages;
    bound.grows = !is_of_weights &&
                  (growth == GROWTH_UNKNOWN ? !is_of_gradients : growth == GROWTH_WITH_BATCH);
    return bound;
}

static BoundKey key_of(BoundFinder *finder, const Walk *walk)
{
    const Trace *trace = finder->catalog->trace;
    const Events *events = &trace->events;
    const Steps *steps = catalog_steps(finder->catalog);
    EventId work = walk->event;
    EventId costed = field_reader_costed(&finder->reader, work);
    EventId shaped = field_reader_shaped(&finder->reader, work);
    uint32_t step = steps->stages ? steps_of_event(steps, trace, walk->track, work) : NO_STEP;
    Serving serving = step == NO_STEP ? (Serving){0} : steps->list.items[step].serving;
    return (BoundKey){
        walk->track->gpu,
        events->name[work],
        events->payload[work],
        costed == NO_EVENT ? 0 : events->name[costed],
        costed == NO_EVENT ? 0 : events->payload[costed],
        shaped == NO_EVENT ? 0 : events->name[shaped],
        shaped == NO_EVENT ? 0 : events->payload[shaped],
        serving.stage == STAGE_DECODE ? (uint32_t)MAX(serving.tokens, serving.batch) : 0,
        ancestry_phase(&finder->reader.phases, &finder->reader.autograd, work) == PHASE_OPTIMIZER};
}

WorkScaler work_scaler_start(const Catalog *catalog, const BatchShapes *shapes, GivenPeaks given,
                             Progress *progress)
{
    const Trace *trace = catalog->trace;
    WorkScaler scaler = {trace, given, memory_zeroed(trace->events.count, sizeof(uint32_t)),
                         .spread = 1};
    BoundFinder finder = {catalog, shapes, field_reader_start(catalog)};
    AUTO(interner_free) Interner keys = {0};
    Subset everything = subset_of_everything(catalog);
    Selection whole = selection_of(&everything, ALL_TIME, progress);
    for (Walk walk = walk_start(&whole, WORK_KINDS); walk_next(&walk);) {
        BoundKey key = key_of(&finder, &walk);
        uint32_t number = scaler.numbers[walk.event] = interner_add(&keys, &key, sizeof key);
        if (number == scaler.bounds.count)
            ARRAY_PUSH(scaler.bounds, find_bound(&finder, &key, walk.event));
        WorkBound *bound = &scaler.bounds.items[number];
        bound->time = saturating_add(bound->time, trace->events.duration[walk.event]);
    }
    ARRAY_EXTEND(scaler.factors, scaler.bounds.count);
    ARRAY_EXTEND(scaler.least_times, scaler.bounds.count);
    field_reader_free(&finder.reader);
    return scaler;
}

void work_scaler_free(WorkScaler *scaler)
{
    memory_free(scaler->numbers);
    ARRAY_FREE(scaler->bounds);
    ARRAY_FREE(scaler->factors);
    ARRAY_FREE(scaler->least_times);
}
