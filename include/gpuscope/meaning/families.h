/* What sort of work a kernel does, and whether on tensor cores. Both are guessed from its name. */
#ifndef GPUSCOPE_MEANING_FAMILIES_H
#define GPUSCOPE_MEANING_FAMILIES_H

#include "gpuscope/meaning/catalog.h"

typedef enum {
    FAMILY_COMMUNICATION,
    FAMILY_FUSED,
    FAMILY_MOE,
    FAMILY_ATTENTION,
    FAMILY_LAYOUT,
    FAMILY_CONVOLUTION,
    FAMILY_GEMM,
    FAMILY_OPTIMIZER,
    FAMILY_NORMALIZATION,
    FAMILY_SOFTMAX,
    FAMILY_POOLING,
    FAMILY_EMBEDDING,
    FAMILY_REDUCTION,
    FAMILY_COPY,
    FAMILY_ELEMENTWISE,
    FAMILY_OTHER,
    FAMILY_COUNT
} Family;

/* Whether its kernels are products of matrices. */
static inline bool family_multiplies(Family family)
{
    return family == FAMILY_GEMM || family == FAMILY_CONVOLUTION || family == FAMILY_ATTENTION ||
           family == FAMILY_MOE;
}

/* Whether its kernels only pass over memory, so that a compiler could fuse them. */
static inline bool family_is_fusable(Family family)
{
    return family == FAMILY_ELEMENTWISE || family == FAMILY_COPY || family == FAMILY_REDUCTION ||
           family == FAMILY_NORMALIZATION || family == FAMILY_SOFTMAX;
}

/* The name of a Family; NULL past the last. */
const char *family_choice(unsigned index);
/* FAMILY_OTHER for any other text. */
Family family_named(const char *name);

typedef enum { TENSOR_CORE_UNKNOWN, TENSOR_CORE_NO, TENSOR_CORE_YES } TensorCoreUse;

typedef struct {
    const char *family; /* one of family_choice()'s */
    TensorCoreUse tensor_core;
    Family id;
} KernelSort;

/* From any thread. */
KernelSort catalog_kernel_sort(const Catalog *catalog, NameId name);

/* What a catalog keeps for that. */
typedef struct KernelSorter KernelSorter;

KernelSorter *kernel_sorter_new(size_t name_count);
void kernel_sorter_free(KernelSorter *sorter);

#endif
