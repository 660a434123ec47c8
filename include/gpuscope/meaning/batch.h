/* The batch size of a run, and which operators grow with it, from the shapes of their tensors. */
#ifndef GPUSCOPE_MEANING_BATCH_H
#define GPUSCOPE_MEANING_BATCH_H

#include "gpuscope/meaning/catalog.h"
#include "gpuscope/meaning/costs.h"

/* The requests of a server's steps, or the first dimension of what the model takes. 0 unless the
 * trace shows just one. It must have been loaded with LINKED_DEMAND(). */
int64_t batch_infer(const Catalog *catalog);

typedef struct {
    int64_t size;
    NumberMap dimensions; /* that are multiples of the batch, as it is times the sequence */
    Interner parameters;  /* their shapes, which may have such a dimension by chance */
} BatchShapes;

/* For a size of 0 they are empty. */
BatchShapes batch_shapes_find(const Catalog *catalog, int64_t size);
void batch_shapes_free(BatchShapes *shapes);

typedef enum { GROWTH_UNKNOWN, GROWTH_NONE, GROWTH_WITH_BATCH } Growth;

typedef struct {
    Growth growth;
    int64_t fixed_bytes; /* of the inputs that stay as they are, such as weights */
} OperatorGrowth;

/* It is unknown for NO_EVENT, without shapes, and where no tensor of the run has the batch. */
OperatorGrowth batch_growth(const BatchShapes *shapes, const Trace *trace, EventId operation);

/* A predicted run keeps the recorded shapes, and has `factor` times the batch. */
typedef struct Rebatching {
    BatchShapes shapes;
    double factor;
} Rebatching;

/* As cost_of(), at the predicted batch. */
Cost rebatching_cost(const Rebatching *rebatching, const Trace *trace, EventId operation);

#endif
