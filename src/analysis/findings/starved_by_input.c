/* The GPU idles while the host loads data. */
#include "gains.h"

/* A loader that keeps up still costs a few percent, for taking each batch from its queue. */
#define LEAST_SHARE 0.05

bool check_starved_by_input(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_STARVED, LEAST_SHARE, &worst, finding))
        return false;
    const Trace *trace = inspection->selection->trace;
    EventId event = worst.toll.worst.event;
    buffer_printf(&finding->text, "%s idles %s while the host is in data loading (", worst.gpu.text,
                  worst.amount.text);
    finding_add_name(finding, inspection, event);
    buffer_add(&finding->text, strstr(event_name(trace, event), "SingleProcess")
                                   ? "). The loader has no workers: set num_workers and pin_memory."
                                   : "). Add loader workers or prefetch.");
    finding_set_origin(finding, inspection, event);
    Blamed blamed = blamed_for_idle(inspection, IDLE_STARVED, worst.index);
    gain_without_blamed(inspection, finding, &blamed);
    return true;
}
