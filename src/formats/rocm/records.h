/* What rocprofv3's JSON, CSV and Perfetto files all hold: kernels, copies, calls and allocations.
 */
#ifndef GPUSCOPE_FORMATS_ROCM_RECORDS_H
#define GPUSCOPE_FORMATS_ROCM_RECORDS_H

#include "../collector.h"

#define NO_AGENT (-1)

/* One record, in the file's own numbers. A figure that it lacks is 0. */
typedef struct {
    Range time;
    int64_t position;
    int64_t pid, thread;
    uint32_t correlation;    /* as for a Record */
    Text name;               /* of a copy or an allocation, its operation */
    int64_t agent, to_agent; /* or NO_AGENT; a copy goes from the first to the second */
    int64_t stream, queue;
    int64_t address;
    Payload payload; /* with its grid in work-items */
} RocmRecord;

typedef struct {
    Collector collector;
    NumberMap gpus; /* the number of each agent that is one, if the file lists its agents */
    NumberMap live_bytes, live_gpus; /* by address, since a free says neither */
} RocmRun;

/* Without the ".kd" that names its descriptor. */
Text rocm_kernel_name(Text name);

/* The last number in "Agent 4", "GPU-1" or "4"; NO_AGENT if there is none. */
int64_t rocm_agent_number(Text agent);

void rocm_add_gpu(RocmRun *run, int64_t agent, int64_t number, Text model);

/* These make the record that rocm_add() takes. */
Record rocm_kernel(RocmRun *run, const RocmRecord *kernel);
Record rocm_copy(RocmRun *run, const RocmRecord *copy);
Record rocm_call(RocmRun *run, const RocmRecord *call, bool is_marker);

void rocm_add(RocmRun *run, Record record);
void rocm_add_allocation(RocmRun *run, const RocmRecord *allocation);
void rocm_finish(RocmRun *run);

#endif
