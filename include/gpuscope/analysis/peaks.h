/* What a GPU can do at best, by its maker's figures. */
#ifndef GPUSCOPE_ANALYSIS_PEAKS_H
#define GPUSCOPE_ANALYSIS_PEAKS_H

#include "gpuscope/query/dtypes.h"
#include "gpuscope/trace/trace.h"

/* The units that a product can run on. */
typedef enum {
    UNIT_FP64,
    UNIT_FP64_MATRIX,
    UNIT_FP32,
    UNIT_FP32_MATRIX, /* TF32, on NVIDIA's */
    UNIT_FP16,
    UNIT_BF16,
    UNIT_FP8,
    UNIT_INT8,
    UNIT_FP4,
    UNIT_COUNT
} ArithmeticUnit;

/* A figure that is not known is 0. */
typedef struct {
    const char *model;
    const char *names;            /* that traces give it, separated by | */
    double teraflops[UNIT_COUNT]; /* without sparsity */
    double gigabytes;             /* a second, of its memory */
} GpuPeaks;

/* NULL for a GPU that the table lacks. */
const GpuPeaks *peaks_of(const Trace *trace, const Gpu *gpu);

/* In FLOP/s, on tensor cores or without them; 0 if it is unknown. */
double peaks_flops(const GpuPeaks *peaks, const Dtype *dtype, bool uses_tensor_cores);
/* In bytes a second; 0 if it is unknown. */
double peaks_bandwidth(const GpuPeaks *peaks);

/* What the user has given in place of the table's, for any type; 0 for nothing. */
typedef struct {
    int64_t flops, bandwidth;
} GivenPeaks;

#endif
