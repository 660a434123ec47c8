/* The GPU finishes its work faster than the host can launch more. */
#include "inspection.h"

#define LEAST_SHARE 0.20

bool check_launch_bound(const Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_SHORT, LEAST_SHARE, &worst, finding))
        return false;
    buffer_printf(&finding->text,
                  "%s idles %s in %s, waiting for the next launch. Use larger batches, fusion or "
                  "CUDA graphs.",
                  worst.gpu.text, worst.amount.text,
                  format_counted(worst.cost.count, "short gap").text);
    return true;
}
