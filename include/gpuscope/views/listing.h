/* The two outputs that are not views: what a trace holds, and its events one by one. */
#ifndef GPUSCOPE_VIEWS_LISTING_H
#define GPUSCOPE_VIEWS_LISTING_H

#include "gpuscope/query/chronology.h"
#include "gpuscope/views/writer.h"

/* Needs an indexed subset. */
void info_write(Buffer *out, const Selection *selection, const WriteOptions *options);

/* Fills a fresh table with the next events, so that any number can be written in little memory.
 * False once none is left; the table then has only its columns. */
bool event_table_next(Table *table, Chronology *chronology);

#endif
