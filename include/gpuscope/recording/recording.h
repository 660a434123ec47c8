/* The files of a run, opened and loaded as one Trace. The files stay open, read-only, so that an
 * event's arguments can be read when they are wanted and a slice can be cut. */
#ifndef GPUSCOPE_RECORDING_RECORDING_H
#define GPUSCOPE_RECORDING_RECORDING_H

#include "gpuscope/formats/format.h"
#include "gpuscope/meaning/catalog.h"

typedef struct CacheEntry CacheEntry;

typedef struct Recording {
    Trace trace;
    Catalog catalog; /* points at the trace, so a Recording must not move */
    Input *inputs;   /* one for each of the trace's sources; none if it is of digests */
    size_t input_count;
    int jobs;
    Messages read_paths;              /* the files and folders that loading looked at, or for */
    bool lacks_captures;              /* it has some, and they could not be read */
    CacheEntry *cache;                /* NULL unless it is in the cache */
    const struct Recording *recorded; /* of a prediction, whose files it shares; else NULL */
} Recording;

typedef struct {
    Demand demand;
    Demand if_whole;  /* more that is loaded if no window is */
    KindSet left_out; /* kinds to do without, as if the files had none */
    CatalogOptions catalog;
    /* Only what touches this is needed, with its launches and the ranges around them.
     * Files that together are smaller than `whole_below` bytes are loaded whole all the same, and
     * so is whatever fits in memory if the demand has NEED_SURROUNDINGS. */
    Range window;
    int64_t whole_below;
    const Range *steps; /* likewise, if only the steps with these numbers are needed; or NULL */
    /* Unless it is 0, only the beginning of a large run is read: so many rows of each table, or the
     * first bytes of a file that has none. */
    int64_t first_rows;
    const char *capture;   /* a file or folder that names the kernels of replayed graphs; or NULL */
    uint64_t memory_limit; /* bytes; 0 for what the system has */
    int jobs;
    Progress *progress;
} LoadOptions;

/* A path may be a file, a directory of traces, or "-". Whatever the result, end with
 * recording_close(). */
bool recording_open(Recording *recording, const char *const *paths, size_t count,
                    const LoadOptions *options, Error *error);
void recording_close(Recording *recording);
/* One that came from the cache has yet to open its files, which for packed ones takes a while. All
 * that reads them calls this first, from any thread. Fails if one has changed. */
bool recording_open_files(const Recording *recording, Progress *progress, Error *error);

/* Where time starts in a file, on its own clock; TIME_LIMIT if that cannot be told. */
int64_t input_find_zero(Input *input, int jobs);
/* The time that all events of the files cover, also those that were not loaded. */
Range recording_full_extent(Recording *recording, Progress *progress);

/* Adds everything the file stores about an event. Fails if the file has changed since it was
 * loaded. */
bool recording_describe(const Recording *recording, EventId event, Description *description,
                        Error *error);

/* Large counter tables are left in the file until they are wanted. Reading them changes nothing;
 * adding them needs the recording to oneself, and frees the batches. */
bool recording_read_counters(const Recording *recording, Batches *batches, Progress *progress,
                             Error *error);
void recording_add_counters(Recording *recording, Batches *batches);

#endif
