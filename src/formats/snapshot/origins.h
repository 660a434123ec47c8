/* The source line that a stack of a memory snapshot is blamed on. */
#ifndef GPUSCOPE_FORMATS_SNAPSHOT_ORIGINS_H
#define GPUSCOPE_FORMATS_SNAPSHOT_ORIGINS_H

#include "pickle.h"

typedef struct {
    const Pickle *pickle;
    Builder *builder;
    NumberMap known; /* NameIds, by the address of a stack's items */
} StackOrigins;

#define NO_PYTHON_FRAME "(no Python frame, as in a backward pass)"

/* Of an entry or a block. 0 if it has no frames. */
NameId origins_find(StackOrigins *origins, const Pickled *holder);

#endif
