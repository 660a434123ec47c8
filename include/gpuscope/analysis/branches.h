/* The call tree by name, from the top down: frames, modules, ranges and operators. */
#ifndef GPUSCOPE_ANALYSIS_BRANCHES_H
#define GPUSCOPE_ANALYSIS_BRANCHES_H

#include "gpuscope/analysis/totals.h"
#include "gpuscope/query/selection.h"

#define NO_BRANCH UINT32_MAX

/* The calls of one name at one place in the tree. */
typedef struct {
    const char *name;
    EventId first;   /* NO_EVENT for a scope that work states, and for the root of work outside all
                        others */
    uint32_t parent; /* an earlier branch, or NO_BRANCH */
    int64_t count, cpu, gpu, self_gpu;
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

/* What autograd's threads do is under what their main thread waits in. */
CallTree call_tree_measure(const Selection *selection, bool by_module);
void call_tree_free(CallTree *tree);

#endif
