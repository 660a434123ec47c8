/* What a trace format provides, and what it is given. A new format is one Format and one row in
 * registry.c. */
#ifndef GPUSCOPE_FORMATS_FORMAT_H
#define GPUSCOPE_FORMATS_FORMAT_H

#include <sys/stat.h>

#include "gpuscope/base/file.h"
#include "gpuscope/formats/slice.h"

enum { USUAL_GZIP_RATIO = 12 };

typedef struct Format Format;
typedef struct Schema Schema;         /* see sqlite/schema.h */
typedef struct Checkpoint Checkpoint; /* see stream.c */

struct Input {
    char *path; /* as the user gave it */
    const Format *format;
    int descriptor;     /* the file itself, or a scratch copy of a pipe, an unpacked database or an
                           export */
    int log_descriptor; /* a database's pending write-ahead log, or -1 */
    struct stat original;           /* of the file named */
    struct stat opened, opened_log; /* of the descriptors, to notice a change */
    bool is_copy;
    bool is_gzip;          /* the descriptor's bytes are compressed */
    bool is_cut;           /* a database shorter than its header says */
    bool has_unread_bytes; /* after the end of its database or its compressed data */
    bool is_foreign;       /* opening failed because it is no trace at all */
    ARRAY(Checkpoint *) checkpoints;
    int64_t text_size, fixed_bytes; /* of JSON, unpacked: all of it, and what every slice holds */
    int64_t kind_bytes[KIND_COUNT], kind_counts[KIND_COUNT]; /* JSON text by kind of event */
};

/* The loading of one file. */
typedef struct {
    Input *input;
    Source *source;
    Intake intake;
    int jobs;
    Progress *progress; /* a whole file advances it by the file's size */
    ARRAY(Builder *) builders;
    Messages warnings;
    size_t skipped; /* beyond what the builders count */
    Error error;
    bool has_failed;
} Load;

/* A new builder, owned by the load. */
Builder *load_add_builder(Load *load);
/* Fails the load if this many more events cannot fit in memory. */
bool load_expect_events(Load *load, uint64_t count);

/* The writing of one file's slice. */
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
    bool compresses;
    Progress *progress; /* as for a Load */
} Cut;

struct Format {
    const char *name, *producer;
    const char *extension;    /* for a slice whose source has none */
    const char *marker_table; /* a GLOB that tells a database of this format */
    const Schema *schema;
    bool (*load)(Load *load);
    bool (*load_counters)(Load *load); /* may be NULL, like those below */
    bool (*describe)(const Input *input, uint64_t position, Properties *properties, Error *error);
    bool (*write_slice)(const Cut *cut, Error *error);
    int64_t (*estimate_slice)(const Cut *cut);
};

extern const Format nvprof_format, nsys_format, rocpd_format, rpd_format, deepview_time_format,
    deepview_memory_format, chrome_format;

/* Sets the input's format from the tables of its database. */
bool registry_identify_database(Input *input, Error *error);

/* Opens a file and tells its format by its content. Whatever the result, end with input_close(). */
bool input_open(Input *input, const char *path, Progress *progress, Error *error);
/* The same for an open file, of which it takes a duplicate. */
bool input_adopt(Input *input, int descriptor, const char *path, Progress *progress, Error *error);
void input_close(Input *input);
bool input_check_unchanged(const Input *input, Error *error);
/* Whether the path still names the file that was opened, as it was then. */
bool input_is_still_at_path(const Input *input);
/* Runs `nsys export` on an Nsight Systems report. Returns a descriptor of the database, or -1. */
int export_report(const char *path, Progress *progress, Error *error);

typedef ARRAY(Input) Inputs;

/* Opens files, and the traces in directories. */
bool inputs_open(Inputs *inputs, const char *const *paths, size_t count, Progress *progress,
                 Error *error);
/* Where time starts in a file, on its own clock; TIME_LIMIT if that cannot be told. */
int64_t input_find_zero(Input *input, int jobs);

/* Gives every source its rank, and its shift onto the trace's clock. */
void sources_align(Trace *trace, Messages *warnings);

/* Any trace as Chrome JSON, from the events in memory. */
bool chrome_export(const Cut *cut, Error *error);
int64_t chrome_export_estimate(const Cut *cut);
/* Where the export's time starts, on the trace's clock; TIME_LIMIT if it is empty. */
int64_t chrome_export_zero(const Cut *cut);

/* "Memcpy HtoD (Pageable -> Device)", from a payload's direction and memory kinds; and back. */
NameId builder_transfer_name(Builder *builder, Kind kind, const Payload *payload);
void payload_read_transfer(Payload *payload, Text name);

/* Whether nanoseconds since 1970 fall between 2008 and 2100. */
static inline bool is_plausible_date(int64_t time)
{
    return time > 1200000000 * SECOND && time < INT64_C(4100000000) * SECOND;
}

/* Reads the label of an NVTX or ROCTx range into the record's kind, name and payload. */
void annotation_read(Builder *builder, Text label, Text domain, Record *record);

#endif
