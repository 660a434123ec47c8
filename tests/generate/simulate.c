/* Simulates the events of a training run. */
#include "generate.h"

#include "gpuscope/base/array.h"
#include "gpuscope/base/memory.h"

enum {
    LAYERS = 6,
    LAYERS_PER_BUCKET = 2,
    STALLED_STEP = 5,
    BATCH_BYTES = 4 << 20,
    BUCKET_BYTES = 25 << 20
};

typedef struct {
    const char *forward, *backward, *kernel, *shapes, *types, *frame;
    int microseconds, grid;
} Operation;

#define TWO_TENSORS "[\"c10::Half\",\"c10::Half\"]"

static const Operation operations[] = {
    {"aten::layer_norm", "NativeLayerNormBackward0",
     "void at::native::(anonymous namespace)::vectorized_layer_norm_kernel<c10::Half, float>(int, "
     "float, c10::Half const*)",
     "[[32,512,1024],[1024]]", TWO_TENSORS, "model.py(31): norm", 45, 16384},
    {"aten::linear", "AddmmBackward0",
     "ampere_fp16_s16816gemm_fp16_128x128_ldg8_f2f_stages_32x5_tn", "[[32,512,1024],[3072,1024]]",
     TWO_TENSORS, "model.py(48): attention", 310, 3072},
    {"aten::scaled_dot_product_attention", "ScaledDotProductFlashAttentionBackward0",
     "void pytorch_flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64, 128, 128, 4>, "
     "true>(Flash_fwd_params)",
     "[[32,16,512,64],[32,16,512,64]]", TWO_TENSORS, "model.py(48): attention", 220, 2048},
    {"aten::cat", "CatBackward0",
     "void at::native::(anonymous namespace)::CatArrayBatchedCopy<c10::Half, unsigned int, 3, 128, "
     "1>(c10::Half*)",
     "[[[32,512,512],[32,512,128],[32,512,128],[32,512,128],[32,512,128]],[]]",
     "[\"TensorList\",\"Scalar\"]", "model.py(48): attention", 40, 432},
    {"aten::linear", "AddmmBackward0",
     "ampere_fp16_s16816gemm_fp16_256x128_ldg8_f2f_stages_64x3_nn", "[[32,512,1024],[4096,1024]]",
     TWO_TENSORS, "model.py(72): feed_forward", 420, 2048},
    {"aten::gelu", "GeluBackward0",
     "void at::native::vectorized_elementwise_kernel<4, "
     "at::native::GeluCUDAKernelImpl(at::TensorIteratorBase&)::{lambda(c10::Half)#1}>(int)",
     "[[32,512,4096]]", "[\"c10::Half\"]", "model.py(72): feed_forward", 85, 65536},
};

static const Operation update = {
    "aten::_fused_adamw_",
    NULL,
    "void at::native::(anonymous "
    "namespace)::multi_tensor_apply_kernel<at::native::FusedAdamMathFunctor<float, 4>>(float*)",
    "[[],[]]",
    "[\"TensorList\",\"TensorList\"]",
    "train.py(88): step",
    380,
    320};

typedef struct {
    int64_t host, compute, comm, correlation, thread;
    int64_t step_start, phase_start;
} Rank;

typedef struct {
    const Run *run;
    Emit emit;
    void *context;
    Rank *ranks;
    uint64_t random;
    int step;
} Simulation;

uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

/* That many microseconds, give or take 4%, in whole microseconds since some formats have no finer.
 */
static int64_t about(Simulation *simulation, int64_t microseconds)
{
    int64_t permille = 960 + (int64_t)(next_random(&simulation->random) % 81);
    return MAX(microseconds * permille / 1000, 1) * MICROSECOND;
}

static void emit_scope(Simulation *simulation, int rank, Kind kind, const char *name, int64_t start,
                       const Operation *operation)
{
    Rank *state = &simulation->ranks[rank];
    state->host += MICROSECOND;
    Simulated event = {kind,
                       name,
                       start,
                       state->host,
                       rank,
                       state->thread,
                       .shapes = operation ? operation->shapes : NULL,
                       .types = operation ? operation->types : NULL};
    if (!simulation->run->is_bare)
        simulation->emit(simulation->context, &event);
    state->host += MICROSECOND;
}

static int64_t open_scope(Rank *state)
{
    state->host += MICROSECOND;
    return state->host - MICROSECOND;
}

static int64_t emit_call(Simulation *simulation, int rank, const char *name, int64_t until)
{
    Rank *state = &simulation->ranks[rank];
    int64_t end = MAX(until, state->host + about(simulation, 6));
    simulation->emit(simulation->context,
                     &(Simulated){KIND_API, name, state->host, end, rank, state->thread,
                                  .correlation = ++state->correlation});
    state->host = end + about(simulation, 8);
    return end;
}

static void run_operation(Simulation *simulation, int rank, const Operation *operation,
                          bool is_backward)
{
    const Run *run = simulation->run;
    Rank *state = &simulation->ranks[rank];
    int64_t frame_start = open_scope(state);
    int64_t start = open_scope(state);
    state->host += about(simulation, simulation->step ? 14 : 260); /* the first step warms up */
    int64_t launched = emit_call(simulation, rank, "cudaLaunchKernel", 0);
    int64_t microseconds =
        run->faults & FAULT_LAUNCH ? 4 : (int64_t)operation->microseconds * (is_backward ? 2 : 1);
    if ((run->faults & FAULT_SLOW) && run->gpus > 1 && rank == run->gpus / 2)
        microseconds = microseconds * 5 / 4;
    int64_t begin = MAX(state->compute + MICROSECOND, launched + 3 * MICROSECOND);
    state->compute = begin + about(simulation, microseconds);
    simulation->emit(simulation->context,
                     &(Simulated){KIND_KERNEL, operation->kernel, begin, state->compute, rank,
                                  COMPUTE_STREAM, state->correlation, .grid = operation->grid});
    emit_scope(simulation, rank, KIND_OP, is_backward ? operation->backward : operation->forward,
               start, operation);
    if (!is_backward)
        emit_scope(simulation, rank, KIND_PYTHON, operation->frame, frame_start, NULL);
}

static void load_batch(Simulation *simulation, int rank)
{
    unsigned faults = simulation->run->faults;
    Rank *state = &simulation->ranks[rank];
    state->step_start = open_scope(state);
    int64_t start = open_scope(state);
    int64_t waiting = faults & FAULT_STARVED ? 14000 : 120;
    state->host += about(
        simulation, (faults & FAULT_STALL) && simulation->step == STALLED_STEP ? 38000 : waiting);
    emit_scope(simulation, rank, KIND_RANGE, "data loading", start, NULL);
    bool is_pageable = faults & FAULT_PAGEABLE;
    int64_t begin = state->host + 8 * MICROSECOND;
    int64_t end = begin + about(simulation, is_pageable ? 5200 : 170);
    emit_call(simulation, rank, "cudaMemcpyAsync", is_pageable ? end : 0);
    simulation->emit(simulation->context,
                     &(Simulated){KIND_MEMCPY,
                                  is_pageable ? "Memcpy HtoD (Pageable -> Device)"
                                              : "Memcpy HtoD (Pinned -> Device)",
                                  begin, end, rank, COPY_STREAM, state->correlation,
                                  (int64_t)BATCH_BYTES * (is_pageable ? 12 : 1),
                                  .is_pageable = is_pageable});
    state->compute = MAX(state->compute, end);
}

static void run_forward(Simulation *simulation, int rank)
{
    Rank *state = &simulation->ranks[rank];
    int64_t start = open_scope(state);
    for (int layer = 0; layer < LAYERS; layer++) {
        int64_t layer_start = open_scope(state);
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            run_operation(simulation, rank, &operations[i], false);
        emit_scope(simulation, rank, KIND_PYTHON, format_text("nn.Module: Block_%d", layer).text,
                   layer_start, NULL);
    }
    emit_scope(simulation, rank, KIND_RANGE, "forward", start, NULL);
    state->phase_start = open_scope(state);
    state->thread = AUTOGRAD_THREAD + rank;
}

/* Each rank's kernel starts when it arrives, and all end together. */
static void reduce_bucket(Simulation *simulation)
{
    const Run *run = simulation->run;
    int64_t last_arrival = 0;
    for (int rank = 0; rank < run->gpus; rank++) {
        Rank *state = &simulation->ranks[rank];
        for (size_t i = COUNT_OF(operations) * LAYERS_PER_BUCKET; i-- > 0;)
            run_operation(simulation, rank, &operations[i % COUNT_OF(operations)], true);
        int64_t launched = emit_call(simulation, rank, "cudaLaunchKernel", 0);
        state->comm = MAX(MAX(state->comm, state->compute), launched) + 2 * MICROSECOND;
        last_arrival = MAX(last_arrival, state->comm);
    }
    int64_t usual = run->faults & FAULT_LAUNCH ? 20 : 700;
    int64_t end = last_arrival + about(simulation, run->faults & FAULT_EXPOSED ? 7000 : usual);
    for (int rank = 0; rank < run->gpus; rank++) {
        Rank *state = &simulation->ranks[rank];
        simulation->emit(
            simulation->context,
            &(Simulated){
                KIND_KERNEL,
                "ncclDevKernel_AllReduce_Sum_f16_RING_LL(ncclDevComm*, unsigned long, ncclWork*)",
                state->comm, end, rank, COMM_STREAM, state->correlation, BUCKET_BYTES, .grid = 24});
        state->comm = end;
    }
}

static void finish_step(Simulation *simulation, int rank)
{
    Rank *state = &simulation->ranks[rank];
    state->thread = FIRST_PID + rank;
    state->compute = MAX(state->compute, state->comm);
    emit_scope(simulation, rank, KIND_RANGE, "backward", state->phase_start, NULL);
    int64_t start = open_scope(state);
    for (int part = 0; part < 3; part++)
        run_operation(simulation, rank, &update, false);
    emit_scope(simulation, rank, KIND_RANGE, "optimizer", start, NULL);
    emit_call(simulation, rank, "cudaStreamSynchronize", state->compute + 4 * MICROSECOND);
    emit_scope(simulation, rank, KIND_RANGE, format_text("step %d", simulation->step).text,
               state->step_start, NULL);
}

void simulate(const Run *run, Emit emit, void *context)
{
    Simulation simulation = {
        run, emit, context, memory_zeroed((size_t)run->gpus, sizeof(Rank)), run->seed, 0};
    for (int rank = 0; rank < run->gpus; rank++)
        simulation.ranks[rank] =
            (Rank){.host = 2 * MILLISECOND + about(&simulation, 1000), .thread = FIRST_PID + rank};
    for (; simulation.step < run->steps; simulation.step++) {
        for (int rank = 0; rank < run->gpus; rank++) {
            load_batch(&simulation, rank);
            run_forward(&simulation, rank);
        }
        for (int bucket = 0; bucket < LAYERS / LAYERS_PER_BUCKET; bucket++)
            reduce_bucket(&simulation);
        for (int rank = 0; rank < run->gpus; rank++)
            finish_step(&simulation, rank);
    }
    free(simulation.ranks);
}
