/* The filter language: terms separated by spaces, all of which must hold. */
#ifndef GPUSCOPE_QUERY_FILTER_H
#define GPUSCOPE_QUERY_FILTER_H

#include "gpuscope/meaning/catalog.h"

typedef struct Filter Filter;

typedef struct {
    const char *example, *meaning;
} FilterHelp;

/* The forms a term can take, for help. False past the last. */
bool filter_help(size_t index, FilterHelp *help);

/* NULL on an error, which gives the column. NULL or blank text is a filter that keeps everything.
 */
Filter *filter_parse(const char *text, Error *error);
void filter_free(Filter *filter);

bool filter_is_blank(const Filter *filter);
/* Whether it does more than choose GPUs and ranks. */
bool filter_hides_work(const Filter *filter);
/* The kinds of event that can pass. */
KindSet filter_kinds(const Filter *filter);
/* What else must be loaded to apply it. */
Demand filter_demand(const Filter *filter);
/* False if `gpu:` or `rank:` rules out all of this GPU. */
bool filter_allows_gpu(const Filter *filter, const Gpu *gpu);
/* The same for where memory lies. A negative number is the rank's host, which only `rank:` rules
 * out. */
bool filter_allows_place(const Filter *filter, int64_t rank, int64_t gpu);

/* Clears the bits of the events that fail. False on a pattern that is too costly, or if cancelled.
 * `notes` gets a line for each term that may not do what its writer meant. */
bool filter_apply(Filter *filter, const Catalog *catalog, uint64_t *members, int jobs,
                  Progress *progress, Messages *notes, Error *error);

/* Adds a term that selects exactly this text. */
void filter_add_literal(Buffer *out, const char *text);

#endif
