/* The GPU idles while memory is got from the driver and given back. */
#include "gains.h"

static const char *advice_for(const Trace *trace, const Blamed *blamed)
{
    bool frees = false;
    for (size_t i = 0; i < blamed->count; i++)
        frees |= strstr(event_name(trace, blamed->tolls[i].worst.event), "Free") != NULL;
    if (!frees)
        return "Nothing is freed, so this may end once enough is allocated; allocate it "
               "beforehand.";
    if (trace->kind_counts[KIND_OP])
        return "Let the caching allocator keep its memory: drop empty_cache(), and if memory is "
               "tight, set expandable_segments:True.";
    return "Allocate once and reuse the memory, or take it from a pool.";
}

bool check_allocator_churn(Inspection *inspection, Finding *finding)
{
    WorstGpu worst;
    if (!inspection_find_idle(inspection, IDLE_ALLOCATING, LEAST_GAIN_SHARE, &worst, finding))
        return false;
    const Trace *trace = inspection->selection->trace;
    Blamed blamed = blamed_for_idle(inspection, IDLE_ALLOCATING, worst.index);
    buffer_printf(&finding->text, "%s idles %s in %s of ", worst.gpu.text, worst.amount.text,
                  format_counted(worst.toll.count, "call").text);
    for (size_t i = 0; i < blamed.count; i++) {
        if (i)
            buffer_add(&finding->text, i + 1 < blamed.count ? ", " : " and ");
        finding_add_name(finding, inspection, blamed.tolls[i].worst.event);
    }
    buffer_printf(&finding->text, ". %s", advice_for(trace, &blamed));
    finding_set_origin(finding, inspection, blamed.tolls[0].worst.event);
    gain_without_blamed(inspection, finding, &blamed);
    return true;
}
