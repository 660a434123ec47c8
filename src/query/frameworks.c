/* The names that frameworks use, as tables and tests. */
#include "gpuscope/query/frameworks.h"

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
    "^step\\[[A-Z]|^execute_\\w*context_\\d",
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

bool framework_is_optimizer_kernel(const char *name)
{
    static const char *const signs[] = {
        "multi_tensor_apply",  "adam", "sgd", "adagrad", "rmsprop", "ApplyMomentum",
        "ApplyGradientDescent"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]) && !strcasestr(name, "hadamard"))
            return true;
    return false;
}

bool framework_is_host_collective(Text name)
{
    return text_starts(name, "gloo:") && !text_starts(name, "gloo:send") &&
           !text_starts(name, "gloo:recv");
}

bool framework_is_operator(Text label)
{
    return text_starts(label, "aten::") || text_starts(label, "autograd::") ||
           text_starts(label, "torch::autograd::");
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

bool framework_is_bookkeeping(Text name)
{
    return text_starts(name, "Iteration Start: ") || text_is(name, "Record Window End");
}

bool framework_is_library_file(Text path)
{
    static const char *const directories[] = {"site-packages/", "dist-packages/", "/lib/python"};
    /* PyTorch cuts the directory of installed packages off its frames. */
    static const char *const prefixes[] = {
        "torch/",    "triton/",          "numpy/",        "jax/",         "paddle/",
        "<",         "threading.py",     "contextlib.py", "functools.py", "runpy.py",
        "typing.py", "multiprocessing/", "concurrent/",   "asyncio/",     "/tmp/torchinductor"};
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
