/* Measurements that one view is about, and that the overview draws on too. */
#ifndef GPUSCOPE_VIEWS_ANALYSIS_H
#define GPUSCOPE_VIEWS_ANALYSIS_H

#include "gpuscope/views/gaps.h"
#include "tally.h"

static inline bool selection_has_gpu(const Selection *selection, size_t gpu)
{
    return bitset_has(selection->subset->gpus, gpu) && selection->trace->gpus.items[gpu].work_count;
}

static inline Covered selection_covered(const Selection *selection, size_t gpu)
{
    return coverage_within(&selection->subset->coverages[gpu], selection_span(selection));
}

/* Adds a row that starts with PLACE_COLUMNS and has the GPU's stacked bar. */
TableRow *add_gpu_row(const Selection *selection, size_t gpu, const Covered *covered, Table *table,
                      Cell **cells);

/* How one GPU fared at the collectives that could be matched with other GPUs'. */
typedef struct {
    int64_t collectives, times_last;
    int64_t waited;  /* for the last to arrive */
    int64_t delayed; /* the others, on average, when it was last */
    EventId worst;   /* its latest arrival */
    int64_t worst_delay;
} Arrivals;

/* A new array with one for each GPU; NULL if no collective can be matched. */
Arrivals *match_collectives(const Selection *selection);
/* The GPU that the others clearly wait for, or NO_GPU. */
uint32_t find_straggler(const Selection *selection, const Arrivals *arrivals);

/* Whether a step is among those that the selection touches or names. */
bool selection_has_step(const Selection *selection, const Step *step);
/* The median length of the selected steps; 0 if there are too few to call any an outlier. */
int64_t usual_step_length(const Selection *selection);
/* The first step of a run is warm-up, and is expected to be slow. */
bool is_outlier_step(const Steps *steps, size_t index, int64_t usual_length);

typedef struct {
    const char *name; /* static */
    char *text;
    int64_t cost; /* the time it explains */
    Target target;
} Finding;

typedef ARRAY(Finding) Findings;

/* At most five, the costliest first. The caller frees the texts. */
Findings find_problems(const Selection *selection);

#endif
