/* What the files that read a Perfetto trace share. */
#ifndef GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PERFETTO_H
#define GPUSCOPE_FORMATS_PROTOBUF_PERFETTO_PERFETTO_H

#include "../../rocm/records.h"
#include "packets.h"

/* A track event's fields, and the arguments that say what it is. */
typedef struct {
    SliceType type;
    uint64_t track;
    Text name, category;
    uint64_t flow; /* the first, or 0 */
    double value;  /* of a counter */
} TrackEvent;

TrackEvent track_event_parse(const PacketReader *reader, const Packet *packet);

/* The arguments that the loader reads. */
typedef enum {
    GIVES_BEGIN,
    GIVES_END,
    GIVES_CORRELATION,
    GIVES_THREAD,
    GIVES_AGENT,
    GIVES_FROM,
    GIVES_TO,
    GIVES_QUEUE,
    GIVES_STREAM,
    GIVES_KERNEL,
    GIVES_BYTES,
    GIVES_GRID,
    GIVES_BLOCK,
    GIVES_SHARED,
    GIVES_REGISTERS,
    GIVES_SHAPES,
    GIVES_TYPES,
    GIVES_COUNT
} ArgumentMeaning;

/* GIVES_COUNT for any other name. */
ArgumentMeaning argument_meaning(Text name);

/* An argument's value. That of shapes and types is compact JSON, or empty if it is no list. */
typedef struct {
    ArgumentMeaning meaning;
    bool is_integer;
    int64_t integer;
    Text text;
} KnownArgument;

typedef ARRAY(KnownArgument) KnownArguments;

/* Adds those of the packet's track event. Their texts last as long as the packet's. */
void arguments_decode(KnownArguments *out, PacketReader *reader, const Packet *packet);

/* An event's arguments by their meaning. */
typedef struct {
    uint32_t present;
    const KnownArgument *of[GIVES_COUNT];
} SliceArguments;

void arguments_index(SliceArguments *arguments, const KnownArgument *list, size_t count);

static inline bool arguments_have(const SliceArguments *arguments, ArgumentMeaning meaning)
{
    return arguments->present >> meaning & 1;
}

/* Absent unless it is text. */
Text arguments_text(const SliceArguments *arguments, ArgumentMeaning meaning);

/* The number, or the last number in its text; else the fallback. */
int64_t arguments_number(const SliceArguments *arguments, ArgumentMeaning meaning,
                         int64_t fallback);

Text argument_name(const PacketReader *reader, uint32_t sequence, Text argument);

/* Adds a string as it is, and any other value as JSON. */
void argument_add_value(Buffer *out, const PacketReader *reader, uint32_t sequence, Text argument);

/* GPU work that PyTorch wrote as a render stage. */
typedef struct {
    Text type, lane, name;
} RenderStage;

RenderStage render_stage_parse(const PacketReader *reader, const Packet *packet);

typedef enum { HOLDS_EVENT, HOLDS_STAGE, HOLDS_TRACK, HOLDS_MARK } PartType;

/* A part of a packet, with its time and names looked up, so that it needs no reader. */
typedef struct {
    PartType type;
    uint32_t argument_count; /* of an event; they follow those of the part before */
    int64_t position, time;
    Text message;
    union {
        TrackEvent event;
        RenderStage stage;
    };
} PacketPart;

/* A stretch of the file, decoded. One thread can take it in while another decodes the next. */
typedef struct {
    ARRAY(PacketPart) parts;
    KnownArguments arguments;
    Window bytes; /* that their texts point into */
} PacketBatch;

typedef struct {
    PacketReader reader;
    NumberArray naming;  /* the positions of the packets that intern names or clear them */
    int64_t fixed_bytes; /* of the packets that every slice has */
    bool has_lost_chunks, has_packed;
} PacketDecoder;

/* Replaces the batch with the next. False at the end, at damage, and after a compressed packet. */
bool batch_decode(PacketBatch *batch, PacketDecoder *decoder);
void batch_free(PacketBatch *batch);

/* A Perfetto file's tracks, as their descriptors have described them so far. */
typedef struct {
    Text name; /* lasts as long as the table */
    uint64_t parent;
    int64_t pid, thread;           /* 0 unless it is a process or a thread */
    bool is_bytes, is_incremental; /* these and the rest are a counter's */
    double multiplier, value;
} PerfettoTrack;

typedef struct {
    Interner ids, texts;
    ARRAY(PerfettoTrack) list;
    int64_t first_pid;
    uint64_t last_id;
    uint32_t last_index;
} PerfettoTracks;

enum { DESCRIPTOR_PROCESS = 3, PROCESS_COMMAND_LINE = 2 };

/* Its index. One that was never described is added. */
uint32_t tracks_find(PerfettoTracks *tracks, uint64_t id);
void tracks_describe(PerfettoTracks *tracks, Text descriptor);

/* Its own, or that of a track above it, or else the file's first. */
int64_t tracks_pid(const PerfettoTracks *tracks, uint32_t index);
void tracks_free(PerfettoTracks *tracks);

/* Pairs the beginnings and ends of slices on each track, by a stack in order of time. Packets are
 * not in that order, so a track's edges wait until they balance; that keeps few in memory. */
#define NO_STATED_END INT64_MIN

typedef struct {
    int64_t time;
    Record record; /* of a beginning; an end has only its position. Both may state an `end` */
    bool is_end;
} SliceEdge;

/* One of the two is NULL if the other has no partner. */
typedef void (*PairVisitor)(void *context, const SliceEdge *beginning, const SliceEdge *end);

typedef struct {
    ARRAY(SliceEdge) edges;
    int64_t balance; /* beginnings less ends */
    size_t retry_at; /* after a failed attempt, how many edges are worth another */
    bool is_disordered;
} WaitingEdges;

typedef struct {
    PairVisitor visit;
    void *context;
    ARRAY(WaitingEdges) tracks;
    size_t waiting; /* edges in all */
} SlicePairing;

/* Tracks are numbered from 0. */
void pairing_add(SlicePairing *pairing, uint32_t track, const SliceEdge *edge);

/* Visits all that is left, and frees the pairing. */
void pairing_finish(SlicePairing *pairing);

/* What the slices of each writer of Perfetto files are: kernels, copies, calls, operators or
 * ranges. */
typedef struct {
    RocmRun run;
    PerfettoTracks tracks;
    const char *producer; /* NULL until an event gives it away */
    NumberMap launches;   /* PyTorch's: for each further event id of a launch, its correlation */
} PerfettoLoader;

/* The record of a beginning or an instant. Its end is NO_STATED_END unless the event states one. */
Record writers_read_slice(PerfettoLoader *loader, const PacketPart *part,
                          const SliceArguments *arguments, uint32_t track);

Record writers_read_stage(PerfettoLoader *loader, const PacketPart *part);

/* Describes a render stage. */
void writers_describe_stage(const PacketReader *reader, const Packet *packet,
                            Properties *properties);

/* Cuts a Perfetto file. */
bool perfetto_write_slice(const FileSlice *slice, Error *error);

#endif
