/* The GPU idles in long gaps while the host does something else. */
#include "gpuscope/analysis/gaps.h"
#include "inspection.h"

#define LEAST_SHARE 0.25

bool check_host_stalls(const Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_LONG, LEAST_SHARE, &worst, finding))
        return false;
    Gap longest = {.time = worst.cost.worst.time, .next = worst.cost.worst.event};
    Buffer host = {0};
    gap_add_host_activity(&host, inspection->selection->catalog, &longest);
    buffer_printf(&finding->text, "%s idles %s in %s. In the longest, %s, the host is in %.80s.",
                  worst.gpu.text, worst.amount.text,
                  format_counted(worst.cost.count, "long gap").text,
                  format_duration(range_length(longest.time)).text,
                  host.length ? host.bytes : "nothing that was traced");
    buffer_free(&host);
    return true;
}
