/* A loaded trace: events as parallel arrays, grouped into tracks and packed into rows.
 *
 * Events are numbered by track, then row, then time. The events of a row never overlap, so both
 * their starts and their ends are sorted. Host tracks come before GPU tracks and a parent is in an
 * earlier row than its child, so a link always points to a lower number.
 * Times are nanoseconds from the trace's zero. Once assembled it is only read, from any thread. */
#ifndef GPUSCOPE_TRACE_TRACE_H
#define GPUSCOPE_TRACE_TRACE_H

#include "gpuscope/io/archive.h"
#include "gpuscope/trace/demand.h"
#include "gpuscope/trace/digested.h"
#include "gpuscope/trace/samples.h"
#include "gpuscope/trace/source.h"

typedef struct {
    size_t count;
    int64_t *start, *duration;
    NameId *name;
    uint32_t *payload;
    EventId *link; /* see event_link() */
    Locator *locator;
    uint8_t *kind;
    EventId *context; /* see event_context(); stored plus one. NULL if no event has any */
    size_t captured_count, captured_capacity; /* of the captured scopes that follow the events */
} Events;

typedef struct {
    EventId first, end;
    uint32_t track;
} Row;

/* The extra tracks hold what is drawn but neither nests with calls nor counts as work. */
typedef enum { TRACK_THREAD, TRACK_HOST_EXTRA, TRACK_STREAM, TRACK_GPU_EXTRA } TrackType;

/* A scope that something begins in and outlasts. Links follow that other event from then on, so the
 * rest of the scope's contents can only be found by time; see crossed.h. */
typedef struct {
    EventId scope;
    Range rest;
} Crossed;

#define NO_GPU UINT32_MAX
#define NO_TRACK UINT32_MAX

typedef struct {
    TrackType type;
    uint32_t process, gpu; /* indexes */
    int64_t id;            /* of the thread or stream */
    NameId name;
    KindSet kinds;
    uint32_t first_row, row_count;
    EventId *by_start; /* its events, if it has too many rows to search one by one; else NULL */
    EventId first, end;
    ARRAY(Crossed) crossed; /* by the start of their rest */
} Track;

typedef struct {
    int64_t pid;
    int rank;
    uint32_t source;
    NameId name;
    KindSet kinds;
    uint32_t first_track, end_track; /* its host tracks */
} Process;

enum { WARP_SIZE = 32 };

/* What an NVIDIA GPU can hold at once. A figure that the file lacks is 0. */
typedef struct {
    int64_t sm_count;
    int64_t threads, registers, shared_bytes; /* of one SM */
    int64_t major, minor;                     /* its compute capability */
    int64_t memory;                           /* in bytes */
} GpuLimits;

typedef struct {
    int rank, replica; /* as for a Source */
    int64_t number;
    NameId name;
    const char *predicted_model; /* that stands in its place in a prediction; static, or NULL */
    GpuLimits limits;
    uint32_t first_track, end_track;
    EventId *work; /* the work of all its streams, by start */
    size_t work_count;
    ARRAY(Range) pauses; /* in order: when it was not recorded, as between captures */
} Gpu;

typedef struct {
    int64_t time;
    double value;
} Sample;

typedef enum {
    UNIT_NUMBER,
    UNIT_BYTES
} CounterUnit; /* as far as a file says; see counter_format() */

/* A value that holds from each sample to the next. */
typedef struct {
    NameId name;
    CounterUnit unit;
    int rank;
    uint32_t gpu; /* NO_GPU for the host's */
    ARRAY(Sample) samples;
    ARRAY(double) block_peaks;
    ARRAY(double) block_areas; /* under the curve, up to the first sample of each block */
    double peak;
    uint32_t pool; /* the one that it plots, plus one; or 0 */
} Counter;

#define UNKNOWN_BYTES INT64_MIN
#define NO_PARTNER UINT32_MAX

typedef struct {
    int64_t time;
    int64_t bytes; /* negative when freed */
    int64_t allocated,
        reserved; /* totals of its pool afterwards; `reserved` may be UNKNOWN_BYTES */
    uint32_t pool;
    EventId event;    /* the innermost host event at the time, or NO_EVENT */
    uint32_t partner; /* the free of an allocation, or the allocation of a free; or NO_PARTNER */
    NameId origin;    /* the line or operator that made it, if the file states one */
    int64_t address;  /* 0 if the file has none */
    Phase phase;      /* where the file has its stack, and no events around it */
} Allocation;

/* A request that failed for want of memory. */
typedef struct {
    int64_t time;
    int64_t asked, free; /* in bytes; what was free is the device's, outside the allocator */
    int64_t gpu_number;
    int rank;
    NameId origin;
} Shortage;

/* The memory of one device, or one kind of host memory. */
typedef struct {
    NameId name;
    int rank;
    int64_t gpu_number; /* -1 on the host */
} Pool;

/* Reports without timestamps are lists of entries. */
typedef enum {
    ENTRY_OPERATION,
    ENTRY_WEIGHT,
    ENTRY_ACTIVATION,
    ENTRY_PEAK_MEMORY,
    ENTRY_FACT,
    ENTRY_BREAKDOWN,
    ENTRY_UTILIZATION,
    ENTRY_PREDICTION
} EntryType;

/* The same number, so that one test serves for both. */
#define UNKNOWN_TIME UNKNOWN_BYTES

typedef struct {
    EntryType type;
    NameId name;
    NameId text; /* a stack of "file:line" joined by " < ", innermost first; or a fact's value */
    int depth;   /* in a tree */
    int64_t forward, backward, gpu_forward, gpu_backward; /* or UNKNOWN_TIME */
    int64_t bytes, gradient_bytes;                        /* or UNKNOWN_BYTES */
} Entry;

static inline Entry entry_of(EntryType type, NameId name)
{
    return (Entry){
        type,          name,         0, 0, UNKNOWN_TIME, UNKNOWN_TIME, UNKNOWN_TIME, UNKNOWN_TIME,
        UNKNOWN_BYTES, UNKNOWN_BYTES};
}

/* A second place in the file that belongs to an event: the end of a pair, or a duplicate. */
typedef struct {
    Locator event, other;
} Companion;

typedef struct {
    EventId wait, record;
} EventWait;

typedef struct {
    Demand loaded;
    int jobs; /* the threads that work on it may use */
    Events events;
    Names names;
    Interner payloads;
    ARRAY(Row) rows;
    ARRAY(Track) tracks;
    ARRAY(Process) processes;
    ARRAY(Gpu) gpus;
    ARRAY(Source) sources;
    ARRAY(Counter) counters;
    ARRAY(Pool) pools;
    ARRAY(Allocation) allocations; /* by time */
    ARRAY(Shortage) shortages;
    ARRAY(Entry) entries;
    ARRAY(Companion) companions;
    HostSamples samples;
    Range extent, work_extent; /* NO_TIME if there is none */
    Range window;              /* ALL_TIME unless only a part was loaded */
    size_t kind_counts[KIND_COUNT];
    KindSet captured_kinds;
    int64_t unnamed_replay_time; /* of the replayed kernels that no capture names */
    size_t skipped;
    /* With NEED_LINKS: a bit for each piece of work that names a launch which is not in the trace,
     * and if calls were loaded, the correlations that they name. */
    uint64_t *lost_launches;
    IndexArray lost_launch_ids;
    ARRAY(EventWait) event_waits; /* by wait; see event_record_of() */
    int rank_count;
    bool has_captures;  /* some rank has several files, one after the other */
    bool has_one_clock; /* else the files' starts were aligned */
    const char
        *prediction; /* NULL for a recording; else a sentence on what was changed, to what effect */
    Digested *digested; /* NULL unless it was opened from digests, and so lacks most events */
    Messages warnings;
    Messages unread_paths; /* files of the run that could not be read at all */
} Trace;

void trace_free(Trace *trace);
/* Not for digests or predictions. */
void trace_archive(Archive *archive, Trace *trace);
/* Drops the recorded environments, and what is masked in names. */
void trace_forget_secrets(Trace *trace);

/* Aborts, naming what is missing, unless this much was loaded. */
static inline void trace_require(const Trace *trace, Demand wanted)
{
    if (!demand_covers(trace->loaded, wanted))
        demand_fail(trace->loaded, wanted);
}

static inline void trace_require_needs(const Trace *trace, unsigned needs)
{
    trace_require(trace, (Demand){0, needs});
}

static inline int64_t event_end(const Trace *trace, EventId event)
{
    return trace->events.start[event] + trace->events.duration[event];
}

static inline Range event_range(const Trace *trace, EventId event)
{
    return (Range){trace->events.start[event], event_end(trace, event)};
}

static inline const char *event_name(const Trace *trace, EventId event)
{
    return names_text(&trace->names, trace->events.name[event]);
}

static inline Kind event_kind(const Trace *trace, EventId event)
{
    return (Kind)trace->events.kind[event];
}

/* The number of its file. */
static inline uint32_t event_source(const Trace *trace, EventId event)
{
    return locator_source(trace->events.locator[event]);
}

static inline const Payload *event_payload(const Trace *trace, EventId event)
{
    trace_require_needs(trace, NEED_PAYLOADS);
    return interner_get(&trace->payloads, trace->events.payload[event]);
}

/* Of GPU work, its launch; of a host event, the one around it; or NO_EVENT. To go further up than
 * one step, see ancestry.h. */
static inline EventId event_link(const Trace *trace, EventId event)
{
    trace_require_needs(trace, NEED_LINKS);
    return trace->events.link[event];
}

/* A captured scope is an operator, range or frame that a kernel of a replayed graph was launched in
 * when the graph was captured. It is numbered like an event, but behind them, and is in no track
 * and no selection: only links lead to it. It takes no time, and lies inside the replay's launch.
 */
typedef struct {
    Kind kind;
    NameId name;
    uint32_t payload;
    EventId parent, replay;
} CapturedScope;

EventId trace_add_captured(Trace *trace, CapturedScope scope);

static inline bool event_is_captured(const Trace *trace, EventId event)
{
    return event >= trace->events.count;
}

/* The launch of a captured scope's replay. */
static inline EventId captured_replay(const Trace *trace, EventId scope)
{
    return (EventId)locator_position(trace->events.locator[scope]);
}

/* The size of an array that has a place for whatever links lead to. */
static inline size_t trace_id_count(const Trace *trace)
{
    return trace->events.count + trace->events.captured_count;
}

/* An event's second link: from replayed work to its innermost captured scope, and from an operator
 * of the backward pass to its forward operator. Else NO_EVENT. */
static inline EventId event_context(const Trace *trace, EventId event)
{
    return trace->events.context ? trace->events.context[event] - 1 : NO_EVENT;
}

static inline void trace_set_context(Trace *trace, EventId event, EventId context)
{
    trace->events.context[event] = context + 1;
}

/* Of a wait for an event, the call that recorded that event; NO_EVENT if the file does not say. */
EventId event_record_of(const Trace *trace, EventId wait);

static inline const char *trace_text(const Trace *trace, NameId name)
{
    return names_text(&trace->names, name);
}

/* "" if the file has none. */
static inline const char *gpu_name(const Trace *trace, const Gpu *gpu)
{
    return gpu->predicted_model ? gpu->predicted_model : trace_text(trace, gpu->name);
}

static inline bool track_is_on_gpu(const Track *track)
{
    return track->type >= TRACK_STREAM;
}

static inline int track_rank(const Trace *trace, const Track *track)
{
    return trace->processes.items[track->process].rank;
}

/* One of the files that a GPU is in. */
static inline uint32_t gpu_source(const Trace *trace, const Gpu *gpu)
{
    return event_source(trace, trace->tracks.items[gpu->first_track].first);
}

/* These two search, in O(log rows). */
uint32_t event_row(const Trace *trace, EventId event);
const Track *event_track(const Trace *trace, EventId event);

/* The same without a search if the guess is right. The guess may be NULL. */
static inline const Track *event_track_guessed(const Trace *trace, EventId event,
                                               const Track *guess)
{
    return guess && event >= guess->first && event < guess->end ? guess : event_track(trace, event);
}

static inline uint32_t track_index(const Trace *trace, const Track *track)
{
    return (uint32_t)(track - trace->tracks.items);
}

size_t trace_count(const Trace *trace, KindSet kinds);
/* The events of a kind in the run, also those that digests only counted. */
static inline size_t trace_recorded_count(const Trace *trace, Kind kind)
{
    return trace->digested ? (size_t)trace->digested->sums.counts[kind] : trace->kind_counts[kind];
}

/* The extent of the GPU work, or of all events if there is none. */
static inline Range trace_main_extent(const Trace *trace)
{
    return range_is_empty(trace->work_extent) ? trace->extent : trace->work_extent;
}

/* Whether it is of memory snapshots, which have no work and no calls. */
static inline bool trace_is_memory_only(const Trace *trace)
{
    return trace->sources.count && trace->sources.items[0].is_memory_only && !trace->gpus.count;
}

/* Whether only a part of the time was loaded. */
static inline bool trace_is_window(const Trace *trace)
{
    return !range_is_all(trace->window);
}

/* The first file that makes the run partial, or NULL. */
const char *trace_partial_path(const Trace *trace);
/* The length of the range without the GPU's pauses. */
int64_t gpu_recorded_time(const Gpu *gpu, Range range);
bool trace_has_unloaded_counters(const Trace *trace);

/* The first event of the row that starts at or after `time`, or row->end. */
EventId row_first_starting(const Trace *trace, const Row *row, int64_t time);
/* The events of the row that touch the range, as a shorter row. */
Row row_touching(const Trace *trace, const Row *row, Range range);
/* The event in the deepest row of the track that is running at `time`, or NO_EVENT. */
EventId track_innermost(const Trace *trace, const Track *track, int64_t time);
/* The same, and `until` gets a later time before which the answer stays the same. */
EventId track_innermost_until(const Trace *trace, const Track *track, int64_t time, int64_t *until);
/* Puts events in order of start. */
void trace_sort_by_start(const Trace *trace, EventId *events, size_t count);
/* How many of these events, which are in order of start, start before the time. */
size_t trace_count_starting_before(const Trace *trace, const EventId *by_start, size_t count,
                                   int64_t time);

/* Borrowed from the trace. */
typedef struct {
    const EventId *first, *end;
} WorkList;

/* The work of a GPU that starts in the range, in order of start. */
WorkList trace_work_starting_in(const Trace *trace, size_t gpu, Range range);

#endif
