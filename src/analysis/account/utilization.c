/* The model FLOPs utilization of some periods, and their share of the memory's bandwidth. */
#include "gpuscope/analysis/account.h"

#include "gpuscope/meaning/families.h"

/* With a formula for less of the products' time, the figures would say little. */
#define LEAST_KNOWN_SHARE 0.5

typedef struct {
    int64_t all, known;
} ProductTime;

static void add_period(uint64_t *work, ProductTime *products, FieldReader *reader, Period period)
{
    const Trace *trace = reader->trace;
    WorkList list = trace_work_starting_in(trace, period.gpu, period.time);
    for (const EventId *next = list.first; next < list.end; next++) {
        EventId own = *next;
        bitset_add(work, own);
        if (event_kind(trace, own) != KIND_KERNEL ||
            !family_multiplies(catalog_kernel_sort(reader->catalog, trace->events.name[own]).id))
            continue;
        products->all = saturating_add(products->all, trace->events.duration[own]);
        if (field_reader_costed(reader, own) != NO_EVENT)
            products->known = saturating_add(products->known, trace->events.duration[own]);
    }
}

static Utilization utilization_of(const Efficiency *efficiency, const Periods *periods,
                                  GivenPeaks given)
{
    double memory_time = 0;
    double time = 0;
    FOR_EACH (const Workload, own, efficiency->workloads) {
        double bandwidth = given.bandwidth ? (double)given.bandwidth : peaks_bandwidth(own->peaks);
        time += (double)own->time;
        /* What is faster than the memory allows was in a cache. */
        if (bandwidth > 0)
            memory_time += MIN((double)own->bytes * (double)SECOND / bandwidth, (double)own->time);
    }
    /* Work that beats the peak has other units, as after a what-if that stands for tensor cores. */
    return (Utilization){
        efficiency->peak_time <= time ? efficiency->peak_time / (double)periods->total : 0,
        memory_time / (double)periods->total, 0};
}

Utilization utilization_measure(const Selection *selection, const Periods *periods,
                                GivenPeaks given)
{
    if (!periods->total || !(catalog_contents(selection->catalog) & HAS_SHAPES) ||
        selection->subset->hides_work || catalog_is_blind(selection->catalog))
        return (Utilization){0};
    Subset inside = subset_of_everything(selection->catalog);
    inside.members = bitset_new(selection->trace->events.count);
    AUTO(field_reader_free) FieldReader reader = field_reader_start(selection->catalog);
    ProductTime products = {0};
    for (size_t i = 0; i < periods->list.count; i++)
        add_period(inside.members, &products, &reader, periods->list.items[i]);
    Utilization utilization = {0};
    if (ratio(products.known, products.all) >= LEAST_KNOWN_SHARE) {
        Selection work = selection_of(&inside, ALL_TIME, selection->progress);
        Efficiency efficiency = efficiency_measure(&work, given);
        utilization = utilization_of(&efficiency, periods, given);
        utilization.known_products = ratio(products.known, products.all);
        ARRAY_FREE(efficiency.workloads);
    }
    memory_free(inside.members);
    return utilization;
}
