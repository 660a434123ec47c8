/* What the files that read an XPlane file share. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_XPLANE_PLANE_H
#define GPUSCOPE_FORMATS_PROTOBUF_XPLANE_PLANE_H

#include "../../collector.h"
#include "../fields.h"

/* The layout of an XPlane file. A space holds planes, a plane lines, and a line events, which have
 * stats. The tables that name events and stats come last in their plane, and so are read first. */
enum { SPACE_PLANE = 1, SPACE_ERROR, SPACE_WARNING, SPACE_HOST };
enum { PLANE_NAME = 2, PLANE_LINE, PLANE_EVENT_TYPE, PLANE_STAT_TYPE, PLANE_STAT };
enum { LINE_ID = 1, LINE_NAME, LINE_START, LINE_EVENT };
enum { EVENT_TYPE = 1, EVENT_OFFSET, EVENT_DURATION, EVENT_STAT, EVENT_OCCURRENCES };
enum {
    STAT_TYPE = 1,
    STAT_DOUBLE,
    STAT_UNSIGNED,
    STAT_SIGNED,
    STAT_TEXT,
    STAT_BYTES,
    STAT_REFERENCE
};
enum { MAP_KEY = 1, MAP_VALUE };
enum { TYPE_NAME = 2, TYPE_SHOWN_NAME = 4, TYPE_STAT, TYPE_CHILD };

/* The stats that the loader reads. */
typedef enum {
    SAYS_CORRELATION,
    SAYS_KERNEL,
    SAYS_COPY,
    SAYS_FILL,
    SAYS_HLO_OP,
    SAYS_HLO_CATEGORY,
    SAYS_SCOPE,
    SAYS_FRAMEWORK_OP,
    SAYS_STEP,
    SAYS_STEP_NAME,
    SAYS_GROUP,
    SAYS_PRODUCES,
    SAYS_CONSUMES,
    SAYS_ALLOCATOR,
    SAYS_DEVICE_INDEX,
    SAYS_IN_USE,
    SAYS_ALLOCATED,
    SAYS_ADDRESS,
    SAYS_PID,
    SAYS_VENDOR,
    SAYS_MODEL,
    SAYS_CORES,
    SAYS_MAJOR,
    SAYS_MINOR,
    SAYS_EPOCH,
    SAYS_COUNT
} StatMeaning;

typedef struct {
    int64_t integer;
    Text text;
} Stat;

/* Only those that are present have values. */
typedef struct {
    uint32_t present;
    Stat values[SAYS_COUNT];
} Stats;

static inline bool stats_have(const Stats *stats, StatMeaning meaning)
{
    return stats->present >> meaning & 1;
}

/* All zeros if it is not there. */
static inline Stat stat_of(const Stats *stats, StatMeaning meaning)
{
    return stats_have(stats, meaning) ? stats->values[meaning] : (Stat){0};
}

/* An entry of either table. Its texts last as long as the plane. */
typedef struct {
    Text name, shown_name;
    Text message;        /* of a type of event that has stats or children; else absent */
    StatMeaning meaning; /* of a type of stat; SAYS_COUNT if it is none of those */
    bool is_used;        /* by a slice */
} PlaneType;

typedef struct {
    ARRAY(PlaneType) list;
    IndexArray by_small_id; /* an index plus one, or 0 */
    NumberMap by_large_id;
} PlaneTypes;

typedef struct {
    int64_t id, start;
    Text name;
    Stretch body;
} PlaneLine;

typedef struct {
    Stretch body;
    Text name;
    ARRAY(PlaneLine) lines;
    PlaneTypes event_types, stat_types;
    Buffer stats; /* the plane's own, as fields of number PLANE_STAT */
    Interner texts;
    int64_t damage; /* the offset from which it cannot be read, or -1 */
} Plane;

/* Reads all but the events. A plane without lines has no use for its types of event. */
void plane_read(Plane *plane, Window *window, const FileField *field);
void plane_free(Plane *plane);

/* NULL if there is none. */
PlaneType *plane_find_type(const PlaneTypes *types, uint64_t id);

/* Adds the stats that are the fields of this number in a message. */
void plane_read_stats(const Plane *plane, Text message, uint32_t number, Stats *stats);

/* The text of a stat that has one or refers to one; else absent. */
Text plane_stat_text(const Plane *plane, const WireField *value);

typedef struct {
    int64_t position, end;
    Text message; /* lasts until the window is next read */
    uint64_t type_id;
    PlaneType *type; /* NULL if the table lacks it */
    Range time;      /* in nanoseconds */
    bool is_timed;
} PlaneEvent;

/* Takes the next event off `rest`, which starts as the line's body. False at its end, and at
 * damage, where `rest` is left. */
bool plane_next_event(const Plane *plane, const PlaneLine *line, Window *window, Stretch *rest,
                      PlaneEvent *event);

/* 1 for an allocation, -1 for a free, and 0 for any other event. */
int plane_event_allocates(const PlaneEvent *event);

/* What the events of each plane and line of an XPlane file are. */
typedef struct {
    Collector collector;
    Window window;

    int64_t event_bytes;
    int64_t damage; /* the first offset that could not be read, or -1 */
    size_t unnamed; /* events whose type is not in the table */
} SpaceLoader;

/* Adds the events of a host's or a device's plane, and passes over any other. */
void lines_read(SpaceLoader *loader, const Plane *plane);

/* What the stats of an XPlane's GPU work and memory events say. */

/* The kind of an event on a GPU's stream. */
Kind xplane_work_kind(Text name, const Stats *stats);

/* Its sizes, its operator and the scope of that. */
Payload xplane_work_payload(Builder *builder, Kind kind, Text name, const Stats *stats);

/* `sign` is 1 for an allocation and -1 for a free. */
AllocationRecord xplane_allocation(Builder *builder, int sign, const Stats *stats);

/* Cuts an XPlane file. */
bool xplane_write_slice(const FileSlice *slice, Error *error);

#endif
