/* The names that frameworks use, as tables and tests. */
#include "gpuscope/meaning/frameworks.h"

#include <ctype.h>

#include "gpuscope/base/arithmetic.h"

#define RANGE_KINDS KINDS(KIND_RANGE)

/* Operators match only the frameworks' own labels, since many have "backward" or "forward" in their
 * names. */
const PhaseRule phase_rules[] = {
    {PHASE_DATA, NAMED_KINDS, "^(?:enumerate\\(DataLoader\\)|IteratorGetNext$)"},
    {PHASE_OPTIMIZER, NAMED_KINDS, "^Optimizer\\.(?:step|zero_grad)#"},
    {PHASE_NONE, RANGE_KINDS, "(?i)(?:forward|fwd).?(?:and.)?(?:backward|bwd)"},
    {PHASE_DATA, RANGE_KINDS,
     "(?i)data.?(?:load|fetch)|(?:load|get|next|fetch).?(?:data|batch)\\b|^data$"},
    {PHASE_BACKWARD, RANGE_KINDS, "(?i)(?<![a-z])(?:backward|backprop)|^bwd$"},
    {PHASE_FORWARD, RANGE_KINDS, "(?i)(?<![a-z])forward|^fwd$"},
    {PHASE_OPTIMIZER, RANGE_KINDS,
     "(?i)(?<![a-z])(?:optimi[sz]er|optim.step|opt.step|weight.update)"},
};

const size_t phase_rule_count = COUNT_OF(phase_rules);

/* A name may start with its NVTX domain. */
const char *const step_patterns[] = {
    "^Profiler?Step#(\\d+)$",
    "(?i)^(?:[\\w.]+:)?(?:(?:train|training|global)[ _-]?)?(?:step|batch|iter|iteration)[ "
    "_#:=-]*(\\d+)$",
    "^model_run$|^step\\[[A-Z]|^execute_\\w*context_\\d",
    "(?i)^(?:[\\w.]+:)?(?:(?:train|training)[ _-]?(?:step|batch)|step|iteration)$",
    "(?i)^(?:[\\w.]+:)?(?:forward[ _])?(?:prefill|decode)(?:[ _]step|[ "
    "_\\[(]+(?:bs|batch|\\d).*)?$",
};

const size_t step_pattern_count = COUNT_OF(step_patterns);

bool framework_names_autograd_thread(Text thread)
{
    return text_find(thread, "pt_autograd");
}

bool framework_is_pytorch_kernel(Text name)
{
    return text_find(name, "at::native::");
}

static bool holds_any(const char *name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(name, parts[i]))
            return true;
    return false;
}

bool framework_shows_network(const char *name)
{
    static const char *const signs[] = {
        "at::native", "aten::",    "cudnn",     "miopen",      "tensorflow", "phi::",  "triton",
        "fusion",     "softmax",   "attention", "attn",        "fmha",       "flash_", "flashinfer",
        "layer_norm", "layernorm", "batchnorm", "rms_norm",    "rmsnorm",    "relu",   "gelu",
        "silu",       "_trt",      "__myl_",    "onnxruntime", "mul_mat",    "mxnet",  "caffe"};
    return holds_any(name, signs, COUNT_OF(signs));
}

bool framework_is_library_kernel(const char *name)
{
    static const char *const signs[] = {
        "at::",         "cutlass", "cublas",  "cudnn",     "cusparse", "cusolver",
        "_fft",         "xmma",    "nvjet",   "Cijk_",     "thrust::", "cub::",
        "rocprim",      "rocblas", "miopen",  "ck_tile::", "ck::",     "triton_",
        "tensorflow::", "Eigen::", "flash",   "fmha",      "vllm::",   "gemm_kernel<",
        "volta_",       "turing_", "ampere_", "maxwell_",  "fusion"};
    return holds_any(name, signs, COUNT_OF(signs));
}

int64_t framework_copied_bytes(Text kernel)
{
    int64_t bytes = 0;
    if (!text_integer_after(kernel, "OpaqueType<", &bytes))
        text_integer_after(kernel, "OpaqueType<(unsigned int)", &bytes);
    return MAX(bytes, 0);
}

bool framework_copies_many_tensors(const char *name)
{
    return strstr(name, "multi_tensor_apply") && strstr(name, "::Copy<");
}

bool framework_is_optimizer_kernel(const char *name)
{
    static const char *const signs[] = {
        "multi_tensor_apply",  "adam", "sgd", "adagrad", "rmsprop", "ApplyMomentum",
        "ApplyGradientDescent"};
    return holds_any(name, signs, COUNT_OF(signs)) && !strcasestr(name, "hadamard") &&
           !framework_copies_many_tensors(name);
}

bool framework_communicates_on_host(Text name)
{
    /* Older versions of Nsight Systems record MPI as ranges in a domain of that name. */
    return text_starts(name, "gloo:") || text_starts(name, "MPI_") || text_starts(name, "MPI:MPI_");
}

bool framework_is_host_collective(Text name)
{
    const char *collective =
        framework_communicates_on_host(name) ? framework_collective(name) : NULL;
    if (text_starts(name, "gloo:"))
        return !framework_is_point_to_point(collective);
    /* The others of MPI let some ranks go on at once, as do those that only start one. */
    return collective && !text_find(name, "MPI_I") &&
           (text_starts(text_of(collective), "all_") || strcmp(collective, "barrier") == 0);
}

bool framework_returns_early(Text name)
{
    return text_find(name, "MPI_I") || text_ends(name, "MPI_Send") || text_ends(name, "MPI_Bsend");
}

bool framework_requests_collective(Text name)
{
    return text_starts(name, "nccl:") || text_starts(name, "NCCL:nccl");
}

bool framework_is_point_to_point(const char *collective)
{
    return collective && (strstr(collective, "send") || strstr(collective, "recv"));
}

const char *framework_collective(Text name)
{
    /* In lower case and without underscores or hyphens. One that holds another comes before it. */
    static const char *const spellings[][2] = {{"allreduce", "all_reduce"},
                                               {"crossdevicereduce", "all_reduce"},
                                               {"allgather", "all_gather"},
                                               {"reducescatter", "reduce_scatter"},
                                               {"alltoall", "all_to_all"},
                                               {"broadcast", "broadcast"},
                                               {"bcast", "broadcast"},
                                               {"sendrecv", "send_recv"},
                                               {"send", "send"},
                                               {"recv", "recv"},
                                               {"barrier", "barrier"},
                                               {"reduce", "reduce"},
                                               {"gather", "gather"},
                                               {"scatter", "scatter"},
                                               {"mpiwait", "wait"}};
    AUTO(buffer_free) Buffer plain = {0};
    for (size_t i = 0; i < name.length; i++)
        if (name.bytes[i] != '_' && name.bytes[i] != '-')
            buffer_add_char(&plain, (char)tolower((unsigned char)name.bytes[i]));
    const char *collective = NULL;
    for (size_t i = 0; i < COUNT_OF(spellings) && !collective; i++)
        if (strstr(buffer_text(&plain), spellings[i][0]))
            collective = spellings[i][1];
    return collective;
}

bool framework_is_operator(Text label)
{
    return text_starts(label, "aten::") || text_starts(label, "autograd::") ||
           text_starts(label, "torch::autograd::");
}

bool framework_is_tensor_operator(Text name)
{
    return text_starts(name, "aten::");
}

bool framework_redispatches(Text name)
{
    return text_is(name, "PythonDispatchMode") || text_is(name, "PythonSubclass");
}

bool framework_is_annotation(Text name)
{
    return text_starts(name, "ProfilerStep#") || text_starts(name, "Optimizer.") ||
           text_starts(name, "enumerate(DataLoader)");
}

bool framework_is_allocation_helper(Text name)
{
    return text_starts(name, "aten::empty") || text_is(name, "aten::resize_");
}

bool framework_moves_tensor(Text name)
{
    return text_is(name, "aten::_to_copy") || text_is(name, "aten::to");
}

bool framework_accumulates_gradient(Text name)
{
    return text_is(name, "torch::autograd::AccumulateGrad");
}

int framework_optimizer_copies(Text range)
{
    if (text_holds_any(range, "Adam LAMB Lamb Adadelta Rprop"))
        return 2;
    return text_holds_any(range, "SGD RMSprop Adagrad Lion Muon");
}

bool framework_is_bookkeeping(Text name)
{
    return text_starts(name, "Iteration Start: ") || text_is(name, "Record Window End");
}

bool framework_is_library_file(Text path)
{
    static const char *const directories[] = {"site-packages/", "dist-packages/", "/lib/python"};
    /* PyTorch cuts the directory of installed packages off its frames. */
    static const char *const prefixes[] = {"torch/",       "triton/",       "numpy/",
                                           "jax/",         "paddle/",       "<",
                                           "threading.py", "contextlib.py", "functools.py",
                                           "runpy.py",     "typing.py",     "multiprocessing/",
                                           "concurrent/",  "asyncio/",      "/tmp/torchinductor",
                                           "IPython/",     "ipykernel/",    "ipykernel_launcher.py",
                                           "tornado/",     "traitlets/",    "jupyter_client/",
                                           "zmq/"};
    if (text_starts(path, "<ipython-input-"))
        return false;
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (text_find(path, directories[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(path, prefixes[i]))
            return true;
    return false;
}

Text framework_backward_function(Text name)
{
    return text_after(name, "autograd::engine::evaluate_function: ");
}

Text framework_module(Text frame)
{
    static const char prefix[] = "nn.Module: ";
    return text_starts(frame, prefix) ? text_after(frame, prefix) : (Text){0};
}

Text framework_module_class(Text module)
{
    size_t length = module.length;
    while (length && is_digit(module.bytes[length - 1]))
        length--;
    bool is_numbered = length > 1 && length < module.length && module.bytes[length - 1] == '_';
    return is_numbered ? (Text){module.bytes, length - 1} : module;
}

bool framework_is_plumbing(Text frame)
{
    return text_find(frame, "torch/nn/modules/module.py(") &&
           (text_ends(frame, "_call_impl") || text_ends(frame, ": inner"));
}

/* What follows the prefix of a runtime's or driver's call; absent for any other name. */
static Text call_stem(Text call)
{
    static const char *const prefixes[] = {"cuda", "cu", "hip"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(call, prefixes[i]))
            return text_before(text_after(call, prefixes[i]), "_");
    return (Text){0};
}

Awaited framework_awaits(Text call)
{
    Text stem = call_stem(call);
    if (text_is_listed(stem,
                       "DeviceSynchronize ThreadSynchronize CtxSynchronize Free FreeHost HostFree "
                       "MemFree DeviceReset"))
        return AWAITS_DEVICE;
    if (text_is(stem, "StreamSynchronize"))
        return AWAITS_STREAM;
    bool is_level_zero = text_starts(call, "ze") && text_ends(call, "Synchronize");
    return text_is(stem, "EventSynchronize") || is_level_zero ? AWAITS_EVENT : AWAITS_NOTHING;
}

bool framework_copies_synchronously(Text call)
{
    return text_find(call, "Memcpy") && !text_find(call, "Async");
}

bool framework_allocates(Text call)
{
    return text_is_listed(
        call_stem(call),
        "Malloc Free MallocHost HostAlloc HostMalloc FreeHost HostFree MallocManaged "
        "MallocPitch HostRegister HostUnregister MemAlloc MemFree MemHostAlloc "
        "MemFreeHost MemCreate MemMap MemUnmap MemRelease MemSetAccess");
}

bool framework_sets_up(Text call)
{
    return text_is_listed(
        call_stem(call), "Init CtxCreate DevicePrimaryCtxRetain StreamCreate StreamCreateWithFlags "
                         "StreamCreateWithPriority GetDeviceProperties DeviceEnablePeerAccess");
}

bool framework_launches_graph(Text call)
{
    return text_is(call_stem(call), "GraphLaunch");
}

bool framework_launches_kernel(Text call)
{
    return text_is_listed(call_stem(call),
                          "LaunchKernel LaunchKernelEx LaunchKernelExC LaunchCooperativeKernel "
                          "ModuleLaunchKernel ExtModuleLaunchKernel");
}

bool framework_begins_capture(Text call)
{
    return text_starts(call_stem(call), "StreamBeginCapture");
}

bool framework_ends_capture(Text call)
{
    return text_is(call_stem(call), "StreamEndCapture");
}

bool framework_transfers(Text call)
{
    return text_starts(call_stem(call), "Memcpy") || text_starts(call_stem(call), "Memset");
}

int64_t framework_captured_size(Text name)
{
    int64_t size = 0;
    if (text_starts(name, "capture_") || text_starts(name, "bs_"))
        text_integer(text_after(name, "_"), &size);
    if (!size)
        text_integer_after(name, "_bs_", &size);
    return MAX(size, 0);
}

bool framework_is_compiled_piece(Text class)
{
    return text_is(class, "GraphModule");
}

bool framework_compiles(Text name)
{
    static const char *const signs[] = {"(dynamo_timed)",
                                        "entire_frame_compile",
                                        "_dynamo/convert_frame.py",
                                        "triton/compiler/compiler.py",
                                        "XlaCompile",
                                        "XlaPassPipeline",
                                        "backend_compile",
                                        "Module Loading",
                                        "Function Loading"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_find(name, signs[i]))
            return true;
    return text_starts(call_stem(name), "ModuleLoad") ||
           text_starts(call_stem(name), "LibraryLoad");
}

bool framework_ends_together(const char *collective)
{
    return !collective || text_starts(text_of(collective), "all_") ||
           strcmp(collective, "reduce_scatter") == 0 || strcmp(collective, "barrier") == 0;
}
