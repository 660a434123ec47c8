/* What nvprof and Nsight Systems have in common, since both record through NVIDIA's CUPTI. */
#ifndef GPUSCOPE_FORMATS_SQLITE_PRODUCERS_CUPTI_H
#define GPUSCOPE_FORMATS_SQLITE_PRODUCERS_CUPTI_H

#include "../schema.h"

/* What a wait is for; -1 where the file does not say. */
typedef struct {
    int64_t gpu;
    int64_t stream, correlation; /* of the call that recorded the event */
} CuptiAwaited;

#define CUPTI "CUPTI_ACTIVITY_KIND_"

#define CUPTI_TIMES [CELL_START] = "start", [CELL_END] = "end"
#define CUPTI_WORK                                                                                 \
    CUPTI_TIMES, [CELL_DEVICE] = "deviceId", [CELL_STREAM] = "streamId",                           \
                 [CELL_CORRELATION] = "correlationId"
#define CUPTI_LAUNCH                                                                               \
    [CELL_GRID_X] = "gridX", [CELL_GRID_Y] = "gridY", [CELL_GRID_Z] = "gridZ",                     \
    [CELL_BLOCK_X] = "blockX", [CELL_BLOCK_Y] = "blockY", [CELL_BLOCK_Z] = "blockZ",               \
    [CELL_REGISTERS] = "registersPerThread", [CELL_STATIC_SHARED] = "staticSharedMemory",          \
    [CELL_DYNAMIC_SHARED] = "dynamicSharedMemory"
#define CUPTI_COPY                                                                                 \
    [CELL_TYPE] = "copyKind", [CELL_FROM] = "srcKind", [CELL_TO] = "dstKind", [CELL_BYTES] = "bytes"

/* A process numbers its GPUs in its own way, which may differ from the machine's. */
#define CUPTI_NOTABLE_DEVICE .notable_column = "deviceId", .notable_title = "CUDA device"

/* Adds a kernel, copy, fill or graph, by the scan's table. `pageable` is that memory kind's number.
 */
void cupti_add_work(Scan *scan, const Cells *cells, uint32_t stream, int pageable);
/* The query gives a GPU's number, its SMs, the warps, registers and shared bytes of one, and its
 * compute capability. */
void cupti_read_gpu_limits(Builder *builder, const Database *database, const char *query);
void cupti_add_sync(Scan *scan, const Cells *cells, int64_t pid, int64_t type,
                    CuptiAwaited awaited);
/* The type of wait that a call of this name makes; 0 if none. */
int64_t cupti_wait_type(Text call);
/* "cudaMalloc_v3020" is "cudaMalloc". */
Text cupti_call_name(Text name);

/* By callback id; NULL for one that is not known. */
const char *cupti_runtime_call(int64_t id);
const char *cupti_driver_call(int64_t id);

#endif
