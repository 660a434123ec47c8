/* The selected events by start, a row each. They come in parts, so that any number fits in memory.
 */
#ifndef GPUSCOPE_VIEWS_EVENTS_H
#define GPUSCOPE_VIEWS_EVENTS_H

#include "gpuscope/table/rows.h"

typedef struct {
    Chronology chronology;
    EventLister lister;
} EventPages;

typedef ARRAY(FieldColumn) EventColumns;

/* Adds the fields that a list names, as --columns does; for NULL, the usual ones. */
bool event_columns_parse(EventColumns *columns, const char *list, Error *error);
/* What must be loaded to list events of these kinds. */
Demand event_pages_demand(const EventColumns *columns, KindSet kinds);

EventPages event_pages_start(const Selection *selection, const EventColumns *columns);
/* Fills a fresh table with the next events. False once none is left; it then has only its columns.
 */
bool event_pages_next(EventPages *pages, Table *table);
void event_pages_free(EventPages *pages);

#endif
