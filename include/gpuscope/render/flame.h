/* The flame graph: a box for each branch of the calls, as wide as its share, under its caller. */
#ifndef GPUSCOPE_RENDER_FLAME_H
#define GPUSCOPE_RENDER_FLAME_H

#include "gpuscope/render/palette.h"
#include "gpuscope/views/view.h"

typedef enum { FLAME_GPU_TIME, FLAME_CPU_TIME, FLAME_SAMPLES, FLAME_MEASURE_COUNT } FlameMeasure;

typedef struct {
    Table table;
    FlameMeasure measure;
    int64_t total;          /* of the roots */
    uint32_t *first_child;  /* for each row; the largest, or NO_ROW_INDEX */
    uint32_t *next_sibling; /* the next smaller one */
    uint32_t first_root;
} Flame;

/* Without GPU time it is by CPU time anyway. Chains of calls are collapsed, unless it is
 * inverted: then the leaves are its roots, and each row's children are its callers. */
void flame_build(Flame *flame, ViewRequest request, FlameMeasure measure, bool is_inverted);
/* "45.20 ms of GPU time", or "120 samples". */
ShortText flame_amount(const Flame *flame, int64_t amount);
/* A zeroed one may be freed. */
void flame_free(Flame *flame);
/* In nanoseconds, or in samples. */
int64_t flame_time(const Flame *flame, uint32_t row);
const char *flame_name(const Flame *flame, uint32_t row);
/* Work has its family's colour, and the calls around it the host's. */
Style flame_style(const Flame *flame, uint32_t row);
/* What a box with room for `width` characters says. */
void flame_add_label(Buffer *out, const Flame *flame, uint32_t row, int width);
/* "45.20 ms of GPU time (31.0%), 24 calls". */
void flame_add_figures(Buffer *out, const Flame *flame, uint32_t row);

typedef struct {
    uint32_t row;
    int level;           /* from 0 at the top */
    double start, width; /* in shares of the graph's width */
} FlameBox;

typedef ARRAY(FlameBox) FlameBoxes;

/* Lists `top` and what is below it, or everything for NO_ROW_INDEX, by level and then from the
 * left. Boxes narrower than `least_width` are left out. */
void flame_lay_out(FlameBoxes *boxes, const Flame *flame, uint32_t top, double least_width);

#endif
