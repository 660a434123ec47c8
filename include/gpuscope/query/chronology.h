/* Visits the selected events in order of start, by merging the rows. */
#ifndef GPUSCOPE_QUERY_CHRONOLOGY_H
#define GPUSCOPE_QUERY_CHRONOLOGY_H

#include "gpuscope/query/selection.h"

typedef struct {
    const Selection *selection;
    ARRAY(Row) heap; /* what is left of each row, the earliest on top */
} Chronology;

Chronology chronology_start(const Selection *selection);
/* NO_EVENT at the end. */
EventId chronology_next(Chronology *chronology);
void chronology_free(Chronology *chronology);

#endif
