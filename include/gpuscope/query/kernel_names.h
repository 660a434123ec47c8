/* Kernels' names as a person would write them. */
#ifndef GPUSCOPE_QUERY_KERNEL_NAMES_H
#define GPUSCOPE_QUERY_KERNEL_NAMES_H

#include "gpuscope/base/error.h"
#include "gpuscope/base/text.h"

/* What it computes, and in brackets the generic kernel that runs that: "mul (elementwise)". */
void kernel_add_name(Buffer *out, const char *whole);

/* Adds a label for each of these distinct names. Where two would read alike, the type, the variant
 * or the tile that tells them apart is added, and failing that a number. */
void kernel_labels_make(Messages *labels, const char *const *names, size_t count);

#endif
