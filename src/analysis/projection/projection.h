/* What the files of predictions share. */
#ifndef GPUSCOPE_ANALYSIS_PROJECTION_PROJECTION_H
#define GPUSCOPE_ANALYSIS_PROJECTION_PROJECTION_H

#include "gpuscope/analysis/memory.h"
#include "gpuscope/analysis/prediction.h"

bool change_is_projection(const char *text);
/* Changes the part of the projection that the text names. */
bool projection_read(Projection *projection, const char *text, Error *error);

static inline double projection_factor(Projection projection)
{
    return projection.from && projection.to ? ratio(projection.to, projection.from) : 1;
}

/* What bounds a piece of work. Work that is alike shares one. */
typedef struct {
    const GpuPeaks *gpu; /* that ran it; NULL if the table lacks it */
    const char *dtype;   /* of its arithmetic */
    double flops, bytes; /* without shapes, only their proportion is known */
    double fixed_bytes;  /* the part that does not grow with the batch */
    int64_t time;        /* of all that share it */
    bool has_shapes, uses_tensor_cores, takes_doubles;
    bool grows;       /* with the batch */
    bool keeps_speed; /* on any GPU: the bus, the network or one SM bounds it */
} WorkBound;

/* New times for a trace's work. */
typedef struct {
    const Trace *trace;
    GivenPeaks given;
    uint32_t *numbers; /* of each work's bound */
    ARRAY(WorkBound) bounds;
    ARRAY(double) factors, least_times; /* for each bound, as last aimed */
    double spread;                      /* a further factor, for the ends of a range */
} WorkScaler;

/* `shapes` are zeroed where the batch is unknown. */
WorkScaler work_scaler_start(const Catalog *catalog, const BatchShapes *shapes, GivenPeaks given,
                             Progress *progress);
void work_scaler_free(WorkScaler *scaler);
bool work_scaler_aim(WorkScaler *scaler, Projection projection, Error *error);
/* A WorkFactor. */
double work_scaler_factor(const void *context, EventId work);
/* The factor by which the time of the work may be off, either way. */
double work_scaler_spread(const WorkScaler *scaler, Projection projection);
void work_scaler_add_assumptions(const WorkScaler *scaler, Projection projection, Messages *out);

struct Forecaster {
    const Recording *recording;
    const PredictionRequest *request;
    Progress *progress;
    Projection projection;
    ARRAY(WhatIf) what_ifs;
    bool scales_input; /* by the last of those, which is not the user's */
    Messages notes;
    Replay *replay;
    Subset everything;
    Selection whole;
    Periods periods;
    const Periods *timed; /* those, or the chosen steps */
    bool is_prepared;     /* the rest is made for the first projection */
    BatchShapes shapes;
    WorkScaler scaler;
    BatchMemory memory;
};

/* Replays the run as projected, unless that has no time, and leaves the replay at those times. */
bool forecaster_replay(Forecaster *forecaster, Projection projection, Forecast *forecast,
                       Error *error);

#endif
