/* What the views of the call tree share. */
#ifndef GPUSCOPE_ANALYSIS_CALLS_SCOPES_H
#define GPUSCOPE_ANALYSIS_CALLS_SCOPES_H

#include "gpuscope/analysis/totals.h"

/* The selected GPU work by when it was launched, to be summed over any stretch of a thread in O(log
 * n). */
typedef struct {
    int64_t time; /* summed */
    Range extent; /* NO_TIME if there is no work */
} Launched;

typedef struct {
    int64_t start;  /* of the launch */
    EventId thread; /* the first event of its track */
    EventId work;
} LaunchPlace;

typedef struct {
    const Trace *trace;
    ARRAY(LaunchPlace) places; /* by thread, then by the launch's start */
    Launched *sums;            /* a binary tree whose leaves are the places; its root is 1 */
} LaunchIndex;

/* It holds only the launches of threads that have crossed scopes. */
LaunchIndex launch_index_build(const Selection *selection);
void launch_index_free(LaunchIndex *index);
/* The work of the thread's launches that lie within the time. */
Launched launch_index_sum(const LaunchIndex *index, const Track *thread, Range time);

/* The one call tree: the scopes of a selection, each with the GPU work launched inside it.
 *
 * A scope counts if it is selected or launched selected work. If the selection has no GPU work at
 * all, as when a filter names an operator, everything that selected scopes launched is taken. */
#define NO_SCOPE UINT32_MAX

/* Which events are the tree's scopes, and how they are put together. */
typedef struct {
    KindSet kinds;
    Reach reach;
    AncestorTest is_scope; /* NULL for all of those kinds */
    /* Siblings with one key are one scope, so that a tree of any trace is small. With NULL, each
     * event is its own. */
    uint32_t (*merge_key)(const void *context, EventId event);
    const void *context;
    bool is_of_work_alone; /* scopes without selected work are left out */
    bool projects;         /* each scope gets the time that its work spans */
} ScopeRule;

/* For the operators or the ranges, one by one, on their own threads. */
static inline ScopeRule scope_rule_of(Kind kind)
{
    return (ScopeRule){.kinds = KINDS(kind), .reach = ON_ITS_THREAD};
}

typedef struct {
    EventId event;   /* the first, if it is merged */
    uint32_t parent; /* an earlier scope, or NO_SCOPE */
    int64_t gpu, self_gpu;
} Scope;

/* Kept apart from the Scope, which there may be one of for every third event. */
typedef struct {
    bool counts : 1;
    bool has_work : 1; /* at any depth */
} ScopeMarks;

/* What a merged scope stands for. */
typedef struct {
    int64_t calls, cpu;
    int64_t launched; /* the pieces of work that make up its `self_gpu` */
} MergedCalls;

typedef struct {
    ScopeRule rule;
    ARRAY(Scope) list;
    ARRAY(ScopeMarks) marks;
    ARRAY(Range) projected;    /* from first work to last, if the rule projects */
    ARRAY(MergedCalls) merged; /* one for each scope, if they are merged */
    Totals outside;            /* the selected work that is in no scope */
    uint32_t *numbers;         /* for each event, its scope plus one */
    Ancestry ancestry;
    Subset everything;
    Selection work;  /* what the GPU work was taken from */
    uint64_t *taken; /* a bit for each piece of it that was; NULL for all */
    IndexArray chain;
    Interner keys;
} Scopes;

/* The scopes must not move afterwards. */
void scopes_collect(Scopes *scopes, const Selection *selection, ScopeRule rule);
void scopes_free(Scopes *scopes);
/* The innermost scope around an event, or NO_SCOPE. */
uint32_t scopes_around(Scopes *scopes, EventId event);

static inline bool scopes_took(const Scopes *scopes, EventId work)
{
    return !scopes->taken || bitset_has(scopes->taken, work);
}

static inline bool scope_counts(const Scopes *scopes, size_t scope)
{
    return scopes->marks.items[scope].counts;
}

#endif
