/* What the files that find the roles of memory share. */
#ifndef GPUSCOPE_MEANING_MEMORY_PASSES_H
#define GPUSCOPE_MEANING_MEMORY_PASSES_H

#include "gpuscope/meaning/roles.h"

/* When the passes of training happen in one pool. The times are in order. */
typedef struct {
    NumberArray backward_starts;
    NumberArray backward_ends; /* for each start: the next allocation of another pass */
    NumberArray updates;       /* the optimizer's first sign after each backward pass */
    NumberArray shortages;     /* which end a forward pass before its backward one */
    int optimizer_copies;      /* of the parameters, that it keeps at most */
} TrainingPasses;

/* A new array with the Phase of each allocation and free. The target of a copy from the host has
 * PHASE_DATA. */
uint8_t *passes_find_phases(const Catalog *catalog);
TrainingPasses passes_find(const Catalog *catalog, const Roles *roles, uint32_t pool);
void passes_free(TrainingPasses *passes);

/* Fills in a pool's parameters and its opening, once its members have their roles. */
void opening_divide(const Catalog *catalog, Roles *roles, uint32_t pool,
                    const TrainingPasses *passes);

#endif
