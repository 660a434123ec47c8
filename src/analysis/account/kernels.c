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

static bool holds_any(const char *name, const char *parts)
{
    Text part;
    for (Text rest = text_of(parts); text_split(&rest, " ", &part);)
        if (memmem(name, strlen(name), part.bytes, part.length))
            return true;
    return false;
}

static KernelTraits read_name(Accountant *accountant, NameId id)
{
    const char *name = trace_text(accountant->trace, id);
    KernelSort sort = kernel_sorter_sort(accountant->sorter, id);
    bool is_double = holds_any(name, "dgemm f64 double d884 z884");
    Text alignment = text_after(text_of(name), "_align");
    int64_t elements = 0;
    return (KernelTraits){
        sort, strstr(FUSABLE_FAMILIES, sort.family),
        strcmp(sort.family, "layout") == 0 && strcasestr(name, "nchw"),
        /* Double precision has no other kernels. */
        strstr(name, "tensorop") && !is_double && text_integer(alignment, &elements) &&
            elements <= 2,
        /* Products with a vector are bound by memory, and double precision is the user's choice. */
        sort.tensor_core == TENSOR_CORE_NO && !is_double && !strstr(name, "gemv")};
}

const KernelTraits *kernel_traits(Accountant *accountant, EventId kernel)
{
    static const KernelTraits graph = {.sort.family = "graphs"};
    NameId name = accountant->trace->events.name[kernel];
    if (event_kind(accountant->trace, kernel) != KIND_KERNEL)
        return &graph;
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
    if (!kernel_traits(accountant, entry->work)->could_use_tensor_cores ||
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
