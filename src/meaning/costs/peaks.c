/* The table of GPUs. The manual gives its sources. */
#include "gpuscope/meaning/costs.h"

#define TERA 1e12
#define GIGA 1e9

/* The MI250s are of one die, which is what a program sees. AMD's matrix cores are listed for
 * float32 itself, since their XF32 is off unless it is asked for. */
static const GpuPeaks gpus[] = {
    {"V100 SXM2",
     "Tesla V100-SXM2-16GB|Tesla V100-SXM2-32GB",
     {7.8, 0, 15.7, 0, 125, 0, 0, 0, 0},
     900},
    {"V100 PCIe", "Tesla V100-PCIE-32GB", {7, 0, 14, 0, 112, 0, 0, 0, 0}, 900},
    {"T4", "Tesla T4", {0, 0, 8.1, 0, 65, 0, 0, 130, 0}, 320},
    {"A10", "NVIDIA A10", {0, 0, 31.2, 62.5, 125, 125, 0, 250, 0}, 600},
    {"A100 SXM4 40GB", "NVIDIA A100-SXM4-40GB", {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0}, 1555},
    {"A100 SXM4 80GB", "NVIDIA A100-SXM4-80GB", {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0}, 2039},
    {"A100 PCIe 40GB", "NVIDIA A100-PCIE-40GB", {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0}, 1555},
    {"A100 PCIe 80GB", "NVIDIA A100 80GB PCIe", {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0}, 1935},
    {"A100 PG509-200", "NVIDIA A100-PG509-200", {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0}, 0},
    {"L4", "NVIDIA L4", {0, 0, 30.3, 60, 121, 121, 242, 242, 0}, 300},
    {"L40S", "NVIDIA L40S", {0, 0, 91.6, 183, 362, 362, 733, 733, 0}, 864},
    {"RTX 3090", "NVIDIA GeForce RTX 3090", {0, 0, 35.6, 35.6, 71, 71, 0, 284, 0}, 936},
    {"RTX 4090",
     "NVIDIA GeForce RTX 4090",
     {0, 0, 82.6, 82.6, 165.2, 165.2, 330.3, 660.6, 0},
     1008},
    {"H100 SXM",
     "NVIDIA H100 80GB HBM3",
     {33.5, 66.9, 66.9, 494.7, 989.4, 989.4, 1978.9, 1978.9, 0},
     3350},
    {"H100 PCIe", "NVIDIA H100 PCIe", {25.6, 51, 51.2, 378, 756, 756, 1513, 1513, 0}, 2000},
    {"H100 NVL", "NVIDIA H100 NVL", {30, 60, 60, 417.5, 835.5, 835.5, 1670.5, 1670.5, 0}, 3900},
    {"H800", "NVIDIA H800", {0, 0, 0, 0, 989, 989, 0, 0, 0}, 3350},
    {"H200", "NVIDIA H200", {33.5, 66.9, 67, 494.5, 989, 989, 1979, 1979, 0}, 4800},
    {"H20", "NVIDIA H20", {1, 0, 44, 74, 148, 148, 0, 296, 0}, 4000},
    {"GH200 96GB",
     "NVIDIA GH200 120GB|NVIDIA GH200 480GB",
     {0, 0, 67, 494.5, 989, 989, 1979, 1979, 0},
     4000},
    {"B200", "NVIDIA B200", {0, 0, 80, 1125, 2250, 2250, 4500, 4500, 9000}, 8000},
    {"GB200", "NVIDIA GB200", {0, 0, 80, 1250, 2500, 2500, 5000, 5000, 10000}, 8000},
    {"MI210", "AMD Instinct MI210", {22.6, 45.3, 22.6, 45.3, 181, 181, 0, 181, 0}, 1600},
    {"MI250", "", {22.6, 45.3, 22.6, 45.3, 181, 181, 0, 181, 0}, 1600},
    {"MI250X", "", {23.9, 47.9, 23.9, 47.9, 191.5, 191.5, 0, 191.5, 0}, 1640},
    {"MI300X",
     "AMD Instinct MI300X",
     {81.7, 163.4, 163.4, 163.4, 1307.4, 1307.4, 2614.9, 2614.9, 0},
     5300},
    {"MI325X",
     "AMD Instinct MI325X",
     {81.7, 163.4, 163.4, 163.4, 1307.4, 1307.4, 2614.9, 2614.9, 0},
     6000},
    {"MI355X",
     "AMD Instinct MI355X",
     {78.6, 78.6, 157.3, 157.3, 2500, 2500, 5000, 5000, 10100},
     8000},
};

/* ROCm may give no name, or one for all. An MI325X is then taken for the MI300X that it equals but
 * for its memory. */
static const struct {
    int64_t major, minor, compute_units;
    const char *model;
} unnamed[] = {
    {9, 0, 104, "MI250"}, {9, 0, 110, "MI250X"}, {9, 4, 304, "MI300X"}, {9, 5, 256, "MI355X"}};

/* Only whole names count, since A10, A100, H20 and H200 contain each other. */
static bool is_called(const GpuPeaks *peaks, const char *name)
{
    Text own;
    for (Text rest = text_of(peaks->names); *name && text_split(&rest, "|", &own);)
        if (text_is(own, name))
            return true;
    return false;
}

static const char *unnamed_model(const char *name, const GpuLimits *limits)
{
    for (size_t i = 0; i < COUNT_OF(unnamed) && (!*name || strstr(name, "AMD")); i++)
        if (limits->major == unnamed[i].major && limits->minor == unnamed[i].minor &&
            limits->sm_count == unnamed[i].compute_units)
            return unnamed[i].model;
    return "";
}

const GpuPeaks *peaks_of(const Trace *trace, const Gpu *gpu)
{
    const char *name = trace_text(trace, gpu->name);
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (is_called(&gpus[i], name))
            return &gpus[i];
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (strcmp(gpus[i].model, unnamed_model(name, &gpu->limits)) == 0)
            return &gpus[i];
    return NULL;
}

double peaks_flops(const GpuPeaks *peaks, const Dtype *dtype, bool uses_tensor_cores)
{
    static const struct {
        const char *prefix;
        ArithmeticUnit plain, matrix;
    } units[] = {{"float64", UNIT_FP64, UNIT_FP64_MATRIX},
                 {"float32", UNIT_FP32, UNIT_FP32_MATRIX},
                 {"float16", UNIT_FP16, UNIT_FP16},
                 {"bfloat16", UNIT_BF16, UNIT_BF16},
                 {"float8", UNIT_FP8, UNIT_FP8},
                 {"int8", UNIT_INT8, UNIT_INT8},
                 {"float4", UNIT_FP4, UNIT_FP4}};
    for (size_t i = 0; i < COUNT_OF(units) && peaks && dtype; i++) {
        if (!text_starts(text_of(dtype->name), units[i].prefix))
            continue;
        double plain = peaks->teraflops[units[i].plain];
        return TERA * (uses_tensor_cores ? MAX(peaks->teraflops[units[i].matrix], plain) : plain);
    }
    return 0;
}

double peaks_bandwidth(const GpuPeaks *peaks)
{
    return peaks ? GIGA * peaks->gigabytes : 0;
}
