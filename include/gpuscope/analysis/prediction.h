/* A run as it would be after some changes: a recording with new times, for any view to show. */
#ifndef GPUSCOPE_ANALYSIS_PREDICTION_H
#define GPUSCOPE_ANALYSIS_PREDICTION_H

#include "gpuscope/analysis/replay.h"
#include "gpuscope/recording/recording.h"

/* It borrows all but its times from the recording, which must outlast it. */
typedef struct {
    Recording recording;
    Buffer sentence; /* which its trace points to */
    Messages notes;  /* on changes that may not do what was meant */
} Prediction;

typedef struct {
    const char *const *what_ifs;
    size_t count;
    CatalogOptions catalog; /* as the recording was opened with */
} PredictionRequest;

/* NULL on an error or if cancelled. The recording must have been loaded with REPLAY_DEMAND(). */
Prediction *prediction_new(const Recording *recording, const PredictionRequest *request,
                           Progress *progress, Error *error);
void prediction_free(Prediction *prediction);

#endif
