/* What an export of Nsight Systems has in common with a report, which is read as one. */
#ifndef GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_H
#define GPUSCOPE_FORMATS_SQLITE_PRODUCERS_NSYS_H

#include "../schema.h"

/* The NVTX domain whose marks are samples of Python's stacks. */
#define PYTHON_SAMPLING_DOMAIN "Python Periodic Sampling"

extern const Format nsys_format;
extern const Schema nsys_schema;

bool nsys_load(Load *load);
bool nsys_load_metrics(Load *load);

#define NSYS_FORMAT                                                                                \
    .name = "nsys", .producer = "Nsight Systems", .extension = ".sqlite",                          \
    .marker_table = "StringIds", .schema = &nsys_schema, .load_counters = nsys_load_metrics,       \
    DATABASE_FUNCTIONS

#endif
