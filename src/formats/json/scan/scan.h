/* Finds the events in JSON text, however it is damaged. */
#ifndef GPUSCOPE_FORMATS_JSON_SCAN_SCAN_H
#define GPUSCOPE_FORMATS_JSON_SCAN_SCAN_H

#include "gpuscope/base/json.h"
#include "gpuscope/io/stream.h"

/* One event of a Chrome trace, checked and split into the members that readers ask for. */
typedef enum {
    KEY_PHASE,
    KEY_NAME,
    KEY_CATEGORY,
    KEY_TIME,
    KEY_DURATION,
    KEY_PID,
    KEY_TID,
    KEY_ID,
    KEY_ID2,
    KEY_ARGS,
    /* members of "args" */
    ARG_NAME,
    ARG_DEVICE,
    ARG_STREAM,
    ARG_CORRELATION,
    ARG_BYTES,
    ARG_GRID,
    ARG_BLOCK,
    ARG_REGISTERS,
    ARG_SHARED_BYTES,
    ARG_DIMS,
    ARG_TYPES,
    ARG_VALUES,
    ARG_STRIDES,
    ARG_STACK,
    ARG_GROUP,
    ARG_GROUP_RANKS,
    ARG_GROUP_SIZE,
    ARG_COLLECTIVE,
    ARG_ELEMENTS,
    ARG_OUT_ELEMENTS,
    ARG_DTYPE,
    ARG_AWAITED_STREAM,
    ARG_ADDRESS,
    ARG_DEVICE_TYPE,
    ARG_ALLOCATED,
    ARG_RESERVED,
    ARG_PLACE,
    ARG_START_TIME,
    ARG_NAMED_SHAPES,
    ARG_NAMED_TYPES,
    ARG_COPY_DETAILS,
    ARG_LONG_NAME,
    ARG_STEP,
    ARG_STEP_NAME,
    ARG_STEP_GROUP,
    ARG_SNAPSHOT,
    ARG_RANK,
    ARG_PID_BEFORE_MERGE,
    ARG_OWN_PROCESS,
    ARG_OWN_THREAD,
    ARG_MODEL_PHASE,
    ARG_OPERATOR,
    ARG_SCOPE,
    ARG_BEGIN,
    ARG_DESCRIPTION,
    ARG_TASK_TYPE,
    ARG_CONNECTION,
    ARG_POOL,
    ARG_EXTERNAL_ID,
    ARG_SEQUENCE,
    ARG_FORWARD_THREAD,
    ARG_KERNEL,
    KEY_COUNT
} Key;

_Static_assert(KEY_COUNT <= 64, "each key has a bit");

typedef struct {
    Text text;          /* valid JSON, repaired if need be */
    int64_t offset;     /* in the file, unpacked */
    uint64_t present;   /* a bit for each key */
    bool has_duplicate; /* of one of the event's own keys */
    Text values[KEY_COUNT];
} JsonEvent;

static inline bool event_has(const JsonEvent *event, Key key)
{
    return event->present >> key & 1;
}

/* Absent if the event lacks it. */
static inline Text event_value(const JsonEvent *event, Key key)
{
    return event_has(event, key) ? event->values[key] : (Text){0};
}

/* The letter of "ph", or NUL. */
static inline char event_phase(const JsonEvent *event)
{
    Text phase = json_bare(event_value(event, KEY_PHASE));
    if (phase.length != 1)
        return '\0';
    return phase.bytes[0];
}

/* Microseconds in the file, nanoseconds here. */
static inline bool event_time(const JsonEvent *event, Key key, int64_t *time)
{
    return json_scaled(event_value(event, key), 3, time);
}

enum { KEY_SLOTS = 256 };

/* Finds a spelling's key by a hash of its length and ends. */
typedef struct {
    uint8_t slots[KEY_SLOTS];
} KeyIndex;

void key_index_build(KeyIndex *index);

/* Reads an object as json_skip_value() does, and fills in the event but for its offset. */
bool event_parse(const KeyIndex *keys, const char **at, JsonEvent *event);

/* Rewrites damaged JSON as valid JSON, where what was meant is unambiguous. */
typedef enum {
    REPAIR_QUOTE,
    REPAIR_CONTROL,
    REPAIR_BACKSLASH,
    REPAIR_BYTES,
    REPAIR_MISSING_VALUE,
    REPAIR_WORD,
    REPAIR_COMMA,
    REPAIR_KEY,
    REPAIR_COUNT
} Repair;

const char *repair_description(Repair repair);

typedef struct {
    Buffer text;     /* the value as valid JSON, ready to be read */
    const char *end; /* of the value in the source; on failure, the farthest byte looked at */
    unsigned kinds;  /* a bit for each Repair made */
} Repaired;

/* Rewrites a damaged value, which must end before `limit`. It is only ever given text that failed
 * to parse, so it cannot alter valid JSON. */
bool json_repair(const char *start, const char *limit, Repaired *repaired);

/* Streams through a Chrome trace, holding one event at a time. Damage is repaired where it can be;
 * otherwise that one event is skipped and the scan resumes at the next. */

/* What is handed over is valid JSON, and lasts for the call. Returning false stops the scan. */
typedef struct {
    void *context;
    bool (*member)(void *context, Text key,
                   Text value); /* of the top-level object, but for the events */
    bool (*begin_events)(void *context, bool is_in_object); /* may be NULL, like end_events */
    bool (*event)(void *context, const JsonEvent *event);
    bool (*end_events)(void *context);
    /* May be NULL. Takes events that were read ahead, if any start at this offset, and moves the
     * offset to the end of the last. They must lie in the stream's present block. */
    bool (*take_prepared)(void *context, int64_t *offset);
} JsonVisitor;

typedef struct {
    size_t count;
    int64_t first_offset;
} Damage;

typedef struct {
    Damage repairs[REPAIR_COUNT], skipped, cut, trailing;
    bool has_events; /* an array of them, even an empty one */
    int64_t size;
} ScanReport;

/* Whether a file that starts so is a JSON object, or an array of objects. */
bool json_starts_document(Text head);
/* False on a failure to read, or beyond a limit. A visitor that stops the scan sets its own error.
 */
bool json_scan(Stream *stream, const JsonVisitor *visitor, ScanReport *report, Error *error);
/* Hands the visitor the one event that the stream starts with. */
bool json_scan_one(Stream *stream, const JsonVisitor *visitor, Error *error);
void scan_report_warn(const ScanReport *report, Messages *warnings);

#endif
