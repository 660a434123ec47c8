/* A size that is no multiple of 16 bytes forces products onto slow kernels. */
#include "gains.h"

enum { ALIGNMENT = 16 };
/* A small size, such as an image's three channels, cannot be helped by a little padding. */
enum { LEAST_SIZE = 64 };
/* An odd size along the rows costs nothing, so the rate must show it: aligned products of any shape
 * come within this factor of the usual rate once they take this long. */
#define LEAST_SLOWDOWN 2.0
#define SHORTEST_CALL (100 * MICROSECOND)
/* Without shapes to go by. Recorded ones were 3 to 5 times slower than their aligned forms. */
enum { USUAL_SLOWDOWN = 3 };

/* What padding one size would save. */
typedef struct {
    int64_t size, multiple;
    int64_t time, saved;
    const Workload *worst;
} Padding;

static int64_t misaligned_size(const Workload *workload)
{
    const Cost *cost = &workload->cost;
    for (size_t i = 0; i < COUNT_OF(cost->sizes) && cost->dtype; i++)
        if (cost->sizes[i] >= LEAST_SIZE &&
            cost->sizes[i] % ALIGNMENT * cost->dtype->bytes % ALIGNMENT)
            return cost->sizes[i];
    return 0;
}

static int64_t saving_of(const Inspection *inspection, const Workload *workload)
{
    bool uses_tensor_cores = workload->tensor_time > workload->plain_time;
    int64_t reachable =
        uses_tensor_cores ? workload_reachable_time(inspection, workload, workload->cost.dtype) : 0;
    bool is_slow = ratio(workload->time, reachable) >= LEAST_SLOWDOWN &&
                   workload->time / workload->count >= SHORTEST_CALL;
    return is_slow ? workload->time - reachable : 0;
}

static Padding find_best_padding(Inspection *inspection)
{
    const Efficiency *efficiency = inspection_efficiency(inspection);
    Interner sizes = {0};
    ARRAY(Padding) paddings = {0};
    Padding best = {0};
    for (const Workload *own = efficiency->workloads.items;
         own < efficiency->workloads.items + efficiency->workloads.count; own++) {
        int64_t size = misaligned_size(own);
        int64_t saved = size ? saving_of(inspection, own) : 0;
        if (!saved)
            continue;
        uint32_t index = interner_add(&sizes, &size, sizeof size);
        if (index == paddings.count)
            ARRAY_PUSH(paddings, (Padding){size, ALIGNMENT / own->cost.dtype->bytes, .worst = own});
        Padding *padding = &paddings.items[index];
        padding->time = saturating_add(padding->time, own->time);
        padding->saved = saturating_add(padding->saved, saved);
        padding->worst = own->time > padding->worst->time ? own : padding->worst;
        best = padding->saved > best.saved ? *padding : best;
    }
    ARRAY_FREE(paddings);
    interner_free(&sizes);
    return best;
}

static bool is_unaligned_kernel(const KernelSum *sum, const char *name)
{
    /* Double precision has no other kernels. */
    return !sum->avoids_tensor_cores && strstr(name, "tensorop") && !strstr(name, "d884") &&
           !strstr(name, "z884") &&
           (strstr(name, "_align1>") || strstr(name, "_align2>") ||
            text_ends(text_of(name), "_align1") || text_ends(text_of(name), "_align2"));
}

static bool check_kernel_names(Inspection *inspection, Finding *finding)
{
    Toll toll = inspection_sum_kernels(inspection, is_unaligned_kernel, finding);
    if (!toll.count)
        return false;
    buffer_printf(&finding->text,
                  "Products take %s in kernels for unaligned matrices, most of all ",
                  inspection_amount(inspection, finding->cost).text);
    finding_add_name(finding, inspection, toll.worst.event);
    buffer_add(&finding->text,
               ". Pad their sizes to multiples of 8; record_shapes=True shows which.");
    finding_set_origin(finding, inspection, toll.worst.event);
    return gain_from_faster(inspection, finding, "tensorop.*_align[12]\\b",
                            toll.time / USUAL_SLOWDOWN * (USUAL_SLOWDOWN - 1));
}

bool check_misaligned_shapes(Inspection *inspection, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    Padding padding = find_best_padding(inspection);
    if (!padding.saved)
        return check_kernel_names(inspection, finding);
    EventId call = padding.worst->first;
    finding->cost = rounded_mean(padding.time, inspection->gpu_count);
    finding->target = target_time(event_range(trace, call), call);
    buffer_printf(&finding->text,
                  "The size %lld is no multiple of %lld, so %s and the like take %s, %.1f times as "
                  "long as at the usual rate. Pad it to %lld.",
                  (long long)padding.size, (long long)padding.multiple, event_name(trace, call),
                  inspection_amount(inspection, finding->cost).text,
                  ratio(padding.time, padding.time - padding.saved),
                  (long long)(padding.size + padding.multiple - padding.size % padding.multiple));
    finding_set_origin(finding, inspection, call);
    return gain_from_faster(
        inspection, finding,
        format_text("family:gemm,convolution shape:%lld", (long long)padding.size).text,
        padding.saved);
}
