/* Chosen events, and walks over them. */
#ifndef GPUSCOPE_QUERY_SELECTION_H
#define GPUSCOPE_QUERY_SELECTION_H

#include "gpuscope/query/filter.h"
#include "gpuscope/trace/tree.h"

/* How long a GPU was busy, as unions of intervals, for any range in O(log n).
 *
 * A sweep over the GPU's work in order of start keeps how far each union reaches and how much it
 * covers. The sweep's state is saved every few events, and a query replays from the nearest save.
 */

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
/* A walk from before all work that runs at or after this time. */
GapWalk coverage_before_running(const Coverage *coverage, int64_t time);
bool gap_next(GapWalk *walk, Gap *gap);

/* What the user has chosen. The timeline, every table and the slice take the same Selection.
 *
 * A Subset is the costly half: a bit per event, with indexes over those events. A Selection adds a
 * range of time to it, costs nothing, and is passed by value. */
typedef struct {
    const char *filter; /* in the filter language; may be NULL */
    Range steps;        /* their numbers; NO_TIME for no choice of steps */
} Criteria;

#define EVERYTHING ((Criteria){NULL, NO_TIME})

typedef struct {
    const Catalog *catalog;
    Filter *filter;    /* owned; NULL for none */
    uint64_t *members; /* NULL when every event is one */
    size_t count;
    uint64_t *gpus;    /* a bit for each GPU that is not ruled out; NULL for all */
    bool hides_work;   /* of GPUs that it includes, by more than their steps */
    Range steps;       /* as in the criteria */
    Range step_extent; /* of the chosen steps' work; ALL_TIME without such a choice */
    Messages notes;    /* on terms of the filter that may not do what was meant */
    IntervalTree tree; /* these two only after subset_index() */
    Coverage *coverages;
    Coverage
        *unchosen_too; /* of all work, if steps are chosen and nothing else is hidden; or NULL */
} Subset;

/* NULL on an error or if cancelled. */
Subset *subset_new(const Catalog *catalog, Criteria criteria, int jobs, Progress *progress,
                   Error *error);
/* Needs a trace loaded with NEED_TIMELINE. */
void subset_index(Subset *subset, int jobs);
/* The same from the cache, or into it, for a subset of everything. */
void subset_archive_index(Archive *archive, Subset *subset);
void subset_free(Subset *subset);

/* Every event, for walking over. It has no indexes, and owns nothing. */
static inline Subset subset_of_everything(const Catalog *catalog)
{
    return (Subset){.catalog = catalog,
                    .count = catalog->trace->events.count,
                    .steps = NO_TIME,
                    .step_extent = ALL_TIME};
}

static inline bool subset_has(const Subset *subset, EventId event)
{
    return !subset->members || bitset_has(subset->members, event);
}

/* The first member of [from, end), or `end`. */
static inline EventId subset_next(const Subset *subset, EventId from, EventId end)
{
    return subset->members ? (EventId)bitset_next(subset->members, from, end) : from;
}

/* A place in the order of all events: by start, then by number. */
typedef struct {
    int64_t time;
    EventId event;
} Moment;

/* The nearest member after (`direction` 1) or before (-1) a moment, among `row_count` rows. */
EventId subset_neighbour(const Subset *subset, uint32_t first_row, uint32_t row_count, Moment from,
                         int direction);

typedef struct {
    const Trace *trace;
    const Catalog *catalog;
    const Subset *subset;
    Range range;        /* an event is selected if it is a member and touches this */
    Progress *progress; /* of the work being done with it; may be NULL */
    Stage stage;        /* unless it is STAGE_NONE, only the steps of this stage are judged */
    bool ignores_steps; /* the run is judged as a whole, even if it could be by its steps */
} Selection;

Selection selection_of(const Subset *subset, Range range, Progress *progress);

static inline bool selection_has(const Selection *selection, EventId event)
{
    return subset_has(selection->subset, event) &&
           range_touches(event_range(selection->trace, event), selection->range);
}

/* What busy and idle times are measured over: the range, whose open ends are the GPU work's. */
Range selection_span(const Selection *selection);

/* What a picture of it shows: the span, and chosen steps whole, with their idle time. */
Range selection_drawn_span(const Selection *selection);
/* The length of the span, without the time between the GPU's captures. */
int64_t selection_recorded(const Selection *selection, size_t gpu);
/* The mean of that over the selected GPUs; without any, the span's length. */
int64_t selection_mean_recorded(const Selection *selection);

/* Whether a GPU has work, and is not ruled out. */
bool selection_has_gpu(const Selection *selection, size_t gpu);
size_t selection_gpu_count(const Selection *selection);
/* The unions of a GPU's selected work, and how much of the span they cover. */
const Coverage *selection_coverage(const Selection *selection, size_t gpu);
Covered selection_covered(const Selection *selection, size_t gpu);
/* What a GPU is judged by: its selected work, and with a choice of steps the other steps' too,
 * which may hide a copy or fill a gap. */
const Coverage *selection_all_running(const Selection *selection, size_t gpu);
/* False if the filter rules out this rank, or the GPU with this number; the host's is negative. */
bool selection_has_place(const Selection *selection, int64_t rank, int64_t gpu);
bool selection_has_pool(const Selection *selection, const Pool *pool);
/* Whether a step is among those that the selection touches or names. */
bool selection_has_step(const Selection *selection, const Step *step);

/* Visits selected events, row by row. It ends early if the progress is cancelled.
 *     for (Walk walk = walk_start(selection, kinds); walk_next(&walk);) use(walk.event); */
typedef struct {
    EventId event;
    const Track *track;
    const Selection *selection;
    KindSet kinds;
    EventId next, pause, end;
    uint32_t next_row;
} Walk;

Walk walk_start(const Selection *selection, KindSet kinds);
bool walk_resume(Walk *walk);

static inline bool walk_next(Walk *walk)
{
    const Selection *selection = walk->selection;
    do {
        while ((walk->event = subset_next(selection->subset, walk->next, walk->pause)) <
               walk->pause) {
            walk->next = walk->event + 1;
            if (walk->kinds & KINDS(event_kind(selection->trace, walk->event)))
                return true;
        }
    } while (walk_resume(walk));
    return false;
}

/* Visits the selected events in order of start, by merging the rows. */
typedef struct {
    const Selection *selection;
    ARRAY(Row) heap; /* what is left of each row, the earliest on top */
} Chronology;

Chronology chronology_start(const Selection *selection);
/* NO_EVENT at the end. */
EventId chronology_next(Chronology *chronology);
void chronology_free(Chronology *chronology);

#endif
