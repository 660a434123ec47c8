/* What holds a kernel back, and how much of its time a fix would save. */
#include "accountant.h"

/* A shorter kernel spends much of its time starting and ending, on any units. */
#define SHORTEST_PRODUCT (30 * MICROSECOND)
/* A thinner product fills no tile of a tensor core. */
enum { THINNEST_PRODUCT = 16 };
enum { ALIGNMENT = 16 };
/* A small size, such as an image's three channels, cannot be helped by a little padding. */
enum { LEAST_PADDED_SIZE = 64 };
/* An odd size along the rows costs nothing, so the rate must show it: aligned products of any shape
 * come within this factor of the usual rate once they take this long. */
#define LEAST_SLOWDOWN 2.0
#define SHORTEST_MISALIGNED (100 * MICROSECOND)
/* Without shapes to go by. Recorded ones were 3 to 5 times slower than their aligned forms. */
#define UNALIGNED_SLOWDOWN 3.0

/* A shorter kernel may simply have little to do. */
#define SHORTEST_UNDERFILLED (30 * MICROSECOND)
#define MOST_UNDERFILLED_SHARE 0.5
/* CUTLASS keeps the precision of float32 by three products in TF32. */
#define PRODUCTS_OF_EXACT_ATTENTION 3.0

static bool is_of(KernelSort sort, const char *families)
{
    return strstr(families, sort.family);
}

static KernelTraits read_name(Accountant *accountant, NameId id)
{
    const char *name = trace_text(accountant->trace, id);
    KernelSort sort = catalog_kernel_sort(accountant->selection->catalog, id);
    bool is_double = text_holds_any(text_of(name), "dgemm f64 double d884 z884");
    bool is_narrow = text_holds_any(
        text_of(name), "bf16 f16 fp16 half Half BFloat16 e4m3 fp8 int8 h884 h1688 h16816");
    bool is_loss = text_holds_any(text_of(name), "LogSoftMax log_softmax nll NLL ntropy");
    Text alignment = text_after(text_of(name), "_align");
    int64_t elements = 0;
    return (KernelTraits){
        .sort = sort,
        .is_fusable = family_is_fusable(sort.id),
        .converts_layout = is_of(sort, "layout") && strcasestr(name, "nchw"),
        /* Double precision has no other kernels. */
        .is_unaligned = strstr(name, "tensorop") && !is_double &&
                        text_integer(alignment, &elements) && elements <= 2,
        /* Products with a vector are bound by memory, and double precision is the user's choice. */
        .could_use_tensor_cores =
            sort.tensor_core == TENSOR_CORE_NO && !is_double && !strstr(name, "gemv"),
        .is_full_precision =
            sort.tensor_core == TENSOR_CORE_YES && !is_double && !is_narrow &&
            text_holds_any(text_of(name), "tf32 _f32_ s1688gemm s1688fprop s1688dgrad s1688wgrad"),
        .is_library = framework_is_library_kernel(name),
        .is_product = is_of(sort, "gemm"),
        .normalizes_scores = is_of(sort, "softmax") && !is_loss,
        .may_shape_scores = is_of(sort, "softmax,elementwise,copy") && !is_loss};
}

const KernelTraits *kernel_traits(Accountant *accountant, EventId kernel)
{
    static const KernelTraits graph = {.sort.family = "graphs"};
    NameId name = accountant->trace->events.name[kernel];
    /* A library may clear a workspace before a product. */
    static const KernelTraits fill = {.sort.family = "graphs", .may_shape_scores = true};
    if (event_kind(accountant->trace, kernel) != KIND_KERNEL)
        return event_kind(accountant->trace, kernel) == KIND_MEMSET ? &fill : &graph;
    if (!accountant->traits[name].sort.family)
        accountant->traits[name] = read_name(accountant, name);
    return &accountant->traits[name];
}

/* Of the operator that launched it; NULL if that has no formula. */
static const Cost *cost_of_kernel(Accountant *accountant, EventId kernel)
{
    EventId call = accountant->trace->kind_counts[KIND_OP]
                       ? field_reader_costed(&accountant->reader, kernel)
                       : NO_EVENT;
    return call == NO_EVENT ? NULL : field_reader_cost(&accountant->reader, call);
}

/* What is left of the kernel's time at the rates that its GPU reaches on tensor cores with this
 * type; 1 or more if it is as fast already, or if they are unknown. */
static double share_at_usual_rates(const Accountant *accountant, const AccountEntry *entry,
                                   const Cost *cost, const Dtype *dtype)
{
    Rates rates = peaks_reached(accountant->peaks[entry->gpu], accountant->given, dtype, true);
    if (rates.flops <= 0 || !cost->flops)
        return 1;
    double seconds = (double)cost->flops / rates.flops;
    if (rates.bandwidth > 0)
        seconds = MAX(seconds, (double)cost->bytes / rates.bandwidth);
    return seconds * ratio(SECOND, accountant->trace->events.duration[entry->work]);
}

static bool is_thin(const Cost *cost)
{
    for (size_t i = 0; i < COUNT_OF(cost->sizes); i++)
        if (cost->sizes[i] && cost->sizes[i] < THINNEST_PRODUCT)
            return true;
    return false;
}

/* The type that would put float32 on this GPU's tensor cores, or NULL. */
static const Dtype *faster_type(const GpuPeaks *peaks)
{
    const Dtype *types[] = {dtype_of_collective(TEXT("Float")), dtype_of_collective(TEXT("Half"))};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (peaks_flops(peaks, types[i], true) > 2 * peaks_flops(peaks, types[0], false))
            return types[i];
    return NULL;
}

/* Without shapes, the kernel is taken to run at the usual rate of the plain units. */
bool kernel_avoids_tensor_cores(Accountant *accountant, AccountEntry *entry)
{
    if (!accountant->is_network ||
        !kernel_traits(accountant, entry->work)->could_use_tensor_cores ||
        accountant->trace->events.duration[entry->work] < SHORTEST_PRODUCT)
        return false;
    const GpuPeaks *peaks = accountant->peaks[entry->gpu];
    const Dtype *type = faster_type(peaks);
    const Cost *cost = type ? cost_of_kernel(accountant, entry->work) : NULL;
    if (!type || (cost && is_thin(cost)))
        return false;
    double left = cost && cost->flops ? share_at_usual_rates(accountant, entry, cost, type)
                                      : peaks_reached(peaks, (GivenPeaks){0},
                                                      dtype_of_collective(TEXT("Float")), false)
                                                .flops /
                                            peaks_reached(peaks, (GivenPeaks){0}, type, true).flops;
    entry->saved_share = MAX(1 - left, 0);
    return left < 1;
}

/* Without shapes, a product is taken to gain what the GPU's usual rates for the two types say. */
bool kernel_has_full_precision(Accountant *accountant, AccountEntry *entry)
{
    if (!accountant->is_network || !kernel_traits(accountant, entry->work)->is_full_precision ||
        accountant->trace->events.duration[entry->work] < SHORTEST_PRODUCT)
        return false;
    const GpuPeaks *peaks = accountant->peaks[entry->gpu];
    const Dtype *half = dtype_of_collective(TEXT("Half"));
    double narrow = peaks_flops(peaks, half, true);
    double wide = peaks_flops(peaks, dtype_of_collective(TEXT("Float")), true);
    if (wide <= 0 || narrow <= wide)
        return false;
    const Cost *cost = cost_of_kernel(accountant, entry->work);
    double left = wide / narrow;
    if (cost && cost->flops)
        left = MIN(left, share_at_usual_rates(accountant, entry, cost, half));
    /* Attention has other kernels for 16 bits, where these take three products for each. */
    else if (is_of(kernel_traits(accountant, entry->work)->sort, "attention"))
        left /= PRODUCTS_OF_EXACT_ATTENTION;
    entry->saved_share = 1 - left;
    return true;
}

/* Whether another kernel has the rest of the GPU meanwhile. */
static bool runs_beside_another(const Accountant *accountant, const AccountEntry *entry)
{
    enum { MOST_NEIGHBOURS = 16 };
    const Trace *trace = accountant->trace;
    const Gpu *gpu = &trace->gpus.items[entry->gpu];
    Range time = event_range(trace, entry->work);
    size_t place = trace_count_starting_before(trace, gpu->work, gpu->work_count, time.start);
    int64_t shared = 0;
    for (size_t i = place - MIN(place, (size_t)MOST_NEIGHBOURS);
         i < MIN(place + MOST_NEIGHBOURS, gpu->work_count); i++)
        if (gpu->work[i] != entry->work && event_kind(trace, gpu->work[i]) == KIND_KERNEL)
            shared = saturating_add(
                shared, range_length(range_intersection(event_range(trace, gpu->work[i]), time)));
    return shared > range_length(time) / 2;
}

/* A block runs on one SM, and in whole warps. A library has chosen its own kernels' sizes. */
bool kernel_underfills(Accountant *accountant, AccountEntry *entry)
{
    const Trace *trace = accountant->trace;
    if (trace->events.duration[entry->work] < SHORTEST_UNDERFILLED ||
        kernel_traits(accountant, entry->work)->is_library)
        return false;
    const Payload *payload = event_payload(trace, entry->work);
    double sms = (double)trace->gpus.items[entry->gpu].limits.sm_count;
    double blocks = (double)payload->grid[0] * MAX(payload->grid[1], 1) * MAX(payload->grid[2], 1);
    double threads =
        (double)payload->block[0] * MAX(payload->block[1], 1) * MAX(payload->block[2], 1);
    double fill = (sms > 0 ? MIN(blocks / sms, 1) : 1) * MIN(threads / WARP_SIZE, 1);
    entry->saved_share = 1 - fill;
    return fill > 0 && fill <= MOST_UNDERFILLED_SHARE && !runs_beside_another(accountant, entry);
}

/* Finds the kernels around this one that may scale, mask or normalize scores. */
static void find_chain(Accountant *accountant, EventId kernel)
{
    enum { LONGEST_CHAIN = 10 };
    EventId first = kernel;
    EventId end = kernel + 1;
    while (first > 0 && end - first <= LONGEST_CHAIN &&
           kernel_traits(accountant, first - 1)->may_shape_scores)
        first--;
    while (end < accountant->trace->events.count && end - kernel <= LONGEST_CHAIN &&
           kernel_traits(accountant, end)->may_shape_scores)
        end++;
    bool has_softmax = false;
    for (EventId member = first; member < end; member++)
        has_softmax |= kernel_traits(accountant, member)->normalizes_scores;
    accountant->chain.first = first;
    accountant->chain.end = end;
    accountant->chain.is_attention = has_softmax && end - first <= LONGEST_CHAIN && first > 0 &&
                                     end < accountant->trace->events.count &&
                                     kernel_traits(accountant, first - 1)->is_product &&
                                     kernel_traits(accountant, end)->is_product;
}

/* Fused attention never writes the scores, so all that passes over them between its products goes.
 */
bool kernel_is_in_attention(Accountant *accountant, AccountEntry *entry)
{
    if (!kernel_traits(accountant, entry->work)->may_shape_scores)
        return false;
    if (entry->work < accountant->chain.first || entry->work >= accountant->chain.end)
        find_chain(accountant, entry->work);
    entry->saved_share = accountant->chain.is_attention;
    return accountant->chain.is_attention;
}

Padding cost_padding(const Cost *cost)
{
    for (size_t i = 0; i < COUNT_OF(cost->sizes) && cost->dtype; i++)
        if (cost->sizes[i] >= LEAST_PADDED_SIZE &&
            cost->sizes[i] % ALIGNMENT * cost->dtype->bytes % ALIGNMENT)
            return (Padding){cost->sizes[i], ALIGNMENT / cost->dtype->bytes};
    return (Padding){0};
}

bool kernel_is_misaligned(Accountant *accountant, AccountEntry *entry)
{
    const KernelTraits *traits = kernel_traits(accountant, entry->work);
    if (traits->sort.tensor_core != TENSOR_CORE_YES)
        return false;
    bool is_long = accountant->trace->events.duration[entry->work] >= SHORTEST_MISALIGNED;
    const Cost *cost = is_long ? cost_of_kernel(accountant, entry->work) : NULL;
    double left = traits->is_unaligned ? 1 / UNALIGNED_SLOWDOWN : 1;
    if (cost && cost->kind != COST_ATTENTION && cost_padding(cost).size &&
        accountant->peaks[entry->gpu])
        left = share_at_usual_rates(accountant, entry, cost, cost->dtype);
    entry->saved_share = left <= 1 / LEAST_SLOWDOWN ? 1 - left : 0;
    return entry->saved_share > 0;
}

bool kernel_converts_layout(Accountant *accountant, AccountEntry *entry)
{
    entry->saved_share = kernel_traits(accountant, entry->work)->converts_layout;
    return entry->saved_share > 0;
}

/* Whether the event beside a kernel in its row is fusable work. Rows of work lie side by side. */
static bool is_fusable_before(Accountant *accountant, EventId first, EventId second)
{
    const Trace *trace = accountant->trace;
    return second < trace->events.count && first < second &&
           event_end(trace, first) <= trace->events.start[second] &&
           kernel_traits(accountant, first)->is_fusable &&
           kernel_traits(accountant, second)->is_fusable;
}

/* Such a kernel is bound by memory, and reads at least one tensor and writes one. Fused with the
 * one before, it need not read what that wrote, which is at most half of either's bytes. */
bool kernel_is_unfused(Accountant *accountant, AccountEntry *entry)
{
    EventId work = entry->work;
    if (!kernel_traits(accountant, work)->is_fusable)
        return false;
    if (!is_fusable_before(accountant, work - 1, work))
        return is_fusable_before(accountant, work, work + 1);
    const int64_t *durations = accountant->trace->events.duration;
    entry->saved_share = ratio(MIN(durations[work - 1], durations[work]), durations[work]) / 2;
    return true;
}
