/* Reads a Perfetto file's packets in order. Each belongs to a sequence, which has its own interned
 * names, defaults and clocks. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PACKETS_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PACKETS_H

#include "../fields.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_CLOCKS = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT,
    PACKET_INTERNED,
    PACKET_FLAGS,
    PACKET_STATS = 35,
    PACKET_CLEARED = 41,
    PACKET_FOLLOWS_LOSS,
    PACKET_ZLIB = 50,
    PACKET_STAGE = 53,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS,
    PACKET_TRACK,
    PACKET_ZSTD = 133
};
enum {
    INTERNED_CATEGORY = 1,
    INTERNED_NAME,
    INTERNED_ARGUMENT,
    INTERNED_GPU_NAME = 24,
    INTERNED_STRING = 29
};
enum {
    SLICE_CATEGORY_ID = 3,
    SLICE_ARGUMENT,
    SLICE_TYPE = 9,
    SLICE_NAME_ID,
    SLICE_TRACK,
    SLICE_CATEGORY = 22,
    SLICE_NAME,
    SLICE_INTEGER = 30,
    SLICE_REAL = 44,
    SLICE_FLOW = 47,
    SLICE_FLOW_END,
    SLICE_LAUNCHED = 3000
};
typedef enum { SLICE_BEGINS = 1, SLICE_ENDS, SLICE_INSTANT, SLICE_COUNTS } SliceType;

typedef struct {
    int64_t unit;        /* in nanoseconds */
    int64_t offset;      /* added to its nanoseconds it gives the time since boot */
    bool is_incremental; /* a packet then holds a step from `value`, the time of the last */
    int64_t value;
    int64_t written; /* for a slice: the value that the packets written so far add up to */
} PacketClock;

typedef struct {
    uint64_t default_clock, default_track;
    bool has_begun;
    uint32_t generation;                     /* counts how often its state was cleared */
    IndexArray small_ids[INTERNED_ARGUMENT]; /* for the first tables, each name's index plus one */
} Sequence;

/* Its texts last until the next packet is read. */
typedef struct {
    int64_t position;
    Text message;
    Text event, stage, track, stats, mark; /* absent if it has none */
    uint32_t sequence;                     /* an index */
    bool has_time;
    int64_t time;                /* since boot, if the clocks say how */
    PacketClock *clock;          /* only if it is incremental */
    bool sets_names, sets_state; /* later packets need it, or it describes the file */
    bool is_packed;
    bool follows_loss; /* packets of its sequence were dropped before it */
} Packet;

typedef struct {
    Window window;
    Stretch rest; /* not empty after the last packet if the file is damaged */
    Interner sequence_ids, name_keys, clock_keys, texts;
    ARRAY(Sequence) sequences;
    ARRAY(Text) names;
    ARRAY(PacketClock) clocks;
    uint64_t last_id;
    uint32_t last_sequence;
} PacketReader;

PacketReader packets_start(const Input *input, Progress *progress);
bool packets_next(PacketReader *reader, Packet *packet);
void packets_free(PacketReader *reader);

/* An entry of one of the sequence's tables, which lasts as long as the reader; absent if none. */
Text packets_name(const PacketReader *reader, uint32_t sequence, uint32_t table, uint64_t id);

/* What to add to the time since boot for Unix time; 0 if the file does not say. */
int64_t packets_epoch(const PacketReader *reader);

/* Replaces the file's contents with a copy in which compressed packets stand unpacked. */
bool packets_flatten(Input *input, Progress *progress, Error *error);

#endif
