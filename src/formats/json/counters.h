/* The allocations and counters of a Chrome trace. Each belongs to its process. */
#ifndef GPUSCOPE_FORMATS_JSON_COUNTERS_H
#define GPUSCOPE_FORMATS_JSON_COUNTERS_H

#include "loader.h"

/* Reads PyTorch's and Paddle's instants of this name. */
#define ALLOCATION_NAME "[memory]"
void chrome_read_allocation(Chrome *chrome, const JsonEvent *event, int64_t time);

void chrome_read_counter(Chrome *chrome, const JsonEvent *event, int64_t time);
/* At the end of the file: gives each counter its GPU or its rank, and a name that tells it apart.
 */
void chrome_settle_counters(Chrome *chrome);

#endif
