/* What was worked out about a run, kept in the cache beside the run itself. */
#ifndef GPUSCOPE_RECORDING_CACHE_H
#define GPUSCOPE_RECORDING_CACHE_H

#include "gpuscope/recording/recording.h"

typedef struct {
    const char *name;  /* with the run's, that of its file */
    ShortText variant; /* all else that it depends on */
    Archiver *archiver;
    void *context;
    int64_t started; /* when the cache was found to lack it */
} CachedResult;

/* False if it is not there. The archiver may have been called all the same. */
bool cache_read_result(const Recording *recording, CachedResult *result);
/* It does nothing unless the run itself is cached. */
void cache_write_result(const Recording *recording, CachedResult *result);

/* Finds the catalog's layers and roles, or takes them from the cache. */
void cache_find_layers_and_roles(const Recording *recording);

#endif
