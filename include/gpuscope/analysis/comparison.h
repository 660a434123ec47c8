/* Compares the kernels, families, operators, ranges or call trees of two runs by name. */
#ifndef GPUSCOPE_ANALYSIS_COMPARISON_H
#define GPUSCOPE_ANALYSIS_COMPARISON_H

#include "gpuscope/analysis/calls.h"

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
    Criteria criteria[SIDE_COUNT];
    Range range;
    int shown_side;     /* whose events the rows of a table may lead to */
    bool joins_renamed; /* such kernels then get a row together, which is for people */
    int jobs;
    Progress *progress;
} CompareRequest;

/* Narrows criteria to one part of a run: "step:3" or "step:3-5", or else a filter such as "rank:2".
 * The part may be NULL. The result's filter is in `filter`, which the caller frees. */
Criteria comparison_narrow(Criteria criteria, const char *part, Buffer *filter);
/* NULL on an error, which names the file. */
Subset *comparison_subset(const CompareRequest *request, int side, Criteria criteria, Error *error);
/* Whether only one of the runs is judged by its steps, so that both must be judged as a whole. */
bool comparison_ignores_steps(const CompareRequest *request);
/* Indexes a side's subset, and selects what is compared of it. */
Selection comparison_selection(const CompareRequest *request, Subset *subset);

/* What a kernel is known by when its name changes, the most telling first. */
typedef enum { OWNER_OPERATOR, OWNER_MODULE, OWNER_FAMILY, OWNER_COUNT } KernelOwner;

/* One name in one run. Figures are for a step if the comparison is. */
typedef struct {
    bool is_present;
    EventId example; /* may be NO_EVENT */
    int64_t time;
    double count;
    const char *owners[OWNER_COUNT]; /* of a kernel; each may be NULL */
} Amount;

typedef struct {
    const char *name;
    uint32_t parent; /* in a tree, an earlier change; else NO_BRANCH */
    Amount sides[SIDE_COUNT];
    const char
        *through; /* the owner that it shares with a kernel of the other run alone; or NULL */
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
    const Field *field;
    Interner names, places;
} Comparison;

/* A field, which may be NULL, takes the place of kernels' names, and splits operators. Whatever the
 * result, end with comparison_free(). */
bool comparison_make(Comparison *comparison, const CompareRequest *request, Compared what,
                     const Field *field, Error *error);
/* Sets `through` in the changes of kernels. */
void comparison_match_renamed(Comparison *comparison);
void comparison_free(Comparison *comparison);
/* Of the total time, in percent; NaN if either run has none. */
double comparison_growth(const Comparison *comparison);

#endif
