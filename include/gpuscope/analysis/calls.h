/* Time by place in the call tree. */
#ifndef GPUSCOPE_ANALYSIS_CALLS_H
#define GPUSCOPE_ANALYSIS_CALLS_H

#include "gpuscope/analysis/totals.h"

/* The call tree by name, from the top down: frames, modules, ranges and operators. */
#define NO_BRANCH UINT32_MAX

/* The calls of one name at one place in the tree. */
typedef struct {
    const char *name;
    EventId first;   /* NO_EVENT for a scope that work states, and for the root of work outside all
                        others */
    uint32_t parent; /* an earlier branch, or NO_BRANCH */
    int64_t count, cpu, gpu, self_gpu;
    int64_t backward; /* by module, the part of `gpu` that autograd launched */
    bool is_numbered; /* the names of its calls differ in a last number */
    /* By module, where `Layer_0` to `Layer_23` are the members of one branch: their GPU times, and
     * the one that takes the most. */
    Totals member_times;
    uint32_t slowest;
} Branch;

typedef ARRAY(Branch) Branches;

typedef struct {
    Branches branches; /* the roots hold all selected work */
    Branches members;  /* the parent of each is the branch that it is merged into */
    Interner names;
} CallTree;

typedef enum { TREE_OF_CALLS, TREE_OF_MODULES, TREE_DOWN_TO_WORK } TreeForm;

/* What autograd's threads do is under what their main thread waits in; by module, it is under the
 * module of its forward operator. */
CallTree call_tree_measure(const Selection *selection, TreeForm form);
void call_tree_free(CallTree *tree);

/* The CPU and GPU time of operators, as PyTorch's key_averages() counts it. */
typedef struct {
    Totals cpu, gpu; /* over its calls */
    int64_t self_cpu, self_gpu;
} OperatorTimes;

/* GPU work of one name that the operators of one group launched themselves. */
typedef struct {
    uint32_t group;
    EventId first;
    int64_t count, time;
} OperatorWork;

/* An operator that has no event on the host, and is known from the work that names it. */
typedef struct {
    NameId name;
    Totals gpu;
} StatedOperator;

typedef struct {
    ARRAY(OperatorTimes) groups;  /* one for each of the grouper's */
    ARRAY(StatedOperator) stated; /* as groups, they are numbered after those */
    ARRAY(OperatorWork) work;
} Operators;

Operators operators_measure(const Selection *selection, Grouper *grouper);
void operators_free(Operators *operators);

/* The CPU and GPU time inside NVTX and user ranges. */

/* The ranges of one name, at one place in the tree. */
typedef struct {
    EventId first;
    uint32_t parent; /* an earlier branch, or NO_BRANCH */
    Totals cpu, gpu;
    int64_t outermost_cpu;  /* of the calls that no other selected range holds */
    int64_t gpu_span;       /* summed over the ranges: from their first work to their last */
    bool has_several_names; /* which differ in a last number */
} RangeBranch;

typedef ARRAY(RangeBranch) RangeTree;

/* A flat tree has one root for each name. The caller frees the array. */
RangeTree ranges_measure(const Selection *selection, bool is_flat);

/* GPU work by the Python frame or the module that launched it. */
typedef struct {
    EventId frame; /* an event that has the frame; NO_EVENT for the work that has none */
    int64_t count, time;
} SourceLine;

typedef ARRAY(SourceLine) SourceLines;

/* Empty if no work has a frame. The caller frees the array. */
SourceLines source_lines_measure(const Selection *selection, bool by_module);

/* How time is split between data loading, forward, backward and optimizer. */
typedef struct {
    int64_t count, cpu, gpu;
    EventId longest;            /* if either of the two below is set */
    bool is_named, is_inferred; /* some of it is known from a range, or only from autograd */
} PhaseTimes;

static inline bool phase_was_seen(const PhaseTimes *times)
{
    return times->is_named || times->is_inferred;
}

/* Fills one for each Phase. That of PHASE_NONE is what the others leave of the steps. */
void phases_measure(const Selection *selection, PhaseTimes times[PHASE_COUNT]);

#endif
