/* The table of GPUs. The manual gives its sources. */
#include "gpuscope/meaning/costs.h"

#define TERA 1e12
#define GIGA 1e9

/* The MI250s are of one die, which is what a program sees. AMD's matrix cores are listed for
 * float32 itself, since their XF32 is off unless it is asked for. */
static const GpuPeaks gpus[] = {
    {"P100 PCIe",
     "Tesla P100-PCIE-16GB",
     {4.7, 0, 9.3, 0, 18.7, 0, 0, 0, 0},
     732,
     0,
     16,
     LINE_LARGE},
    {"P100 SXM2",
     "Tesla P100-SXM2-16GB",
     {5.3, 0, 10.6, 0, 21.2, 0, 0, 0, 0},
     732,
     0,
     16,
     LINE_LARGE},
    {"V100 SXM2",
     "Tesla V100-SXM2-16GB",
     {7.8, 0, 15.7, 0, 125, 0, 0, 0, 0},
     900,
     0,
     16,
     LINE_LARGE},
    {"V100 SXM2 32GB",
     "Tesla V100-SXM2-32GB",
     {7.8, 0, 15.7, 0, 125, 0, 0, 0, 0},
     900,
     0,
     32,
     LINE_LARGE},
    {"V100 DGXS", "Tesla V100-DGXS-32GB", {0}, 0, 0, 32, LINE_LARGE},
    {"V100 PCIe", "Tesla V100-PCIE-16GB", {7, 0, 14, 0, 112, 0, 0, 0, 0}, 900, 0, 16, LINE_LARGE},
    {"V100 PCIe 32GB",
     "Tesla V100-PCIE-32GB",
     {7, 0, 14, 0, 112, 0, 0, 0, 0},
     900,
     0,
     32,
     LINE_LARGE},
    {"V100S", "Tesla V100S-PCIE-32GB", {8.2, 0, 16.4, 0, 130, 0, 0, 0, 0}, 1134, 0, 32, LINE_LARGE},
    {"T4", "Tesla T4", {0, 0, 8.1, 0, 65, 0, 0, 130, 0}, 320, 0, 16, LINE_SMALL},
    {"A10", "NVIDIA A10", {0, 0, 31.2, 62.5, 125, 125, 0, 250, 0}, 600, 0, 24, LINE_SMALL},
    {"A10G", "NVIDIA A10G", {0, 0, 35, 35, 70, 70, 0, 0, 0}, 600, 69.5, 24, LINE_SMALL},
    {"A30", "NVIDIA A30", {5.2, 10.3, 10.3, 82.6, 165, 165, 0, 330, 0}, 933, 0, 24, LINE_LARGE},
    {"A40", "NVIDIA A40", {0, 0, 37.4, 74.8, 149.7, 149.7, 0, 299.3, 0}, 696, 0, 48, LINE_SMALL},
    {"A100 SXM4 40GB",
     "NVIDIA A100-SXM4-40GB",
     {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0},
     1555,
     271.2,
     40,
     LINE_LARGE},
    {"A100 SXM4 80GB",
     "NVIDIA A100-SXM4-80GB",
     {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0},
     2039,
     271.2,
     80,
     LINE_LARGE},
    {"A100 PCIe 40GB",
     "NVIDIA A100-PCIE-40GB",
     {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0},
     1555,
     252.9,
     40,
     LINE_LARGE},
    {"A100 PCIe 80GB",
     "NVIDIA A100 80GB PCIe",
     {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0},
     1935,
     252.9,
     80,
     LINE_LARGE},
    {"A100 PG509-200",
     "NVIDIA A100-PG509-200",
     {9.7, 19.5, 19.5, 156, 312, 312, 0, 624, 0},
     0,
     0,
     40,
     LINE_LARGE},
    {"A800 SXM4 80GB",
     "NVIDIA A800-SXM4-80GB",
     {0, 0, 0, 0, 312, 312, 0, 0, 0},
     0,
     0,
     80,
     LINE_LARGE},
    {"L4", "NVIDIA L4", {0, 0, 30.3, 60, 121, 121, 242, 242, 0}, 300, 0, 24, LINE_SMALL},
    {"L40", "NVIDIA L40", {0, 0, 90.5, 90.5, 181, 181, 362, 362, 0}, 864, 0, 48, LINE_SMALL},
    {"L40S", "NVIDIA L40S", {0, 0, 91.6, 183, 362, 362, 733, 733, 0}, 864, 0, 48, LINE_SMALL},
    {"RTX A6000",
     "NVIDIA RTX A6000",
     {0, 0, 38.7, 77.4, 154.8, 154.8, 0, 309.7, 0},
     768,
     0,
     48,
     LINE_SMALL},
    {"RTX 6000 Ada",
     "NVIDIA RTX 6000 Ada Generation",
     {0, 0, 91.1, 182, 364, 364, 728, 728, 0},
     960,
     0,
     48,
     LINE_SMALL},
    {"RTX PRO 6000 Workstation",
     "NVIDIA RTX PRO 6000 Blackwell Workstation Edition",
     {0, 0, 0, 0, 0, 503.8, 1007.6, 1007.6, 2015.2},
     1792,
     0,
     96,
     LINE_SMALL},
    {"RTX 2080 Ti",
     "NVIDIA GeForce RTX 2080 Ti",
     {0, 0, 13.4, 0, 53.8, 0, 0, 215.2, 0},
     616,
     0,
     11,
     LINE_SMALL},
    {"RTX 3060",
     "NVIDIA GeForce RTX 3060",
     {0, 0, 12.7, 12.7, 25.5, 25.5, 0, 101.9, 0},
     360,
     0,
     12,
     LINE_SMALL},
    {"RTX 3080",
     "NVIDIA GeForce RTX 3080",
     {0, 0, 29.8, 29.8, 59.5, 59.5, 0, 238, 0},
     760,
     0,
     10,
     LINE_SMALL},
    {"RTX 3090",
     "NVIDIA GeForce RTX 3090",
     {0, 0, 35.6, 35.6, 71, 71, 0, 284, 0},
     936,
     0,
     24,
     LINE_SMALL},
    {"RTX 4080",
     "NVIDIA GeForce RTX 4080",
     {0, 0, 48.7, 48.7, 97.5, 97.5, 195, 389.9, 0},
     716,
     0,
     16,
     LINE_SMALL},
    {"RTX 4090",
     "NVIDIA GeForce RTX 4090",
     {0, 0, 82.6, 82.6, 165.2, 165.2, 330.3, 660.6, 0},
     1008,
     0,
     24,
     LINE_SMALL},
    {"RTX 5090",
     "NVIDIA GeForce RTX 5090",
     {0, 0, 104.8, 104.8, 209.5, 209.5, 419, 838, 1676},
     1792,
     0,
     32,
     LINE_SMALL},
    {"H100 SXM",
     "NVIDIA H100 80GB HBM3",
     {33.5, 66.9, 66.9, 494.7, 989.4, 989.4, 1978.9, 1978.9, 0},
     3350,
     794.5,
     80,
     LINE_LARGE},
    {"H100 PCIe",
     "NVIDIA H100 PCIe",
     {25.6, 51, 51.2, 378, 756, 756, 1513, 1513, 0},
     2000,
     0,
     80,
     LINE_LARGE},
    {"H100 NVL",
     "NVIDIA H100 NVL",
     {30, 60, 60, 417.5, 835.5, 835.5, 1670.5, 1670.5, 0},
     3900,
     0,
     94,
     LINE_LARGE},
    {"H800", "NVIDIA H800", {0, 0, 67, 494.5, 989, 989, 1979, 1979, 0}, 3350, 0, 80, LINE_LARGE},
    {"H200",
     "NVIDIA H200",
     {33.5, 66.9, 67, 494.5, 989, 989, 1979, 1979, 0},
     4800,
     794.5,
     141,
     LINE_LARGE},
    {"H200 NVL",
     "NVIDIA H200 NVL",
     {30, 60, 60, 417.5, 835.5, 835.5, 1670.5, 1670.5, 0},
     4800,
     0,
     141,
     LINE_LARGE},
    {"H20", "NVIDIA H20", {1, 0, 44, 74, 148, 148, 296, 296, 0}, 4000, 0, 96, LINE_LARGE},
    {"H20-3e", "NVIDIA H20-3e", {0, 0, 0, 0, 148, 148, 296, 296, 0}, 4800, 0, 141, LINE_LARGE},
    {"GH200 96GB",
     "NVIDIA GH200 120GB|NVIDIA GH200 480GB",
     {0, 0, 67, 494.5, 989, 989, 1979, 1979, 0},
     4000,
     0,
     96,
     LINE_LARGE},
    {"GH200 141GB",
     "NVIDIA GH200 144G HBM3e",
     {0, 0, 67, 494.5, 989, 989, 1979, 1979, 0},
     4800,
     828.6,
     141,
     LINE_LARGE},
    {"B200",
     "NVIDIA B200",
     {0, 0, 80, 1125, 2250, 2250, 4500, 4500, 9000},
     8000,
     1745,
     180,
     LINE_LARGE},
    {"GB200",
     "NVIDIA GB200",
     {0, 0, 80, 1250, 2500, 2500, 5000, 5000, 10000},
     8000,
     1822,
     186,
     LINE_LARGE},
    {"B300",
     "NVIDIA B300 SXM6 AC",
     {0, 0, 80, 1125, 2250, 2250, 4500, 0, 13500},
     8000,
     1769,
     288,
     LINE_LARGE},
    {"GB300",
     "NVIDIA GB300",
     {0, 0, 80, 1250, 2500, 2500, 5000, 0, 15000},
     8000,
     0,
     288,
     LINE_LARGE},
    {"MI210",
     "AMD Instinct MI210",
     {22.6, 45.3, 22.6, 45.3, 181, 181, 0, 181, 0},
     1600,
     0,
     64,
     LINE_AMD},
    {"MI250", "", {22.6, 45.3, 22.6, 45.3, 181, 181, 0, 181, 0}, 1600, 0, 64, LINE_AMD},
    {"MI250X", "", {23.9, 47.9, 23.9, 47.9, 191.5, 191.5, 0, 191.5, 0}, 1640, 0, 64, LINE_AMD},
    {"MI300A",
     "AMD Instinct MI300A",
     {61.3, 122.6, 122.6, 122.6, 980.6, 980.6, 1961.2, 1961.2, 0},
     5300,
     0,
     128,
     LINE_AMD},
    {"MI300X",
     "AMD Instinct MI300X",
     {81.7, 163.4, 163.4, 163.4, 1307.4, 1307.4, 2614.9, 2614.9, 0},
     5300,
     668.4,
     192,
     LINE_AMD},
    {"MI325X",
     "AMD Instinct MI325X",
     {81.7, 163.4, 163.4, 163.4, 1307.4, 1307.4, 2614.9, 2614.9, 0},
     6000,
     784.9,
     256,
     LINE_AMD},
    {"MI350X",
     "AMD Instinct MI350X",
     {72.1, 72.1, 144.2, 144.2, 2309.6, 2309.6, 4614, 4614, 9228},
     8000,
     0,
     288,
     LINE_AMD},
    {"MI355X",
     "AMD Instinct MI355X",
     {78.6, 78.6, 157.3, 157.3, 2500, 2500, 5000, 5000, 10100},
     8000,
     1565,
     288,
     LINE_AMD},
};

/* ROCm may give no name, or one for all. Siblings differ in their compute units or their memory.
 * An MI350X and an MI355X differ in neither, and so stay unknown. */
static const struct {
    int64_t major, minor, compute_units, most_gibibytes;
    const char *model;
} unnamed[] = {{9, 0, 104, 64, "MI250"},
               {9, 0, 110, 64, "MI250X"},
               {9, 4, 228, 128, "MI300A"},
               {9, 4, 304, 192, "MI300X"},
               {9, 4, 304, 256, "MI325X"}};

/* Only whole names count, since A10, A100, H20 and H200 contain each other. */
static bool is_called(const GpuPeaks *peaks, const char *name)
{
    Text own;
    for (Text rest = text_of(peaks->names); *name && text_split(&rest, "|", &own);)
        /* Drivers before 2021 leave the maker out. */
        if (text_is(own, name) || text_is(text_after(own, "NVIDIA "), name))
            return true;
    return false;
}

static const char *unnamed_model(const char *name, const GpuLimits *limits)
{
    for (size_t i = 0; i < COUNT_OF(unnamed) && (!*name || strstr(name, "AMD")); i++)
        if (limits->major == unnamed[i].major && limits->minor == unnamed[i].minor &&
            limits->sm_count == unnamed[i].compute_units &&
            limits->memory <= unnamed[i].most_gibibytes << 30)
            return unnamed[i].model;
    return "";
}

const GpuPeaks *peaks_at(size_t index)
{
    return index < COUNT_OF(gpus) ? &gpus[index] : NULL;
}

static const GpuPeaks *peaks_of_model(const char *model)
{
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (strcmp(gpus[i].model, model) == 0)
            return &gpus[i];
    return NULL;
}

const GpuPeaks *peaks_of(const Trace *trace, const Gpu *gpu)
{
    if (gpu->predicted_model)
        return peaks_of_model(gpu->predicted_model);
    const char *name = gpu_name(trace, gpu);
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        if (is_called(&gpus[i], name))
            return &gpus[i];
    return peaks_of_model(unnamed_model(name, &gpu->limits));
}

const GpuPeaks *peaks_sibling(const GpuPeaks *peaks)
{
    static const char *const same_chips[][2] = {{"V100 DGXS", "V100 SXM2"},
                                                {"A100 PG509-200", "A100 SXM4 40GB"},
                                                {"A800 SXM4 80GB", "A100 SXM4 80GB"},
                                                {"H20-3e", "H20"},
                                                {"RTX PRO 6000 Workstation", "RTX 5090"}};
    for (size_t i = 0; i < COUNT_OF(same_chips); i++)
        if (strcmp(peaks->model, same_chips[i][0]) == 0)
            return peaks_of_model(same_chips[i][1]);
    return NULL;
}

GpuPeaks peaks_completed(const GpuPeaks *peaks)
{
    GpuPeaks whole = *peaks;
    const GpuPeaks *sibling = peaks_sibling(peaks);
    if (whole.teraflops[UNIT_FP16] <= 0)
        whole.teraflops[UNIT_FP16] = whole.teraflops[UNIT_BF16];
    for (size_t unit = 0; unit < UNIT_COUNT && sibling; unit++)
        if (whole.teraflops[unit] <= 0)
            whole.teraflops[unit] = sibling->teraflops[unit];
    if (sibling && whole.gigabytes <= 0)
        whole.gigabytes = sibling->gigabytes;
    if (sibling && whole.best_teraflops <= 0)
        whole.best_teraflops = sibling->best_teraflops;
    return whole;
}

/* The driver keeps a little of what a card is sold with, and on the small ones so does ECC. */
#define USABLE_OF_LARGE 0.99
#define USABLE_OF_SMALL 0.93

int64_t peaks_memory(const GpuPeaks *peaks)
{
    double usable = peaks->line == LINE_SMALL ? USABLE_OF_SMALL : USABLE_OF_LARGE;
    return (int64_t)(usable * (double)((int64_t)peaks->gibibytes << 30));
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

/* The best products that have been measured reach this share of the peak on the GPUs that have such
 * a figure, and those of real models three quarters of the best. */
#define NVIDIA_BEST_SHARE 0.8
#define AMD_BEST_SHARE 0.57
#define USUAL_SHARE_OF_BEST 0.75
#define USUAL_PLAIN_SHARE 0.75
#define USUAL_BANDWIDTH_SHARE 0.7

Rates peaks_reached(const GpuPeaks *peaks, GivenPeaks given, const Dtype *dtype,
                    bool uses_tensor_cores)
{
    double best = peaks && peaks->line == LINE_AMD ? AMD_BEST_SHARE : NVIDIA_BEST_SHARE;
    if (peaks && peaks->best_teraflops > 0)
        best = peaks->best_teraflops / peaks->teraflops[UNIT_BF16];
    double flops = given.flops ? (double)given.flops : peaks_flops(peaks, dtype, uses_tensor_cores);
    double bandwidth = given.bandwidth ? (double)given.bandwidth : peaks_bandwidth(peaks);
    return (Rates){flops * (uses_tensor_cores ? best * USUAL_SHARE_OF_BEST : USUAL_PLAIN_SHARE),
                   bandwidth * USUAL_BANDWIDTH_SHARE};
}
