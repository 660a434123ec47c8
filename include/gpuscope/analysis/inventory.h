/* What a selection holds: the figures of `info`. */
#ifndef GPUSCOPE_ANALYSIS_INVENTORY_H
#define GPUSCOPE_ANALYSIS_INVENTORY_H

#include "gpuscope/query/selection.h"

typedef struct {
    size_t counts[KIND_COUNT], total;
    Range extent;          /* of the selected events */
    Range *kernel_extents; /* for each GPU */
    size_t gpu_count;      /* of those that the selection has */
} Inventory;

Inventory inventory_take(const Selection *selection);
void inventory_free(Inventory *inventory);
/* The union of a GPU's kernels over the time from its first to its last, in percent. */
double inventory_utilization(const Inventory *inventory, const Selection *selection, size_t gpu);

#endif
