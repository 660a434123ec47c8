/* The GPU idles in long gaps while the host does something else. */
#include "gains.h"
#include "stalls.h"

/* Logging and the profiler itself cause a few such gaps in any run. */
#define LEAST_SHARE 0.10

bool check_host_stalls(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_LONG, LEAST_SHARE, &worst, finding))
        return false;
    const Selection *selection = inspection->selection;
    Stall stall = stall_examine(
        selection->catalog, &(Gap){.time = worst.toll.worst.time, .next = worst.toll.worst.event});
    buffer_printf(&finding->text, "%s idles %s in %s. In the longest, %s, the host is ",
                  worst.gpu.text, worst.amount.text,
                  format_counted(worst.toll.count, "long gap").text,
                  format_duration(range_length(stall.time)).text);
    stall_describe(finding, inspection, &stall);
    stall_advise(finding, selection->trace, &stall);
    if (stall.innermost != NO_EVENT)
        finding->target.event = stall.innermost;
    Blamed blamed = blamed_for_idle(inspection, IDLE_LONG, worst.index);
    gain_without_blamed(inspection, finding, &blamed);
    return true;
}
