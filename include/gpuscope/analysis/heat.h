/* The figures of a heat map: what each rank did in each step, and which ranks stand out. */
#ifndef GPUSCOPE_ANALYSIS_HEAT_H
#define GPUSCOPE_ANALYSIS_HEAT_H

#include "gpuscope/query/selection.h"

typedef enum { HEAT_WAITING, HEAT_COMPUTE, HEAT_IDLE, HEAT_MEASURE_COUNT } HeatMeasure;

/* Some steps in a row; or in a run with fewer than two, a stretch of time. */
typedef struct {
    size_t first_step, step_count;
    Range time;
} HeatColumn;

typedef struct {
    uint32_t peer; /* as in collectives.h */
    uint32_t host; /* in `hosts` */
} HeatRow;

typedef struct {
    ARRAY(HeatColumn) columns;
    ARRAY(HeatRow) rows;
    Interner hosts; /* safe to show; "" for an unknown one */
    /* Row after row, in nanoseconds a step. NAN where a rank was not recorded. */
    float *cells[HEAT_MEASURE_COUNT];
    bool has_waits; /* collectives could be matched */
} HeatMap;

/* The subset must be indexed. Whatever the result, end with heat_map_free(). */
HeatMap heat_map_measure(const Selection *selection);
void heat_map_free(HeatMap *map);

/* A rank, or a host. */
typedef struct {
    uint32_t row; /* of a host, its worst */
    size_t ranks;
    double excess;      /* over the median rank, in the mean column; of a host, summed */
    const float *cells; /* the excess in each column; of a host, the highest */
} HeatLine;

/* One measure, with the worst first. */
typedef struct {
    ARRAY(HeatLine) ranks, hosts;
    float *medians; /* for each column */
    double scale;   /* the excess that counts as hottest */
    float *storage;
} HeatOrder;

HeatOrder heat_order(const HeatMap *map, HeatMeasure measure);
void heat_order_free(HeatOrder *order);

#endif
