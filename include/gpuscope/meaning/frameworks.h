/* Every rule about the names that PyTorch and other frameworks give to things. */
#ifndef GPUSCOPE_MEANING_FRAMEWORKS_H
#define GPUSCOPE_MEANING_FRAMEWORKS_H

#include "gpuscope/trace/event.h"

/* The kinds of event whose names can make them a phase, a step or a part of autograd. */
#define NAMED_KINDS (KINDS(KIND_RANGE) | KINDS(KIND_OP))

/* Patterns are PCRE2's. Inductor names a kernel after the operators around it, collectives too. */
#define DEFAULT_COMM_PATTERN                                                                       \
    "(?i)^triton_\\w*fused(*COMMIT)(*FAIL)|^hcom_|[nrxh]ccl|msccl|nvshmem|dpsk::ep::|deep_ep::|"   \
    "cross_device_reduce|"                                                                         \
    "(?-i:(?<![a-zA-Z])|(?=A))all[-_]?(?:reduce|gather|to[-_]?all)|reduce[-_]?scatter|collective-" \
    "permute"
#define AUTOGRAD_PATTERN "^(?:autograd::engine::|torch::autograd::)|Backward\\d*$"

typedef struct {
    Phase phase;
    KindSet kinds;
    const char *pattern;
} PhaseRule;

/* The first rule that matches a name decides its phase. */
extern const PhaseRule phase_rules[];
extern const size_t phase_rule_count;

/* The names of steps, with the number as a group. The first that any range has is used. */
extern const char *const step_patterns[];
extern const size_t step_pattern_count;

bool framework_names_autograd_thread(Text thread);
bool framework_is_pytorch_kernel(Text name);
/* Whether a kernel or an operator is one that only a neural network runs. */
bool framework_shows_network(const char *name);
/* Whether a kernel is of a library or a compiler, so that the user cannot edit it. */
bool framework_is_library_kernel(const char *name);
/* The size of the elements that one of PyTorch's concatenating kernels copies; else 0. */
int64_t framework_copied_bytes(Text kernel);
/* Whether a kernel updates weights, which happens once in a step. */
bool framework_is_optimizer_kernel(const char *name);
/* PyTorch's _foreach_copy_ runs in the kernel that its optimizers use. */
bool framework_copies_many_tensors(const char *name);
/* Whether a host event is a call of gloo's or MPI's; and whether it is one that ends only after all
 * of its ranks have begun it. */
bool framework_communicates_on_host(Text name);
bool framework_is_host_collective(Text name);
/* Whether such a call may return before its data has arrived. */
bool framework_returns_early(Text name);
/* Whether a range is around the launch of a collective's kernel. */
bool framework_requests_collective(Text name);
/* Whether a result of framework_collective() is between two ranks. */
bool framework_is_point_to_point(const char *collective);
/* Whether a result of framework_collective() ends for all of its ranks at once, as one does in
 * which each needs the data of all. One of an unknown kind is taken to. */
bool framework_ends_together(const char *collective);
/* "all_reduce" and so on for a name that holds any spelling of it; else NULL. */
const char *framework_collective(Text name);
/* Whether the bare label of an NVTX range is an operator's name. */
bool framework_is_operator(Text label);
/* Whether an operator works on tensors, and is no part of autograd or of the user's. */
bool framework_is_tensor_operator(Text name);
/* Whether it stands between an operator and the one that a mode or a subclass runs in its place. */
bool framework_redispatches(Text name);
/* Whether it is one of the ranges that old versions of PyTorch filed as operators. */
bool framework_is_annotation(Text name);
/* Whether an operator only gets memory for the one that calls it. */
bool framework_is_allocation_helper(Text name);
/* Whether an operator makes a tensor on another device or of another type. */
bool framework_moves_tensor(Text name);
/* Whether an operator takes a parameter's gradient, and stores or adds it. */
bool framework_accumulates_gradient(Text name);
/* The copies of the parameters that the optimizer of a range keeps at most; 0 if unknown. */
int framework_optimizer_copies(Text range);
/* Whether an instant is the profiler's note to itself. */
bool framework_is_bookkeeping(Text name);
/* Whether a Python file belongs to an installed package or the standard library. */
bool framework_is_library_file(Text path);

/* "MmBackward0" of the operator that wraps it; absent for any other name. */
Text framework_backward_function(Text name);
/* "Linear_3" of the frame that stands for that module; absent for any other name. */
Text framework_module(Text frame);

/* "Linear" of the module "Linear_3". */
Text framework_module_class(Text module);
/* Whether a Python frame only passes a call on to a module, and so stands in every path. */
bool framework_is_plumbing(Text frame);

/* What a call of CUDA's or HIP's waits for before it returns, apart from a copy of its own. */
typedef enum { AWAITS_NOTHING, AWAITS_DEVICE, AWAITS_STREAM, AWAITS_EVENT } Awaited;

Awaited framework_awaits(Text call);
/* Whether a call is a copy that returns only when that is done, whatever its memory. */
bool framework_copies_synchronously(Text call);
/* Whether a call gets memory from the driver or gives it back. */
bool framework_allocates(Text call);
bool framework_launches_graph(Text call);
bool framework_launches_kernel(Text call);
bool framework_begins_capture(Text call);
bool framework_ends_capture(Text call);
/* Whether a call is a copy or a fill. */
bool framework_transfers(Text call);
/* The size in the name of a server's range around a capture, or of its file; else 0. */
int64_t framework_captured_size(Text name);
/* Whether a class of modules is what a compiler cuts a model into, and so no layer. */
bool framework_is_compiled_piece(Text class);
/* Whether a call is one that a program makes only as it starts. */
bool framework_sets_up(Text call);
/* Whether a host event is the compiling or loading of code. */
bool framework_compiles(Text name);

#endif
