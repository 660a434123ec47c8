/* Turns one device's part of a memory snapshot into allocations. */
#ifndef GPUSCOPE_FORMATS_SNAPSHOT_HISTORY_H
#define GPUSCOPE_FORMATS_SNAPSHOT_HISTORY_H

#include "../collector.h"
#include "origins.h"

typedef struct {
    Collector collector;
    const Pickle *pickle;
    StackOrigins origins;
    int64_t first_time; /* of any entry; TIME_LIMIT if they have no times */
    Range extent;       /* of what has been added */
    bool lacks_entries; /* the levels do not add up */

} SnapshotLoader;

/* `segments` are the device's own, as they were at the end. `entries` may be none. */
void history_read(SnapshotLoader *loader, int64_t device, const IndexArray *segments,
                  const Pickled *entries);

/* In nanoseconds; TIME_LIMIT if the entry has none. */
int64_t history_time(const Pickle *pickle, const Pickled *entry);

#endif
