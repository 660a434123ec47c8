/* The GPU finishes its kernels faster than the host can launch them. */
#include "gains.h"
#include "gpuscope/meaning/frameworks.h"

/* Every model has some runs of small kernels; only beyond this do they set the pace. */
#define LEAST_SHARE 0.15

static bool replays_graphs(const Trace *trace)
{
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & KINDS(KIND_API)) &&
            framework_launches_graph(text_of(trace_text(trace, name))))
            return true;
    return false;
}

bool check_launch_bound(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_SHORT, LEAST_SHARE, &worst, finding))
        return false;
    const Trace *trace = inspection->selection->trace;
    Covered covered = coverage_within(selection_all_running(inspection->selection, worst.index),
                                      inspection->span);
    buffer_printf(
        &finding->text, "%s idles %s in %s before late launches; its work takes %s on average. %s",
        worst.gpu.text, worst.amount.text, format_counted(worst.toll.count, "short gap").text,
        format_duration(rounded_mean(covered.time[UNION_BUSY], covered.starts)).text,
        replays_graphs(trace) ? "Graphs are replayed already, so cut what the host does between "
                                "them, or use larger batches."
                              : "Fuse kernels, use larger batches, or replay a CUDA graph.");
    if (trace->kind_counts[KIND_PYTHON])
        buffer_add(&finding->text, " Recording stacks slows the host, so check without.");
    finding_set_origin(finding, inspection, worst.toll.worst.event);
    gain_without(inspection, finding, LAUNCH_OVERHEAD);
    return true;
}
