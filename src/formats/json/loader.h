/* The loading of a Chrome trace, as its dialects see it.
 *
 * An event whose category says what it is goes straight to its place. Any other is kept as
 * provisional, on a track of its own pid and tid, until the end: the names of processes and
 * threads, which tell TensorFlow's lanes apart, may come last. */
#ifndef GPUSCOPE_FORMATS_JSON_LOADER_H
#define GPUSCOPE_FORMATS_JSON_LOADER_H

#include "gpuscope/formats/format.h"
#include "scanner.h"

/* The pid of GPU tracks until the process that drives them is known. Until then the `member` of
 * such a track, and of a counter, is the pid that the file gives it. */
#define DRIVING_PROCESS INT64_MIN

typedef enum {
    DIALECT_GENERIC,
    DIALECT_PYTORCH,
    DIALECT_LEGACY_PYTORCH,
    DIALECT_PADDLE,
    DIALECT_TENSORFLOW1,
    DIALECT_TENSORFLOW2,
    DIALECT_ROCPROF1,
    DIALECT_RPD,
    DIALECT_ASCEND,
    DIALECT_ONNX,
    DIALECT_COUNT
} Dialect;

/* One end of a flow from a call to its work, in the dialects that have no launch ids. */
typedef struct {
    int64_t id, time;
    uint32_t lane; /* a hash of its pid and tid */
    bool is_start;
} LaunchFlow;

/* One end of a B/E or async pair. */
typedef struct {
    int64_t key;
    Record record; /* of a beginning; an end has only its start, position and name */
    bool is_end;
} PairEnd;

/* What loading learns about a file's text, for estimating the size of its slices. It is the
 * input's state. All sizes are unpacked bytes. */
typedef struct {
    int64_t total;
    int64_t fixed; /* what every slice holds */
    int64_t kind_bytes[KIND_COUNT], kind_counts[KIND_COUNT];
} TextSizes;

/* What is learnt from all events, wanted or not. Those of stretches of the file add up. */
typedef struct {
    Fingerprint fingerprint;
    FaultSet faults;
    size_t malformed;
    bool has_fractions; /* some time is not a whole microsecond */
    bool has_seen_call;
} FileNotes;

#define NO_NOTES ((FileNotes){.fingerprint = {.pid = NO_PID, .extent = NO_TIME}})

void file_notes_add(FileNotes *notes, const FileNotes *later);

typedef struct {
    Load *load;
    TextSizes *sizes;
    Builder *builder;
    Demand demand;
    Dialect dialect;
    int64_t base_time;
    FileNotes notes;
    bool has_schema_version;
    bool is_export;  /* one that gpuscope wrote */
    bool has_phases; /* some object is an event */

    NumberMap merged_pids; /* those that a merge has relabelled: the rank, or NO_RANK for a label */
    NumberMap pid_ranks;   /* in a merged file, once it has been read */
    NumberMap process_names; /* NameIds, by pid */
    Interner thread_keys;
    IndexArray thread_names;
    NumberMap device_numbers; /* by pid, where a label gives one */
    ARRAY(LaunchFlow) flow_ends;
    ARRAY(PairEnd) pair_ends;
    Interner pair_keys;
    NumberMap tensor_shapes, tensor_types, pool_totals; /* TensorFlow 1's, by NameId */
    Buffer scratch, text;
} Chrome;

/* Frees all but the builder. */
void chrome_free(Chrome *chrome);

/* Gives a record the event's place and time. False, and counted, if that is unusable. */
bool chrome_begin_record(Chrome *chrome, const JsonEvent *event, Record *record);
/* Adds a complete event, whose text has this length. */
void chrome_add_span(Chrome *chrome, const Record *record, size_t length);

/* A pid or tid as a number. One that is text gets a negative number. */
int64_t chrome_id(Chrome *chrome, Text value);
static inline bool chrome_id_is_text(int64_t id)
{
    return id < -1 && id != DRIVING_PROCESS;
}

static inline int64_t chrome_id_of_name(NameId name)
{
    return -2 - (int64_t)name;
}

static inline NameId chrome_id_name(int64_t id)
{
    return (NameId)(-2 - id);
}

/* The text behind such a number; absent for a real number. */
Text chrome_id_text(const Chrome *chrome, int64_t id);
uint32_t chrome_thread(Chrome *chrome, const JsonEvent *event);
Text chrome_process_name(const Chrome *chrome, int64_t pid);
Text chrome_thread_name(const Chrome *chrome, int64_t pid, int64_t thread);

/* What a provisional track turns out to be. */
typedef enum {
    LANE_AS_IT_IS,
    LANE_HOST,
    LANE_NOTES,
    LANE_STREAM,
    LANE_KERNEL_TWINS,
    LANE_COPY_TWINS
} LaneRole;

typedef struct {
    LaneRole role;
    uint32_t track;
} Destination;

/* Reads the operator that work states, and its scope from the argument of that key. */
void chrome_read_stated_operator(Chrome *chrome, const JsonEvent *event, Key scope,
                                 Payload *payload);

#endif
