/* Compares the kernels, families, operators, ranges or call trees of two runs by name. */
#ifndef GPUSCOPE_ANALYSIS_COMPARISON_H
#define GPUSCOPE_ANALYSIS_COMPARISON_H

#include "gpuscope/analysis/calls.h"
#include "gpuscope/query/selection.h"

typedef enum {
    COMPARE_KERNELS,
    COMPARE_FAMILIES,
    COMPARE_OPERATORS,
    COMPARE_RANGES,
    COMPARE_TREES,
    COMPARE_MODULES
} Compared;

enum { BEFORE, AFTER, SIDE_COUNT };

typedef struct {
    const Catalog *catalogs[SIDE_COUNT];
    Criteria criteria;
    Range range;
    int jobs;
    Progress *progress;
} CompareRequest;

/* One name in one run. Figures are for a step if the comparison is. */
typedef struct {
    bool is_present;
    EventId example; /* may be NO_EVENT */
    int64_t time;
    double count;
} Amount;

typedef struct {
    const char *name;
    uint32_t parent; /* in a tree, an earlier change; else NO_BRANCH */
    Amount sides[SIDE_COUNT];
} Change;

/* The summed work that a comparison per step leaves out, and all there is. */
typedef struct {
    int64_t time, all_time;
} LeftOut;

typedef struct {
    ARRAY(Change) changes;
    int64_t totals[SIDE_COUNT];
    bool is_gpu_time; /* else it is CPU time */
    bool is_per_step; /* if both runs have steps, and no range of time is chosen */
    int64_t steps[SIDE_COUNT];
    LeftOut left_out[SIDE_COUNT];
    Interner names, places;
} Comparison;

/* Whatever the result, end with comparison_free(). */
bool comparison_make(Comparison *comparison, const CompareRequest *request, Compared what,
                     Error *error);
void comparison_free(Comparison *comparison);
/* Of the total time, in percent; NaN if either run has none. */
double comparison_growth(const Comparison *comparison);

#endif
