/* A run as it would be after some changes, on another GPU, or at another batch size. */
#ifndef GPUSCOPE_ANALYSIS_PREDICTION_H
#define GPUSCOPE_ANALYSIS_PREDICTION_H

#include "gpuscope/analysis/replay.h"
#include "gpuscope/meaning/batch.h"

/* Beside what-ifs, a change may be "on H100", "batch 96" or "batch 48:96". Of each of these two
 * kinds the last counts. */
#define GPU_CHANGE "on "
#define BATCH_CHANGE "batch "

/* A zeroed one changes nothing. */
typedef struct {
    const GpuPeaks *gpu;
    int64_t from, to; /* batch sizes; `from` is 0 where it is to be inferred */
} Projection;

/* Checks the text without a trace, and says what must be loaded for it. */
bool change_check(const char *text, Demand *demand, Error *error);

typedef struct {
    Messages changes;
    int64_t batch_size;     /* the samples in a step, if the user has given them; else 0 */
    GivenPeaks peaks;       /* of the recorded GPU, likewise */
    CatalogOptions catalog; /* as the recording was opened with */
} PredictionRequest;

/* Predicts the figures of one run for many projections, each after the request's what-ifs. */
typedef struct Forecaster Forecaster;

typedef enum { FITS_UNKNOWN, FITS_NO, FITS_YES } MemoryFit;

typedef struct {
    bool has_time;
    int64_t step_time, low, high; /* without steps, of the run */
    double samples_a_second;      /* 0 if unknown */
    int64_t peak;                 /* allocated on the fullest GPU; 0 if unknown */
    double memory_share;          /* of that GPU's memory, with its reserve; 0 if unknown */
    MemoryFit fits;
} Forecast;

/* NULL on an error. The recording must have been loaded with REPLAY_DEMAND(NEED_COUNTERS), or for
 * what-ifs alone without the counters. It and the request must outlast the result. */
Forecaster *forecaster_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error);
void forecaster_free(Forecaster *forecaster);
/* What the request asks for. Its `from` is the recorded batch, or 0 if that is unknown, and its
 * `to` is the same unless the batch changes. */
Projection forecaster_projection(const Forecaster *forecaster);
/* The GPU that ran the work; NULL if the table lacks it, or several kinds did. */
const GpuPeaks *forecaster_recorded_gpu(const Forecaster *forecaster);
/* Has later forecasts time only these steps, which must outlast them. */
void forecaster_choose_steps(Forecaster *forecaster, const Periods *steps);

/* The projection's `from` is the forecaster's own. False, with what to do, if its time cannot be
 * told; the figures of memory are filled in even so. */
bool forecaster_run(Forecaster *forecaster, Projection projection, Forecast *forecast,
                    Error *error);
/* 0 if it is unknown, or if not even one sample fits. */
int64_t forecaster_largest_batch(Forecaster *forecaster, const GpuPeaks *gpu);
/* Adds a sentence for each thing that a forecast of the projection takes for granted. */
void forecaster_add_assumptions(Forecaster *forecaster, Projection projection, Messages *out);

/* A recording with new times, for any view to show. It borrows all but its times and allocations
 * from the recorded one, which must outlast it. */
typedef struct {
    Recording recording;
    const Recording *recorded;
    PredictionRequest request; /* a copy */
    Projection projection;
    Rebatching rebatching; /* which its catalog points to */
    Buffer sentence;       /* which its trace points to */
    const char *changes;   /* its end, from "on the H100" or "with 50% gemm" on */
    Messages assumptions;
    Messages notes; /* on changes that may not do what was meant */
} Prediction;

/* NULL on an error or if cancelled. The recording must be as for a Forecaster. */
Prediction *prediction_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error);
void prediction_free(Prediction *prediction);
/* Why nothing can be predicted of a trace, as a static clause; NULL if something can. */
const char *prediction_refusal(const Catalog *catalog);

/* NULL for a recording that is none. */
static inline const Prediction *prediction_of(const Recording *recording)
{
    return recording && recording->trace.prediction ? (const Prediction *)recording : NULL;
}

#endif
