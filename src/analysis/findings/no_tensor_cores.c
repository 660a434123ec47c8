/* Products and convolutions run on the plain units of a GPU that has tensor cores. */
#include "gains.h"

/* Without shapes to go by: what convolutions, which gain least, usually get from tensor cores. */
enum { USUAL_SPEED_UP = 3 };
/* A thinner product fills no tile of a tensor core. */
enum { LEAST_SIZE = 16 };

/* A shorter kernel spends much of its time starting and ending, on any units. */
#define SHORTEST_KERNEL (30 * MICROSECOND)

/* Products with a vector are bound by memory, and double precision is the user's choice. */
static bool could_use_them(const KernelSum *sum, const char *name)
{
    return sum->avoids_tensor_cores && sum->toll.time / sum->toll.count >= SHORTEST_KERNEL &&
           !strstr(name, "gemv") && !strstr(name, "dgemm") && !strstr(name, "f64") &&
           !strstr(name, "double");
}

/* The type that would put float32 on this GPU's tensor cores, or NULL. */
static const Dtype *faster_type(const GpuPeaks *peaks)
{
    static const char *const names[] = {"Float", "Half"};
    double plain = peaks_flops(peaks, dtype_of_collective(TEXT("Float")), false);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (peaks_flops(peaks, dtype_of_collective(text_of(names[i])), true) > 2 * plain)
            return dtype_of_collective(text_of(names[i]));
    return NULL;
}

static bool is_thin(const Cost *cost)
{
    for (size_t i = 0; i < COUNT_OF(cost->sizes); i++)
        if (cost->sizes[i] && cost->sizes[i] < LEAST_SIZE)
            return true;
    return false;
}

static int64_t estimate_saving(Inspection *inspection, int64_t time, const Dtype *type)
{
    const Efficiency *efficiency = inspection_efficiency(inspection);
    int64_t saved = 0;
    for (const Workload *own = efficiency->workloads.items;
         own < efficiency->workloads.items + efficiency->workloads.count; own++) {
        int64_t reachable = own->plain_time ? workload_reachable_time(inspection, own, type) : 0;
        if (!reachable)
            continue;
        time -= own->plain_time;
        if (!is_thin(&own->cost) && reachable < own->time)
            saved += (int64_t)((double)own->plain_time * (1 - ratio(reachable, own->time)));
    }
    return saved + MAX(time, 0) / USUAL_SPEED_UP * (USUAL_SPEED_UP - 1);
}

bool check_no_tensor_cores(Inspection *inspection, Finding *finding)
{
    enum { FIRST_MAJOR_WITH_TF32 = 8 };
    const Trace *trace = inspection->selection->trace;
    Toll toll = inspection_sum_kernels(inspection, could_use_them, finding);
    if (inspection_share(inspection, finding->cost) < LEAST_GAIN_SHARE)
        return false;
    const Gpu *gpu = &trace->gpus.items[event_track(trace, toll.worst.event)->gpu];
    const GpuPeaks *peaks = peaks_of(trace, gpu);
    const Dtype *type = faster_type(peaks);
    if (!peaks && gpu->limits.major >= FIRST_MAJOR_WITH_TF32 &&
        strstr(trace_text(trace, gpu->name), "NVIDIA"))
        type = dtype_of_collective(TEXT("Float"));
    if (!type)
        return false;
    buffer_printf(&finding->text,
                  "Products and convolutions take %s without tensor cores, most of all ",
                  inspection_amount(inspection, finding->cost).text);
    finding_add_name(finding, inspection, toll.worst.event);
    buffer_add(&finding->text,
               type->bytes == sizeof(float)
                   ? ". Allow TF32, in PyTorch with torch.set_float32_matmul_precision(\"high\"), "
                     "or use mixed precision for more."
                   : ". Use mixed precision, in PyTorch with torch.autocast.");
    finding_set_origin(finding, inspection, toll.worst.event);
    return gain_from_faster(inspection, finding, "tensor_core:no",
                            estimate_saving(inspection, toll.time, type));
}
