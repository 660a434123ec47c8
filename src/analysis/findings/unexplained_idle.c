/* Idle time that the recording gives no cause for. It is reported so that it is not overlooked. */
#include "gains.h"

/* Back-to-back small kernels leave up to this much between them. */
#define LEAST_SHARE 0.20

static void add_faults(Buffer *text, const Trust *trust, FaultSet faults)
{
    const char *opening = " The recording is at fault: ";
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!(faults & FAULTS(fault)))
            continue;
        buffer_add(text, opening);
        trust_add_fault(text, trust, fault);
        opening = "; and ";
    }
    buffer_add(text, ".");
}

bool check_unexplained_idle(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_UNEXPLAINED, LEAST_SHARE, &worst, finding))
        return false;
    const Catalog *catalog = inspection->selection->catalog;
    Buffer *text = &finding->text;
    int64_t turnarounds = inspection->turnarounds[worst.index];
    buffer_printf(text, "%s shows no work for %s.", worst.gpu.text, worst.amount.text);
    if (catalog_is_blind(catalog))
        add_faults(text, &catalog->trust, catalog->trust.faults & BLINDING_FAULTS);
    else if (turnarounds > worst.toll.time / 2)
        buffer_printf(text,
                      " Of that, %s lies in brief gaps between work that was launched in time, so "
                      "fewer and larger kernels would help.",
                      format_duration(turnarounds).text);
    else if (catalog->trust.faults)
        add_faults(text, &catalog->trust, catalog->trust.faults);
    else if (!catalog->trace->kind_counts[KIND_API])
        buffer_add(text, " Record the API calls too, to see whether the host is late.");
    else if (worst.toll.worst.event != NO_EVENT &&
             event_link(catalog->trace, worst.toll.worst.event) != NO_EVENT)
        buffer_printf(text,
                      " In the longest gap, %s, work had been launched and did not start: another "
                      "process may have held the GPU, or it ran work that was not recorded.",
                      format_duration(range_length(worst.toll.worst.time)).text);
    else
        buffer_add(text, " No late launch explains it; the idle view lists the gaps.");
    if (!catalog_is_blind(catalog))
        gain_at_most(inspection, finding);
    return true;
}
