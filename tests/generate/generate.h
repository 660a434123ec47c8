/* A seeded simulation of a data-parallel training run, and writers that store it in each format.
 * It serves the demo, the tests, the screenshots and the benchmarks. */
#ifndef GPUSCOPE_TESTS_GENERATE_GENERATE_H
#define GPUSCOPE_TESTS_GENERATE_GENERATE_H

#include "gpuscope/base/units.h"
#include "gpuscope/trace/event.h"

enum {
    FAULT_STALL = 1,     /* data loading stalls in one step */
    FAULT_SLOW = 2,      /* one GPU computes more slowly */
    FAULT_STARVED = 4,   /* data loading is slow in every step */
    FAULT_LAUNCH = 8,    /* kernels are shorter than their launches */
    FAULT_EXPOSED = 16,  /* all-reduces outlast the backward pass */
    FAULT_PAGEABLE = 32, /* the batch is large and not pinned */
};

typedef struct {
    int gpus, steps;
    unsigned faults;
    uint64_t seed;
    bool is_bare; /* no ranges, operators or Python frames */
} Run;

#define USUAL_RUN ((Run){.gpus = 2, .steps = 8, .faults = FAULT_STALL | FAULT_SLOW, .seed = 1})
#define RUN_EPOCH (INT64_C(1750000000) * SECOND)
#define SECRET "HF_TOKEN=hf_generated_secret"

enum {
    FIRST_PID = 4100,
    AUTOGRAD_THREAD = 5000,
    COMPUTE_STREAM = 7,
    COMM_STREAM = 20,
    COPY_STREAM = 13
};

typedef struct {
    Kind kind;
    const char *name;   /* lasts for the call */
    int64_t start, end; /* from the run's start */
    int rank;
    int64_t lane; /* the thread or the stream */
    int64_t correlation, bytes;
    int grid;
    bool is_pageable;
    const char *shapes, *types; /* JSON, or NULL */
} Simulated;

typedef void (*Emit)(void *context, const Simulated *event);

void simulate(const Run *run, Emit emit, void *context);
uint64_t next_random(uint64_t *state);

typedef struct {
    const char *name, *extension;
    bool holds_every_rank;
    void *(*open)(const char *path, const Run *run, int rank); /* rank -1 for all */
    Emit emit;
    void (*close)(void *writer);
} Writer;

extern const Writer nsys_writer, nvprof_writer, rocpd_writer, rpd_writer, pytorch_writer,
    paddle_writer, tensorflow1_writer, tensorflow2_writer, xplane_writer, perfetto_writer,
    report_writer;
/* NULL past the last. */
const Writer *writer_at(size_t index);

/* Writes one file; or, if the format cannot hold several ranks, a directory of them. */
void generate(const Writer *writer, const char *path, const Run *run);

enum { RANKS_PER_NODE = 8, JOB_LAYERS = 32 };
/* How much longer the slow rank takes for each layer. */
#define JOB_SLOWNESS (400 * MICROSECOND)

typedef struct {
    int ranks; /* a multiple of RANKS_PER_NODE */
    int steps;
    int slow_rank; /* or -1 */
    int64_t skew;  /* how far a node's clock may be off, either way */
} LargeJob;

/* Writes rank0.json and so on: a job with tensor- and data-parallel groups. */
void generate_job(const char *folder, const LargeJob *job);
int64_t job_clock_offset(const LargeJob *job, int rank);

/* Traces of the shapes that break viewers, as PyTorch JSON: "streams", "names", "deep", "spanning",
 * "overlapping", "requests", "frames" and "replays". */
bool generate_shape(const char *shape, const char *path, int count);

#endif
