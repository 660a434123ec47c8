/* How long a GPU was busy, as unions of intervals, for any range in O(log n).
 *
 * A sweep over the GPU's work in order of start keeps how far each union reaches and how much it
 * covers. The sweep's state is saved every few events, and a query replays from the nearest save.
 */
#ifndef GPUSCOPE_QUERY_COVERAGE_H
#define GPUSCOPE_QUERY_COVERAGE_H

#include "gpuscope/query/catalog.h"

/* The first three are the classes. */
typedef enum {
    UNION_COMPUTE,
    UNION_COMM,
    UNION_MEMORY,
    UNION_KERNELS,
    UNION_BUSY,
    UNION_COUNT
} Union;

typedef struct {
    int64_t time[UNION_COUNT];
    int64_t starts; /* how many events started */
} Covered;

typedef struct {
    Covered covered;
    int64_t reach[UNION_COUNT];
} Sweep;

typedef struct {
    const Catalog *catalog;
    const Gpu *gpu;
    const uint64_t *members; /* borrowed; NULL for all */
    Sweep *saves;
    int64_t *save_times;
    size_t save_count;
} Coverage;

void coverage_build(Coverage *coverage, const Catalog *catalog, const Gpu *gpu,
                    const uint64_t *members);
void coverage_free(Coverage *coverage);

/* Of all time before `time`. */
Covered coverage_until(const Coverage *coverage, int64_t time);
Covered coverage_within(const Coverage *coverage, Range range);
Covered covered_between(const Covered *earlier, const Covered *later);

/* The time in which both communication and computation ran. */
static inline int64_t covered_overlap(const Covered *covered)
{
    return covered->time[UNION_COMPUTE] -
           (covered->time[UNION_KERNELS] - covered->time[UNION_COMM]);
}

/* The time in which a class is what the GPU does: where classes overlap, computation counts before
 * communication, which spins while it waits, and both before copies. The three add up to busy time.
 */
static inline int64_t covered_exposed(const Covered *covered, WorkClass work_class)
{
    if (work_class == CLASS_COMPUTE)
        return covered->time[UNION_COMPUTE];
    if (work_class == CLASS_COMM)
        return covered->time[UNION_KERNELS] - covered->time[UNION_COMPUTE];
    return covered->time[UNION_BUSY] - covered->time[UNION_KERNELS];
}

/* The class that is what the GPU does for the longest. */
static inline WorkClass covered_dominant_class(const Covered *covered)
{
    WorkClass dominant = CLASS_COMPUTE;
    for (WorkClass other = CLASS_COMM; other < CLASS_COUNT; other++)
        if (covered_exposed(covered, other) > covered_exposed(covered, dominant))
            dominant = other;
    return dominant;
}

/* The time in which copies and fills ran behind kernels. */
static inline int64_t covered_hidden_memory(const Covered *covered)
{
    return covered->time[UNION_MEMORY] - covered_exposed(covered, CLASS_MEMORY);
}

/* A time in which the GPU ran nothing, and the work that ended it. */
typedef struct {
    Range time;
    EventId next;
    bool hides_work; /* the GPU was running something that is not a member */
} Gap;

/* Walks the gaps between work that end in or after `range`, until one starts after it. */
typedef struct {
    const Coverage *coverage;
    size_t position;
    int64_t reach;
    Range range;
    int64_t hidden_reach;
} GapWalk;

GapWalk coverage_gaps(const Coverage *coverage, Range range);
bool gap_next(GapWalk *walk, Gap *gap);

#endif
