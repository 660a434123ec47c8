/* What loaders feed. Each thread fills a Builder of its own, in any order and on its file's own
 * clock; trace_assemble() then merges them. Names, tracks and payloads are numbered per builder. */
#ifndef GPUSCOPE_TRACE_BUILDER_H
#define GPUSCOPE_TRACE_BUILDER_H

#include "gpuscope/base/parallel.h"
#include "gpuscope/trace/load_scope.h"
#include "gpuscope/trace/trace.h"

enum { MOST_TRACKS = 1 << 20, BYTES_PER_EVENT = 56 };

/* Interned, so it has no padding. */
typedef struct {
    int64_t pid;
    int64_t gpu;    /* its number; 0 on the host */
    int64_t id;     /* of the thread or stream */
    int64_t member; /* in a merged file its rank plus one; else 0 */
    uint32_t type;  /* a TrackType */
    NameId name;    /* of an extra track */
} TrackKey;

typedef struct {
    int64_t start, end;
    uint64_t position; /* in the file, as the format likes */
    NameId name;
    uint32_t payload;
    uint32_t correlation; /* joins GPU work to its launch; 0 for none */
    unsigned track : 24;
    unsigned kind : 8; /* KIND_COUNT withdraws the record */
} Record;

enum { TRACK_MASK = 0xFFFFFF, KIND_MASK = 0xFF };

typedef enum { LABEL_GPU, LABEL_PROCESS, LABEL_THREAD } LabelType;

typedef struct {
    LabelType type;
    int64_t owner; /* the GPU's number, or the pid */
    int64_t thread;
    NameId name;
} Label;

/* Interned, so it has no padding. */
typedef struct {
    int64_t gpu; /* its number, or -1 on the host */
    NameId name;
    uint32_t unit;  /* a CounterUnit */
    int64_t member; /* as for a track */
} CounterKey;

typedef struct {
    int64_t number;
    GpuLimits limits;
} GpuRecord;

typedef ARRAY(Sample) SampleArray;

typedef struct {
    int64_t time, bytes;
    int64_t address;             /* 0 if the file has none */
    int64_t allocated, reserved; /* UNKNOWN_BYTES where the file has no totals */
    int64_t gpu;                 /* its number, or -1 on the host */
    NameId pool;
    uint32_t track;   /* the thread that asked, or NO_TRACK */
    int64_t asked_at; /* when it did, if that is not `time`; else 0 */
    NameId origin;
    Phase phase;
} AllocationRecord;

typedef struct {
    int64_t time;
    uint32_t track;
    ThreadSeries series;
    uint32_t value; /* as in a ThreadSample */
} ThreadSampleRecord;

/* What joins an operator of the backward pass to its forward operator: their number, and for the
 * first the number of the thread that ran the second, from 1. It is 0 where there is none. */
typedef uint32_t SequenceNumber;
enum { SEQUENCE_THREAD_BITS = 3, SEQUENCE_THREAD_MASK = (1 << SEQUENCE_THREAD_BITS) - 1 };

static inline SequenceNumber sequence_of(int64_t number, int64_t forward_thread)
{
    uint32_t thread =
        forward_thread > 0 ? 1 + (uint32_t)((forward_thread - 1) % SEQUENCE_THREAD_MASK) : 0;
    return ((uint32_t)number + 1) << SEQUENCE_THREAD_BITS | thread;
}

static inline uint32_t sequence_number(SequenceNumber sequence)
{
    return sequence >> SEQUENCE_THREAD_BITS;
}

static inline uint32_t sequence_forward_thread(SequenceNumber sequence)
{
    return sequence & SEQUENCE_THREAD_MASK;
}

enum { RECENT_TRACKS = 16 };

typedef struct {
    LoadScope scope;
    Interner names, payloads, tracks, counter_keys;
    ARRAY(Record *) blocks;
    size_t count;
    ARRAY(SequenceNumber) sequences; /* for each record, as far as any has one */
    ARRAY(SampleArray) samples;      /* for each counter key */
    Interner symbols, frames;        /* of the threads' samples; see samples.h */
    ARRAY(ThreadSampleRecord) thread_samples;
    ARRAY(Label) labels;
    ARRAY(GpuRecord) gpus;
    ARRAY(AllocationRecord) allocations;
    ARRAY(Shortage) shortages;
    ARRAY(Entry) entries;
    ARRAY(Companion) companions;
    Range extent;      /* of all that was offered */
    bool expects_many; /* so that even its first block will be about full */
    size_t unmeasured, reversed, out_of_range, clipped_names;
    bool is_over_budget, has_too_many_tracks; /* either makes the load fail */
    /* Events alternate between a few tracks, so the latest are remembered by a cheap hash. */
    struct {
        TrackKey key;
        uint32_t track; /* plus one */
    } recent_tracks[RECENT_TRACKS];
} Builder;

enum { RECORDS_PER_BLOCK = HUGE_PAGE_BYTES / sizeof(Record) };

Builder *builder_new(const LoadScope *scope);
void builder_free(Builder *builder);

NameId builder_name(Builder *builder, Text name);
NameId builder_name_printf(Builder *builder, const char *format, ...) PRINTF_LIKE(2);
uint32_t builder_payload(Builder *builder, const Payload *payload);
uint32_t builder_find_track(Builder *builder, const TrackKey *key);

/* Keeps the record if it is sound and wanted, and says whether it did. */
bool builder_add(Builder *builder, const Record *record);
/* Gives back the room for further records, after which none may be added. */
void builder_trim(Builder *builder);
/* Counts a finished builder's first block against the budget. False if that is spent. */
bool builder_charge(const Builder *builder);
void builder_add_companion(Builder *builder, uint64_t position, uint64_t other_position);
void builder_add_label(Builder *builder, Label label);
void builder_add_sample(Builder *builder, CounterKey key, Sample sample);
NameId builder_symbol(Builder *builder, Text symbol);
void builder_add_thread_sample(Builder *builder, ThreadSampleRecord sample);
void builder_add_allocation(Builder *builder, AllocationRecord allocation);

/* The same as builder_find_track(), and quick for a track that was asked for lately. */
static inline uint32_t builder_track(Builder *builder, const TrackKey *key)
{
    size_t slot = ((size_t)key->id ^ (size_t)key->gpu * 5 ^ (size_t)key->pid) % RECENT_TRACKS;
    const TrackKey *recent = &builder->recent_tracks[slot].key;
    bool is_recent = recent->id == key->id && recent->pid == key->pid && recent->gpu == key->gpu &&
                     recent->member == key->member && recent->type == key->type &&
                     recent->name == key->name;
    if (!is_recent || !builder->recent_tracks[slot].track) {
        builder->recent_tracks[slot].key = *key;
        builder->recent_tracks[slot].track = builder_find_track(builder, key) + 1;
    }
    return builder->recent_tracks[slot].track - 1;
}

static inline bool builder_needs(const Builder *builder, Need need)
{
    return builder->scope.demand.needs & need;
}

static inline bool builder_has_failed(const Builder *builder)
{
    return builder->is_over_budget || builder->has_too_many_tracks;
}

/* A loader may still change its records, once it has read what they mean. */
static inline Record *builder_record(const Builder *builder, size_t index)
{
    return &builder->blocks.items[index / RECORDS_PER_BLOCK][index % RECORDS_PER_BLOCK];
}

/* Of work whose launch was not loaded, in a file that has no ids to find it by. */
#define UNKNOWN_CORRELATION UINT32_MAX

/* Ids wrap at 32 bits in the profilers too; time tells equal correlations apart. */
static inline uint32_t correlation_of(int64_t id)
{
    return (uint32_t)id + 1;
}

typedef struct {
    Builder *builder;
    uint32_t source;
} Batch;

typedef ARRAY(Batch) Batches;

/* With their builders. */
void batches_free(Batches *batches);

/* Merges the batches, in their order, into a trace whose sources are filled in, ranks and shifts
 * included. Frees the builders, whatever the result. */
bool trace_assemble(Trace *trace, Batch *batches, size_t count, Demand demand, int jobs,
                    Error *error);

/* Adds the builders' counters to an assembled trace that no other thread is reading. */
void trace_add_counters(Trace *trace, const Batch *batches, size_t count);

#endif
