/* Loaded runs in the cache. */
#ifndef GPUSCOPE_RECORDING_CACHE_CACHE_H
#define GPUSCOPE_RECORDING_CACHE_CACHE_H

#include "gpuscope/recording/cache.h"
#include "gpuscope/recording/run.h"

struct CacheEntry {
    ShortText name;  /* of its file */
    Buffer request;  /* the paths and options that it answers */
    Buffer identity; /* of this program, and of all that was read */
    Messages paths;  /* as the user gave them */
    bool is_browsed;
    int64_t started;       /* by monotonic_nanoseconds() */
    struct timespec began; /* the same, by the clock of files */
    pthread_mutex_t opening;
    bool lacks_files; /* it came from the cache, and its inputs have not been opened yet */
};

/* NULL if the request is not for the cache. */
CacheEntry *cache_entry_new(const RunRequest *request);
void cache_entry_free(CacheEntry *entry);

/* Whether the cache has the run as its files are now, loaded for at least this demand. */
bool cache_has_run(CacheEntry *entry, Demand demand);
/* On success the run's recording owns the entry, and its subset is of everything. Else `held` gets
 * what the cache's copy was loaded for, if it has one. */
bool cache_read_run(OpenRun *run, CacheEntry *entry, const LoadOptions *options, Demand *held);
/* True if the run is worth keeping, and then its recording owns the entry. */
bool cache_write_run(OpenRun *run, CacheEntry *entry);

#endif
