/* What the files that read a memory snapshot share. */
#ifndef GPUSCOPE_FORMATS_SNAPSHOT_HISTORY_H
#define GPUSCOPE_FORMATS_SNAPSHOT_HISTORY_H

#include "../collector.h"
#include "pickle.h"

/* The source line that a stack of a memory snapshot is blamed on. */
typedef struct {
    const Pickle *pickle;
    Builder *builder;
    NumberMap known; /* origins as numbers, by the address of a stack's items */
} StackOrigins;

#define NO_PYTHON_FRAME "(no Python frame, as in a backward pass)"

typedef struct {
    NameId line;
    Phase phase;
} StackOrigin;

/* Of an entry or a block. Zeros if it has no frames. */
StackOrigin origins_find(StackOrigins *origins, const Pickled *holder);

/* Turns one device's part of a memory snapshot into allocations. */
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
