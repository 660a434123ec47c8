/* From paths to a selection that is ready for views. Both the browser and the commands open so. */
#ifndef GPUSCOPE_RECORDING_RUN_H
#define GPUSCOPE_RECORDING_RUN_H

#include "gpuscope/query/selection.h"
#include "gpuscope/recording/recording.h"

/* The browser checks the cache as it reads it, and starts again if that is damaged. A command,
 * which may have printed by then, checks all of it first. */
typedef enum { CACHE_UNUSED, CACHE_FOR_COMMAND, CACHE_FOR_BROWSER } CacheUse;

typedef struct {
    const char *const *paths;
    size_t path_count;
    LoadOptions load; /* its demand is what the caller needs; what choosing takes is added */
    Criteria criteria;
    Range range; /* ALL_TIME for all */
    /* What the caller means to do that digests do not serve, as in "the idle view"; or "". */
    ShortText needs_events;
    CacheUse cache;
} RunRequest;

/* It must not move. */
typedef struct {
    Recording recording;
    Subset *subset; /* indexed, if the trace has a timeline */
} OpenRun;

/* The trace may hold warnings even after a failure. Whatever the result, end with run_close(). */
bool run_open(OpenRun *run, const RunRequest *request, Progress *progress, Error *error);
/* Whether it will open at once. */
bool run_is_cached(const RunRequest *request);
void run_close(OpenRun *run);
/* Of a trace that came from digests: the files behind a source, which are borrowed. */
Messages run_paths_behind(const Trace *trace, uint32_t source);
/* Adds the command that opens those, by way
 * of ssh if that is on another host. `options` are added to it as they are. */
void run_add_opening_command(Buffer *out, const Trace *trace, uint32_t source, const char *options);
/* What the run is called in a title: "train.json", "run42/" or "rank0.json +3". Safe for a
 * terminal. */
void run_add_name(Buffer *out, const RunRequest *request, const Trace *trace);

#endif
