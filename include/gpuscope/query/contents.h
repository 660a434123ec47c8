/* What a recording has in it, by which views and keys are offered. */
#ifndef GPUSCOPE_QUERY_CONTENTS_H
#define GPUSCOPE_QUERY_CONTENTS_H

#include "gpuscope/query/catalog.h"

/* A KindSet, with these further bits. */
typedef unsigned ContentSet;

enum {
    HAS_STEPS = 1 << KIND_COUNT,
    HAS_LAUNCHES = HAS_STEPS << 1, /* GPU work together with the calls that launched it */
    HAS_COMMUNICATION = HAS_STEPS << 2,
    HAS_PHASES = HAS_STEPS << 3,
    HAS_MEMORY = HAS_STEPS << 4,
    HAS_SHAPES = HAS_STEPS << 5,
    HAS_STATED_OPERATORS = HAS_STEPS << 6, /* work that names its operator, as XLA's does */
    HAS_STATED_LINES = HAS_STEPS << 7,
};

/* It looks at names and payloads, not at events. The trace must have its payloads and links. */
ContentSet catalog_contents(const Catalog *catalog);

#endif
