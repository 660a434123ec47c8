/* What work costs, and what a GPU can do. */
#ifndef GPUSCOPE_MEANING_COSTS_H
#define GPUSCOPE_MEANING_COSTS_H

#include "gpuscope/trace/trace.h"

/* The types of tensors' elements, under one name each. */
typedef struct {
    const char *name; /* as PyTorch's users write it: "bfloat16" */
    int bytes;
    const char *collective; /* how a collective's arguments spell it */
    const char *operators;  /* how operators' do, in any framework; separated by | */
} Dtype;

/* NULL for a spelling that is unknown, or is no tensor's. The two are apart because "Double" is a
 * tensor's type in a collective, and a scalar in an operator. */
const Dtype *dtype_of_collective(Text spelling);
const Dtype *dtype_of_operator(Text spelling);

/* The arguments of an operator, from the shapes, types and values that were recorded of it. */
enum { MOST_DIMENSIONS = 8, MOST_OPERANDS = 32 };

typedef struct {
    int count;
    int64_t at[MOST_DIMENSIONS];
} Extents;

typedef struct {
    const Dtype *dtype; /* NULL for what is no tensor, or was recorded without a type */
    Extents shape;
    Extents member;   /* of a list of tensors, the shape of the first */
    int64_t elements; /* for a list of tensors, of all; 0 for what is no tensor */
    int64_t distinct; /* less those that a stride of 0 repeats */
    Extents value;    /* of a scalar or a list of them, with 1 for True; no count if unknown */
} Operand;

/* Those past the count are zeroed, so that formulas need not check. */
typedef struct {
    int count;
    Operand at[MOST_OPERANDS];
} Operands;

/* False if the payload has no shapes, or more of them or of their dimensions than fit. */
bool operands_read(Operands *operands, const Trace *trace, const Payload *payload);

/* Of the extents from `first` on. It saturates. */
int64_t extents_product(const Extents *extents, int first);

/* What reading it moves; 0 without a type. */
static inline int64_t operand_bytes(const Operand *operand)
{
    return operand->dtype ? saturating_multiply(operand->distinct, operand->dtype->bytes) : 0;
}

/* The arithmetic and the memory traffic that an operator needs, worked out from its arguments. */
typedef enum { COST_NONE, COST_PRODUCT, COST_CONVOLUTION, COST_ATTENTION, COST_TRAFFIC } CostKind;

/* Of one call. A figure that is not known is 0. */
typedef struct {
    CostKind kind;
    const Dtype *dtype; /* that it computes in; NULL if none was recorded */
    int64_t flops, bytes;
    int64_t untyped_elements; /* moved, where the type that would make them bytes is unknown */
    bool may_be_less;         /* whole buffers are counted, of which a part may be read */
    /* The sizes that tensor cores want to be multiples of 16 bytes: a product's M, N and K, or a
     * convolution's channels. */
    int64_t sizes[3];
} Cost;

/* Its kind is COST_NONE for an operator without a formula, or without what that needs. */
Cost cost_of(const Trace *trace, EventId event);
/* Whether the formula of an operator reads the values of its scalar arguments. */
bool cost_needs_values(Text name);

/* How many blocks of a kernel an NVIDIA GPU can hold at once, by the rules of CUDA's calculator. */
typedef struct {
    double percent;    /* of an SM's warps that can be resident; not what was achieved */
    double waves;      /* the grid over what the whole GPU holds at once */
    const char *limit; /* what binds: "warps", "registers", "shared memory" or "blocks" */
} SmOccupancy;

/* False if the file lacks one of the figures, or they allow no block at all. */
bool occupancy_compute(const GpuLimits *gpu, const Payload *kernel, SmOccupancy *occupancy);

/* Fills in what an SM holds from the compute capability, for a file that gives only that. */
void occupancy_complete_limits(GpuLimits *gpu);

/* What a GPU can do at best, by its maker's figures. */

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

/* NVIDIA's large GPUs have stacked memory, and its small ones that of a graphics card. */
typedef enum { LINE_LARGE, LINE_SMALL, LINE_AMD } ProductLine;

/* A figure that is not known is 0. */
typedef struct {
    const char *model;
    const char *names;            /* that traces give it, separated by | */
    double teraflops[UNIT_COUNT]; /* without sparsity */
    double gigabytes;             /* a second, of its memory */
    double best_teraflops;        /* of the best bfloat16 product that has been measured */
    int gibibytes;                /* of memory, as it is sold */
    ProductLine line;
} GpuPeaks;

/* NULL past the last. */
const GpuPeaks *peaks_at(size_t index);
/* By a name as people type it, such as "h100". NULL, with the nearest names in the error, for one
 * that is unknown or ambiguous. */
const GpuPeaks *peaks_named(const char *typed, Error *error);
/* For a GPU whose figures the table lacks in part, another with the same chip; else NULL. */
const GpuPeaks *peaks_sibling(const GpuPeaks *peaks);
/* With those gaps filled from its sibling, which only a prediction may rest on. */
GpuPeaks peaks_completed(const GpuPeaks *peaks);
/* The bytes that a program sees of its memory; 0 if unknown. */
int64_t peaks_memory(const GpuPeaks *peaks);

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

/* In FLOP/s and bytes a second; 0 if unknown. */
typedef struct {
    double flops, bandwidth;
} Rates;

/* What the large kernels of real models reach. */
Rates peaks_reached(const GpuPeaks *peaks, GivenPeaks given, const Dtype *dtype,
                    bool uses_tensor_cores);

#endif
