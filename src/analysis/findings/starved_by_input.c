/* The GPU idles while the host loads data. */
#include "inspection.h"

#define LEAST_SHARE 0.10

bool check_starved_by_input(const Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_STARVED, LEAST_SHARE, &worst, finding))
        return false;
    buffer_printf(&finding->text,
                  "%s idles %s while the host is in data loading (\"%.60s\"). Add loader workers "
                  "or prefetch.",
                  worst.gpu.text, worst.amount.text,
                  event_name(inspection->selection->trace, worst.cost.worst.event));
    return true;
}
