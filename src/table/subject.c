/* The subject of an event. */
#include "gpuscope/table/table.h"

Subject family_subject(Family family)
{
    if (family == FAMILY_COMMUNICATION || family == FAMILY_OTHER)
        return class_subject(family == FAMILY_OTHER ? CLASS_COMPUTE : CLASS_COMM);
    return (Subject){(uint8_t)(TOPIC_FAMILY + family), 0};
}

Subject event_subject(const Catalog *catalog, EventId event)
{
    const Trace *trace = catalog->trace;
    Kind kind = event_kind(trace, event);
    Subject subject = {KINDS(kind) & (SCOPE_KINDS | KINDS(KIND_API)) ? TOPIC_HOST : TOPIC_OTHER, 0};
    if (kind == KIND_KERNEL)
        subject = family_subject(catalog_kernel_sort(catalog, trace->events.name[event]).id);
    else if (kind_is_work(kind))
        subject = class_subject(catalog_class(catalog, event));
    subject.name_hash =
        (uint8_t)(trace->names.stored.entries.items[trace->events.name[event]].hash >> 8);
    return subject;
}
