/* What sort of work a kernel does, and whether on tensor cores. Both are guessed from its name. */
#ifndef GPUSCOPE_MEANING_FAMILIES_H
#define GPUSCOPE_MEANING_FAMILIES_H

#include "gpuscope/meaning/catalog.h"

/* The names of the families, "other" last; then NULL. */
const char *family_choice(unsigned index);

typedef enum { TENSOR_CORE_UNKNOWN, TENSOR_CORE_NO, TENSOR_CORE_YES } TensorCoreUse;

typedef struct {
    const char *family; /* one of family_choice()'s */
    TensorCoreUse tensor_core;
} KernelSort;

/* It remembers its answers. One thread at a time. */
typedef struct KernelSorter KernelSorter;

KernelSorter *kernel_sorter_new(const Catalog *catalog);
void kernel_sorter_free(KernelSorter *sorter);
KernelSort kernel_sorter_sort(KernelSorter *sorter, NameId name);

#endif
