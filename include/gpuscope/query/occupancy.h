/* How many blocks of a kernel an NVIDIA GPU can hold at once, by the rules of CUDA's calculator. */
#ifndef GPUSCOPE_QUERY_OCCUPANCY_H
#define GPUSCOPE_QUERY_OCCUPANCY_H

#include "gpuscope/trace/trace.h"

typedef struct {
    double percent;    /* of an SM's warps that can be resident; not what was achieved */
    double waves;      /* the grid over what the whole GPU holds at once */
    const char *limit; /* what binds: "warps", "registers", "shared memory" or "blocks" */
} SmOccupancy;

/* False if the file lacks one of the figures, or they allow no block at all. */
bool occupancy_compute(const GpuLimits *gpu, const Payload *kernel, SmOccupancy *occupancy);

/* Fills in what an SM holds from the compute capability, for a file that gives only that. */
void occupancy_complete_limits(GpuLimits *gpu);

#endif
