/* What a trace format provides, and what it is given. A new format is one Format and one row in
 * registry.c. */
#ifndef GPUSCOPE_FORMATS_FORMAT_H
#define GPUSCOPE_FORMATS_FORMAT_H

#include "gpuscope/base/properties.h"
#include "gpuscope/base/sort.h"
#include "gpuscope/io/input_file.h"
#include "gpuscope/io/sink.h"
#include "gpuscope/trace/builder.h"

typedef struct Format Format;
typedef struct Schema Schema;               /* see sqlite/schema.h */
typedef struct VirtualTables VirtualTables; /* see sqlite/rows.h */

/* An open file and its format. */
typedef struct {
    InputFile file;
    const Format *format;
    void *state;              /* the format's own, from loading to slicing; freed with the input */
    size_t state_size;        /* if it has no pointers, so that the cache can keep it; else 0 */
    Messages notes;           /* on how it was opened; they become warnings */
    bool is_cut;              /* shorter than its header says */
    bool is_foreign;          /* it does not look like a trace, and in a directory is passed over */
    bool depends_on_programs; /* what can be read of it depends on what is on the PATH */
} Input;

/* The search for a file's format. */
typedef struct {
    Input *input;
    Text head;       /* its first bytes, unpacked, and followed by a NUL */
    Messages tables; /* if it is a database, once one format has asked */
    bool has_listed_tables;
    bool is_glance;  /* only the result is wanted, so nothing may be unpacked or converted */
    int stated_rank; /* set by a format that sees it in the head */
    Progress *progress;
    Error *error;
} Probe;

typedef enum {
    PROBE_NO,
    PROBE_YES,
    PROBE_FAILED,    /* it is this format's, but cannot be read; the error says why */
    PROBE_CONVERTED, /* the file's contents were replaced, and the search starts again */
} ProbeResult;

/* The result of a format that reads through a Window, for which it unpacks the file. */
static inline ProbeResult probe_accept_unpacked(const Probe *probe)
{
    return probe->is_glance || input_file_unpack(&probe->input->file, probe->progress, probe->error)
               ? PROBE_YES
               : PROBE_FAILED;
}

/* The loading of one file. */
typedef struct {
    Input *input;
    Source *source;
    LoadScope scope;
    int jobs;
    Progress *progress; /* a whole file advances it by the file's size */
    ARRAY(Builder *) builders;
    Messages warnings;
    size_t skipped; /* beyond what the builders count */
    Error error;
    bool is_empty; /* it has no events, and not even metadata */
    bool has_failed;
    bool lacks_memory; /* that is why */
} Load;

/* A new builder, owned by the load. */
Builder *load_add_builder(Load *load);
/* Fails the load if this many more events cannot fit in memory. */
bool load_expect_events(Load *load, uint64_t count);
/* Runs the format's loader, and sets `has_failed`. The error names the file. */
void load_run(Load *load);
void load_free(Load *load);
/* How many events fit in this many bytes of memory. */
size_t load_event_limit(uint64_t memory);

/* What a file says about one event. */
typedef struct {
    Properties notable; /* worth showing beside the event's fields */
    Properties stored;  /* everything, in the file's own words and order */
} Description;

typedef struct {
    /* A file, or "-", for one source; a directory for several. NULL for the usual name. */
    const char *path;
    bool in_place, force;
    bool drops_api, keeps_environment, scrubs, as_chrome;
} SliceOptions;

/* The selected events, the calls that launched the GPU work among them, and the ranges around
 * those. */
typedef struct {
    uint64_t *kept; /* a bit for each event */
    size_t selected_count, kept_count;
    Range window;          /* for what is not an event: samples, counters */
    FaultSet faults;       /* that the whole run has, and the slice may no longer show */
    NumberMap first_waits; /* by source, if steps are chosen; see Source */
} SlicePlan;

/* One file's part of a slice, while it is measured or written. */
typedef struct {
    const Trace *trace;
    const Input *input;
    uint32_t source;
    const SlicePlan *plan;
    const SliceOptions *options;
    IndexArray events;     /* those kept of this source, by position in the file */
    NumberArray positions; /* theirs and their companions', sorted */
    Range window;          /* on the file's clock */
    Output *output;
    const Codec *codec; /* to compress with, or NULL */
    Progress *progress; /* as for a Load */
    int jobs;
} FileSlice;

static inline bool slice_has_position(const FileSlice *slice, int64_t position)
{
    return sort_holds(slice->positions.items, slice->positions.count, position);
}

static inline Sink *slice_open_sink(const FileSlice *slice)
{
    return sink_open(slice->output, slice->codec, slice->progress);
}

struct Format {
    const char *name, *producer;
    const char *extension;    /* for a slice whose source has none */
    const char *marker_table; /* of a database format, a GLOB for a table that only it has */
    const Schema *schema;
    const VirtualTables *virtual_tables; /* if it is no database, but is read as one */
    bool is_report;                      /* it has no timestamps */
    bool loads_parts; /* its first rows, or one step, load for much less than all of it */

    ProbeResult (*probe)(const Format *format, Probe *probe);
    bool (*load)(Load *load);
    bool (*load_counters)(Load *load); /* may be NULL, like those below */
    bool (*describe)(const Input *input, uint64_t position, Description *description, Error *error);
    bool (*write_slice)(const FileSlice *slice, Error *error);
    int64_t (*estimate_slice)(const FileSlice *slice);
    void (*free_state)(void *state); /* where memory_free() is not enough */
};

/* Whether nanoseconds since 1970 fall between 2008 and 2100. */
static inline bool is_plausible_date(int64_t time)
{
    return time > 1200000000 * SECOND && time < INT64_C(4100000000) * SECOND;
}

#endif
