/* The loading of a Chrome trace, as its dialects see it.
 *
 * An event whose category says what it is goes straight to its place. Any other is kept as
 * provisional, on a track of its own pid and tid, until the end: the names of processes and
 * threads, which tell TensorFlow's lanes apart, may come last. */
#ifndef GPUSCOPE_FORMATS_JSON_CHROME_H
#define GPUSCOPE_FORMATS_JSON_CHROME_H

#include "scanner.h"

/* The pid of GPU tracks until the process that drives them is known. */
#define DRIVING_PROCESS INT64_MIN

typedef enum {
    DIALECT_GENERIC,
    DIALECT_PYTORCH,
    DIALECT_LEGACY_PYTORCH,
    DIALECT_PADDLE,
    DIALECT_TENSORFLOW1,
    DIALECT_TENSORFLOW2
} Dialect;

/* One end of a B/E or async pair. */
typedef struct {
    int64_t key;
    Record record; /* of a beginning; an end has only its start, position and name */
    bool is_end;
} Half;

typedef struct {
    Load *load;
    Builder *builder;
    Demand demand;
    Dialect dialect;
    int64_t base_time;
    bool has_fractions; /* some time is not a whole microsecond */
    bool has_phases;    /* some object is an event */
    size_t malformed;
    Range spans;             /* the extent of all spans, wanted or not */
    NumberMap process_names; /* NameIds, by pid */
    Interner thread_keys;
    IndexArray thread_names;
    ARRAY(Half) halves;
    Interner pair_keys;
    NumberMap tensor_shapes, tensor_types, pool_totals; /* TensorFlow 1's, by NameId */
    Buffer scratch, text;
} Chrome;

typedef enum {
    PLACE_THREAD,
    PLACE_STREAM,
    PLACE_GPU_NOTE,
    PLACE_SYNC,
    PLACE_OVERHEAD,
    PLACE_NOWHERE,
    PLACE_PROVISIONAL
} Place;

typedef struct {
    const char *name; /* in any case */
    Kind kind;
    Place place;
    Dialect dialect; /* that it is a sign of; Paddle's own are read only in its files */
    Phase phase;
} Category;

/* What this writes a kind as, so that it is read back as that. */
const char *chrome_category_of(Kind kind);

/* A pid or tid as a number. One that is text gets a negative number. */
int64_t chrome_id(Chrome *chrome, Text value);
/* The text behind such a number; absent for a real number. */
Text chrome_id_text(const Chrome *chrome, int64_t id);
uint32_t chrome_thread(Chrome *chrome, const JsonEvent *event);
Text chrome_process_name(const Chrome *chrome, int64_t pid);
Text chrome_thread_name(const Chrome *chrome, int64_t pid, int64_t thread);

/* Gives the record its kind, name, track, token and payload. False if it is not wanted. */
bool chrome_read_span(Chrome *chrome, const JsonEvent *event, Record *record);
/* Reads PyTorch's and Paddle's "[memory]" instants. */
void chrome_read_allocation(Chrome *chrome, const JsonEvent *event, int64_t time);
/* Matches the halves and adds their events. */
void chrome_join_halves(Chrome *chrome);
/* Moves provisional events and GPU tracks to their final places. */
void chrome_settle(Chrome *chrome);

Text paddle_name(Text name);
void paddle_read_shapes(Chrome *chrome, const JsonEvent *event, Payload *payload);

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
} Lane;

void tensorflow_read_hints(Chrome *chrome, const JsonEvent *event, Record *record,
                           Payload *payload);
void tensorflow_read_tensor(Chrome *chrome, const JsonEvent *event);
void tensorflow_read_memory(Chrome *chrome, Text allocator, int64_t time, int64_t total);
/* False if the track is none of TensorFlow's or JAX's. */
bool tensorflow_find_lane(Chrome *chrome, const TrackKey *key, Lane *lane);
/* Gives the records of those lanes their kinds, while they are still on their provisional tracks.
 */
void tensorflow_settle(Chrome *chrome, const Lane *lanes);

/* Reads the "analysisState" of `deepview analysis` into entries. */
void deepview_read_analysis(Builder *builder, Text state);

bool chrome_write_slice(const Cut *cut, Error *error);
int64_t chrome_estimate_slice(const Cut *cut);

#endif
