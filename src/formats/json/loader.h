/* What the readers of a Chrome trace share. */
#ifndef GPUSCOPE_FORMATS_JSON_LOADER_H
#define GPUSCOPE_FORMATS_JSON_LOADER_H

#include "gpuscope/formats/format.h"
#include "scan/scan.h"

/* The loading of a Chrome trace, as its dialects see it.
 *
 * An event whose category says what it is goes straight to its place. Any other is kept as
 * provisional, on a track of its own pid and tid, until the end: the names of processes and
 * threads, which tell TensorFlow's lanes apart, may come last. */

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
    DIALECT_UNITRACE,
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
    IndexArray operators, operator_ids; /* the records that have an "External id", and those */
    ARRAY(PairEnd) pair_ends;
    Interner pair_keys;
    NumberMap tensor_shapes, tensor_types, pool_totals; /* TensorFlow 1's, by NameId */
    Buffer scratch, text;
} Chrome;

/* Frees all but the builder. */
void chrome_free(Chrome *chrome);

/* Gives a record the event's place and time. False, and counted, if that is unusable. */
bool chrome_begin_record(Chrome *chrome, const JsonEvent *event, Record *record);
/* Until it is added, the kind of an operator whose correlation is its "External id". */
enum { NUMBERED_OPERATOR = KIND_COUNT + 1 };
/* A complete event that has been read. */
typedef struct {
    Record record;
    size_t length; /* of its text */
    SequenceNumber sequence;
} ReadSpan;

ReadSpan chrome_span_of(const JsonEvent *event, const Record *record);
void chrome_add_span(Chrome *chrome, const ReadSpan *span);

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
    LANE_KERNEL_REPEATS,
    LANE_COPY_REPEATS
} LaneRole;

typedef struct {
    LaneRole role;
    uint32_t track;
} Destination;

/* Reads the operator that work states, and its scope from the argument of that key. */
void chrome_read_stated_operator(Chrome *chrome, const JsonEvent *event, Key scope,
                                 Payload *payload);

/* The allocations and counters of a Chrome trace. Each belongs to its process. */

/* Reads PyTorch's and Paddle's instants of this name. */
#define ALLOCATION_NAME "[memory]"
void chrome_read_allocation(Chrome *chrome, const JsonEvent *event, int64_t time);

void chrome_read_counter(Chrome *chrome, const JsonEvent *event, int64_t time);
/* At the end of the file: gives each counter its GPU or its rank, and a name that tells it apart.
 */
void chrome_settle_counters(Chrome *chrome);

/* The dialects that say what a span is by its arguments: rocprof v1's, rocmProfileData's, MTIA's,
 * Ascend's, ONNX Runtime's and unitrace's. */

/* What a span turns out to be. Work, and a device's other events, go on `gpu` and `stream`. */
typedef struct {
    Kind kind;
    bool is_on_device;
    int64_t gpu, stream;
    int64_t pid; /* in place of the span's own, unless it is 0 */
    Text name;
    Payload payload;
} DialectSpan;

/* False if the span is of none of them. It may set the record's times and correlation. */
bool dialects_read_span(Chrome *chrome, const JsonEvent *event, Record *record, DialectSpan *span);

const char *dialect_producer(Dialect dialect);

/* Links work to its call by the flow between them, for the dialects that have no launch ids. */

/* Until flows_link(), the correlation of such a record is this hash of its pid and tid. */
uint32_t flows_lane(Chrome *chrome, const JsonEvent *event);

void flows_read_end(Chrome *chrome, const JsonEvent *event);

/* At the end of the file. */
void flows_link(Chrome *chrome);

/* Files into which a tool has merged the traces of several ranks. */

/* Notes how a span's pid was relabelled, if it was. */
void merge_note_span(Chrome *chrome, const JsonEvent *event);
/* At the end of the file: works out the rank of each pid, and tells the source. */
void merge_find_ranks(Chrome *chrome);

/* The `member` of this pid's tracks and counters. */
static inline int64_t merge_member(const Chrome *chrome, int64_t pid)
{
    return number_map_get(&chrome->pid_ranks, pid, NO_RANK) + 1;
}

/* The names and shapes of PaddlePaddle's traces. */
Text paddle_name(Text name);
void paddle_read_shapes(Chrome *chrome, const JsonEvent *event, Payload *payload);

/* The arguments of a Chrome trace's spans that fields read. Each function adds to the payload. */
/* On ROCm, a launch names its kernel. */
void chrome_read_launch(Chrome *chrome, const JsonEvent *event, Payload *payload);
void chrome_read_work(Chrome *chrome, const JsonEvent *event, Kind kind, Payload *payload);
/* Also for ranges, which may number a step. */
void chrome_read_operator(Chrome *chrome, const JsonEvent *event, Payload *payload);
/* Reads what a wait is for. The record gets the correlation of the call that recorded its event. */
#define EVENT_RECORD_KEY "wait_on_cuda_event_record_corr_id"
void chrome_read_wait(const JsonEvent *event, Record *record, Payload *payload);

/* The last steps of loading a Chrome trace, in their order. */

/* Matches beginnings with their ends, and adds their events. */
void chrome_join_pairs(Chrome *chrome);
/* Puts callers before what they call, which decides where the two have the same times. */
void chrome_order_operators(Chrome *chrome);
/* Moves provisional events and GPU tracks to their final places. */
void chrome_settle(Chrome *chrome);

/* What a span of a Chrome trace is, from its category and arguments. */

/* What this writes a kind as, so that it is read back as that. */
const char *chrome_category_of(Kind kind);

/* Gives the record its kind, name, track, correlation and payload. False if it is not wanted. */
bool chrome_read_span(Chrome *chrome, const JsonEvent *event, Record *record);
/* The same for a complete event, whose duration it adds. */
bool chrome_read_complete(Chrome *chrome, const JsonEvent *event, Record *record);

/* The lanes, tensors and allocators of TensorFlow's and JAX's traces. */
void tensorflow_read_hints(Chrome *chrome, const JsonEvent *event, Record *record,
                           Payload *payload);
void tensorflow_read_tensor(Chrome *chrome, const JsonEvent *event);
void tensorflow_read_memory(Chrome *chrome, Text allocator, int64_t time, int64_t total);
/* False if the track is none of TensorFlow's or JAX's. */
bool tensorflow_find_lane(Chrome *chrome, const TrackKey *key, Destination *lane);
/* Gives the records of those lanes their kinds, while they are still on their provisional tracks.
 */
void tensorflow_settle(Chrome *chrome, const Destination *lanes);

/* Slices of a Chrome trace in its own dialect. */
bool chrome_write_slice(const FileSlice *slice, Error *error);
int64_t chrome_estimate_slice(const FileSlice *slice);

#endif
