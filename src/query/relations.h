/* The filter terms about what is around an event: `in:` and `shape:`. */
#ifndef GPUSCOPE_QUERY_RELATIONS_H
#define GPUSCOPE_QUERY_RELATIONS_H

#include "term.h"

/* NULL past the last. */
const Relation *relation_at(size_t index);

#endif
