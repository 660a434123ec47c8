/* The lines of the timeline, from top to bottom: GPUs, counters, then the host. */
#ifndef GPUSCOPE_RENDER_LANES_H
#define GPUSCOPE_RENDER_LANES_H

#include "gpuscope/query/field.h"
#include "gpuscope/query/selection.h"
#include "gpuscope/render/viewport.h"

typedef enum {
    LANE_GPU,
    LANE_PROCESS,
    LANE_COUNTERS,
    LANE_ROW,
    LANE_COUNTER,
    LANE_MORE,  /* stands for the minor tracks of a GPU or process */
    LANE_PHASE, /* these two say what a GPU works on */
    LANE_MODULE,
} LaneType;

typedef struct {
    LaneType type;
    uint32_t index;      /* of the GPU, process, row or counter; or of the first minor track */
    bool has_label;      /* false in the further rows of a track */
    uint32_t hidden;     /* the rows of its track that are folded away, or the minor tracks */
    uint8_t line, lines; /* of a counter that takes several, from the top */
} Lane;

static inline Lane lane_of(LaneType type, uint32_t index)
{
    return (Lane){.type = type, .index = index, .has_label = true, .lines = 1};
}

#define NO_ROW UINT32_MAX

typedef struct {
    const Trace *trace;
    ARRAY(Lane) list;
    int height;          /* the lines that it aims at */
    uint32_t *processes; /* in the order they are shown */
    uint64_t
        *folded;     /* a bit for each GPU, each process and the counters, and two for each track */
    uint64_t *minor; /* a bit for each track that is listed under LANE_MORE */
    FieldReader *reader; /* for the names of bars */
    Ancestry *operators; /* the outermost, of the forward pass */
    FrameFinder *frames;
    ContentSet contents;
} Lanes;

/* Folds as much as it takes for the GPUs to be seen in `height` lines. */
void lanes_init(Lanes *lanes, const Subset *subset, int height);
/* Moves them to a prediction of the same recording, or back. */
void lanes_use(Lanes *lanes, const Catalog *catalog);
void lanes_free(Lanes *lanes);
/* Lists the lanes that are not folded away and in which the subset has something. A folded track
 * has the rows that are worth reading in the viewport, and `kept_row` unless that is NO_ROW. */
void lanes_build(Lanes *lanes, const Subset *subset, Viewport viewport, uint32_t kept_row);
/* Whether some GPU's own line has the steps, so that the axis need not. */
bool lanes_show_steps(const Lanes *lanes);
bool lane_is_folded(const Lanes *lanes, Lane lane);
/* Folds or unfolds the lane's track or, if that has nothing to fold, its group. Returns the lane
 * that stands for it. */
Lane lanes_toggle(Lanes *lanes, Lane lane);
void lanes_unfold_all(Lanes *lanes);
/* Unfolds whatever hides the event's track. */
void lanes_reveal(Lanes *lanes, EventId event);
/* The place of the lane in the list, or of the nearest thing to it. */
size_t lanes_find(const Lanes *lanes, Lane lane);
/* The rows whose events a lane stands for: one, or all of its GPU or process. */
void lane_rows(const Trace *trace, Lane lane, uint32_t *first_row, uint32_t *row_count);
/* What stands at the left of a lane, such as "GPU 0" or "thread 7 +12". */
void lane_add_label(Buffer *out, const Lanes *lanes, Lane lane);

/* A stretch of cells in which a GPU works on one thing. */
typedef struct {
    int first, end;
    ShortText label;
} Band;

typedef ARRAY(Band) Bands;

/* Of a LANE_PHASE or a LANE_MODULE. The caller frees the array. */
Bands bands_find(const Lanes *lanes, const Subset *subset, Lane lane, Viewport viewport);

#endif
