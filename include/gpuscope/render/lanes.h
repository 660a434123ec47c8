/* The lines of the timeline, from top to bottom: GPUs, counters, then the host. */
#ifndef GPUSCOPE_RENDER_LANES_H
#define GPUSCOPE_RENDER_LANES_H

#include "gpuscope/query/selection.h"

typedef enum { LANE_GPU, LANE_PROCESS, LANE_COUNTERS, LANE_ROW, LANE_COUNTER } LaneType;

typedef struct {
    LaneType type;
    uint32_t index; /* of the GPU, process, row or counter */
    bool has_label; /* false in the further rows of a track */
} Lane;

typedef struct {
    const Trace *trace;
    ARRAY(Lane) list;
    uint32_t *processes; /* in the order they are shown */
    uint64_t *folded;    /* a bit for each GPU, each process, the counters, and each track */
} Lanes;

/* Folds as much as it takes for the GPUs to be seen in `height` lines. */
void lanes_init(Lanes *lanes, const Catalog *catalog, int height);
void lanes_free(Lanes *lanes);
/* Lists the lanes that are not folded away and in which the subset has something. */
void lanes_build(Lanes *lanes, const Subset *subset);

bool lane_is_folded(const Lanes *lanes, Lane lane);
/* Folds or unfolds the lane's track or, if that has one row, its group. Returns the lane that
 * stands for it. */
Lane lanes_toggle(Lanes *lanes, Lane lane);
/* Unfolds whatever hides the event. */
void lanes_reveal(Lanes *lanes, EventId event);
/* The place of the lane in the list, or of the nearest thing to it. */
size_t lanes_find(const Lanes *lanes, Lane lane);
/* The rows whose events a lane stands for: one, or all of its GPU or process. */
void lane_rows(const Trace *trace, Lane lane, uint32_t *first_row, uint32_t *row_count);

#endif
