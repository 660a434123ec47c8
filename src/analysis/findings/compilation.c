/* The GPU idles while code is compiled or loaded, after start-up. */
#include "gains.h"

bool check_compilation(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_COMPILING, LEAST_GAIN_SHARE, &worst, finding))
        return false;
    const Trace *trace = inspection->selection->trace;
    EventId event = worst.toll.worst.event;
    Value step = field_get(&inspection->reader, "step", event);
    buffer_printf(&finding->text, "%s idles %s while code is compiled or loaded, longest in ",
                  worst.gpu.text, worst.amount.text);
    finding_add_name(finding, inspection, event);
    if (step.is_present)
        buffer_printf(&finding->text, " in step %lld", (long long)step.integer);
    buffer_add(&finding->text,
               event_kind(trace, event) == KIND_API
                   ? ". Run every kernel once before it matters, or set CUDA_MODULE_LOADING=EAGER."
                   : ". New shapes usually cause that: pad them to a few sizes or mark them "
                     "dynamic. In PyTorch, TORCH_LOGS=recompiles says why.");
    finding_set_origin(finding, inspection, event);
    Blamed blamed = blamed_for_idle(inspection, IDLE_COMPILING, worst.index);
    gain_without_blamed(inspection, finding, &blamed);
    return true;
}
