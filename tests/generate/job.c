/* A large job as PyTorch JSON, a file a rank. The ranks of a node are a tensor-parallel group, and
 * those with one place on every node a data-parallel group. Each node has a clock of its own. */
#include "generate.h"
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/memory.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LAYER_TIME (2 * MILLISECOND)
#define TENSOR_TRANSFER (150 * MICROSECOND)
#define DATA_TRANSFER (3 * MILLISECOND)
#define LAUNCH_TIME (5 * MICROSECOND)

/* From 0 up to the limit, and the same whenever it is asked for. */
static int64_t noise(int rank, int event, int64_t limit)
{
    uint64_t state = hash_mix(hash_mix(1, (uint64_t)rank), (uint64_t)event);
    return (int64_t)(next_random(&state) % (uint64_t)limit);
}

int64_t job_clock_offset(const LargeJob *job, int rank)
{
    return job->skew ? noise(rank / RANKS_PER_NODE, -1, 2 * job->skew) - job->skew : 0;
}

static int64_t layer_time(const LargeJob *job, int rank, int layer)
{
    return LAYER_TIME + noise(rank, layer, LAYER_TIME / 50) +
           (rank == job->slow_rank ? JOB_SLOWNESS : 0);
}

/* When a node's all-reduce after a layer that began at `start` has all of its ranks. */
static int64_t last_arrival(const LargeJob *job, int node, int layer, int64_t start)
{
    int64_t longest = 0;
    for (int rank = node * RANKS_PER_NODE; rank < (node + 1) * RANKS_PER_NODE; rank++)
        longest = MAX(longest, layer_time(job, rank, layer));
    return start + longest;
}

static int64_t step_end(const LargeJob *job, int step, int64_t start)
{
    int64_t latest = start;
    for (int node = 0; node < job->ranks / RANKS_PER_NODE; node++) {
        int64_t time = start;
        for (int layer = step * JOB_LAYERS; layer < (step + 1) * JOB_LAYERS; layer++)
            time = last_arrival(job, node, layer, time) + TENSOR_TRANSFER;
        latest = MAX(latest, time);
    }
    return latest + DATA_TRANSFER;
}

typedef struct {
    const LargeJob *job;
    FILE *file;
    int rank, correlation;
} RankFile;

/* It leaves the event's arguments open. */
static void begin_span(const RankFile *out, const char *category, const char *name, int lane,
                       Range time)
{
    bool is_on_gpu = lane < FIRST_PID;
    long long start = SECOND + time.start + job_clock_offset(out->job, out->rank);
    long long length = range_length(time);
    fprintf(out->file,
            ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, "
            "\"ts\": %lld.%03lld, \"dur\": %lld.%03lld, \"args\": {",
            category, name, (is_on_gpu ? 0 : FIRST_PID) + out->rank % RANKS_PER_NODE, lane,
            start / 1000, start % 1000, length / 1000, length % 1000);
}

/* It leaves the kernel's arguments open. */
static void begin_kernel(RankFile *out, const char *name, int64_t launched, Range time)
{
    begin_span(out, "cuda_runtime", "cudaLaunchKernel", FIRST_PID,
               (Range){launched, launched + LAUNCH_TIME});
    fprintf(out->file, "\"correlation\": %d}}", ++out->correlation);
    begin_span(out, "kernel", name, COMPUTE_STREAM, time);
    fprintf(out->file, "\"device\": %d, \"stream\": %d, \"correlation\": %d",
            out->rank % RANKS_PER_NODE, COMPUTE_STREAM, out->correlation);
}

/* Its ranks finish some microseconds apart. */
static void write_all_reduce(RankFile *out, Range time, int group, int group_size, int elements)
{
    time.end -= noise(out->rank, out->correlation, 8 * MICROSECOND);
    begin_kernel(out, "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
                 time.start - 2 * LAUNCH_TIME, time);
    fprintf(out->file,
            ", \"Collective name\": \"allreduce\", \"In msg nelems\": %d, \"Out msg nelems\": %d, "
            "\"dtype\": \"BFloat16\", \"Group size\": %d, \"Process Group Name\": \"%d\"}}",
            elements, elements, group_size, group);
}

static void write_step(RankFile *out, int step, Range whole)
{
    const LargeJob *job = out->job;
    int node = out->rank / RANKS_PER_NODE;
    begin_span(out, "user_annotation", format_text("ProfilerStep#%d", step + 1).text, FIRST_PID,
               (Range){whole.start - 3 * LAUNCH_TIME, whole.end - 3 * LAUNCH_TIME});
    fputs("}}", out->file);
    int64_t time = whole.start;
    for (int layer = step * JOB_LAYERS; layer < (step + 1) * JOB_LAYERS; layer++) {
        Range compute = {time, time + layer_time(job, out->rank, layer)};
        begin_kernel(out,
                     layer % 2 ? "nvjet_tst_256x128_64x4_1x2_h_bz_coopA_TNT" : "flash_fwd_kernel",
                     time - 2 * LAUNCH_TIME, compute);
        fputs("}}", out->file);
        time = last_arrival(job, node, layer, time) + TENSOR_TRANSFER;
        write_all_reduce(out, (Range){compute.end, time}, RANKS_PER_NODE + node, RANKS_PER_NODE,
                         1 << 23);
    }
    write_all_reduce(out, (Range){time, whole.end}, out->rank % RANKS_PER_NODE,
                     job->ranks / RANKS_PER_NODE, 1 << 26);
}

void generate_job(const char *folder, const LargeJob *job)
{
    int64_t *starts = memory_zeroed((size_t)job->steps + 1, sizeof *starts);
    for (int step = 0; step < job->steps; step++)
        starts[step + 1] = step_end(job, step, starts[step]);
    mkdir(folder, 0777);
    for (int rank = 0; rank < job->ranks; rank++) {
        Buffer path = {0};
        buffer_printf(&path, "%s/rank%d.json", folder, rank);
        RankFile out = {job, fopen(path.bytes, "we"), rank, 0};
        fprintf(out.file,
                "{\"schemaVersion\": 1, \"host_name\": \"node%d\", \"baseTimeNanoseconds\": %lld, "
                "\"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": %d},\n"
                "\"traceEvents\": [{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
                "\"args\": {\"name\": \"python\"}}",
                rank / RANKS_PER_NODE, (long long)RUN_EPOCH, rank, job->ranks,
                FIRST_PID + rank % RANKS_PER_NODE);
        for (int step = 0; step < job->steps; step++)
            write_step(&out, step, (Range){starts[step], starts[step + 1]});
        fputs("]}\n", out.file);
        fclose(out.file);
        buffer_free(&path);
    }
    free(starts);
}
