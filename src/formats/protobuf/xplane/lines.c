/* A GPU's streams and a TPU's operations are work. A device's other lines are derived from those,
 * and are only drawn. */
#include "../../rocm/records.h"
#include "gpuscope/base/search.h"
#include "gpuscope/meaning/costs.h"
#include "plane.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum { ROLE_THREAD, ROLE_STREAM, ROLE_TPU_OPS, ROLE_DERIVED } LineRole;

/* One run of a program on a TPU. The host's launch names it, and its operations lie inside it. */
typedef struct {
    Range time;
    int64_t position;
    uint32_t correlation;
} ProgramRun;

typedef struct {
    SpaceLoader *loader;
    Builder *builder;
    const Plane *plane;
    int64_t device; /* its number; -1 for the host */
    bool is_tpu;
    ARRAY(ProgramRun) runs; /* by start */
} PlaneLoader;

static Stats stats_of(const Plane *plane, const PlaneEvent *event)
{
    Stats stats;
    stats.present = 0;
    if (event->type)
        plane_read_stats(plane, event->type->message, TYPE_STAT, &stats);
    plane_read_stats(plane, event->message, EVENT_STAT, &stats);
    return stats;
}

/* An operator is shown by its type, and a TPU's instruction without its operands. */
static Text name_of(const PlaneEvent *event, bool prefers_shown)
{
    if (!event->type)
        return TEXT("(name lost)");
    bool takes_shown =
        event->type->shown_name.length && (prefers_shown || !event->type->name.length);
    return takes_shown ? event->type->shown_name : event->type->name;
}

static void add_event(const PlaneLoader *loader, const PlaneEvent *event, Record record, Text name,
                      const TrackKey *track)
{
    record.start = event->time.start;
    record.end = event->time.end;
    record.position = (uint64_t)event->position;
    record.name = builder_name(loader->builder, name);
    record.track = builder_track(loader->builder, track) & TRACK_MASK;
    builder_add(loader->builder, &record);
}

static Kind host_kind(const PlaneEvent *event, const Stats *stats)
{
    Text name = name_of(event, false);
    if (stats_have(stats, SAYS_CORRELATION) ||
        (text_is(name, "DoEnqueueProgram") && stats_have(stats, SAYS_PRODUCES)))
        return KIND_API;
    if (text_starts(name, "$"))
        return KIND_PYTHON;
    if (!range_length(event->time))
        return KIND_OTHER;
    bool has_type =
        event->type && event->type->shown_name.length && !text_starts(name, "Iterator::");
    return has_type || stats_have(stats, SAYS_HLO_OP) ? KIND_OP : KIND_RANGE;
}

static Payload step_payload(const Stats *stats)
{
    bool is_named = stats_have(stats, SAYS_STEP_NAME) && stats_have(stats, SAYS_GROUP);
    int64_t step = stat_of(stats, stats_have(stats, SAYS_STEP) ? SAYS_STEP : SAYS_GROUP).integer;
    bool is_step = (is_named || stats_have(stats, SAYS_STEP)) && step >= 0;
    return (Payload){.is_step = is_step, .step = is_step ? step : 0};
}

static void read_host_event(const PlaneLoader *loader, const PlaneEvent *event,
                            const TrackKey *track)
{
    Builder *builder = loader->builder;
    int sign = plane_event_allocates(event);
    if (sign && !builder_needs(builder, NEED_COUNTERS))
        return;
    Stats stats = stats_of(loader->plane, event);
    if (sign) {
        AllocationRecord allocation = xplane_allocation(builder, sign, &stats);
        allocation.time = event->time.start;
        allocation.track = builder_track(builder, track);
        builder_add_allocation(builder, allocation);
        return;
    }

    Kind kind = host_kind(event, &stats);
    if (!collector_note(&loader->loader->collector, kind, event->time))
        return;
    Record record = {.kind = kind & KIND_MASK};
    Payload payload = step_payload(&stats);
    if (kind == KIND_API)
        record.correlation = correlation_of(
            stat_of(&stats, stats_have(&stats, SAYS_CORRELATION) ? SAYS_CORRELATION : SAYS_PRODUCES)
                .integer);
    else if (payload.is_step)
        record.payload = builder_payload(builder, &payload);
    add_event(loader, event, record, name_of(event, true), track);
}

static void add_work(const PlaneLoader *loader, const PlaneEvent *event, Record record,
                     const Stats *stats, const TrackKey *track)
{
    Text name = rocm_kernel_name(name_of(event, loader->is_tpu));
    if (builder_needs(loader->builder, NEED_PAYLOADS)) {
        Payload payload = xplane_work_payload(loader->builder, (Kind)record.kind, name, stats);
        record.payload = builder_payload(loader->builder, &payload);
    }
    add_event(loader, event, record, name, track);
}

static void read_stream_event(const PlaneLoader *loader, const PlaneEvent *event,
                              const TrackKey *track)
{
    Stats stats = stats_of(loader->plane, event);
    Kind kind = xplane_work_kind(name_of(event, false), &stats);
    Record record = {.kind = kind & KIND_MASK};
    if (stats_have(&stats, SAYS_CORRELATION))
        record.correlation = correlation_of(stats.values[SAYS_CORRELATION].integer);
    if (collector_note(&loader->loader->collector, kind, event->time))
        add_work(loader, event, record, &stats, track);
}

static void read_derived_event(const PlaneLoader *loader, const PlaneEvent *event,
                               const TrackKey *track)
{
    if (collector_note(&loader->loader->collector, KIND_OTHER, event->time))
        add_event(loader, event, (Record){.kind = KIND_OTHER}, name_of(event, true), track);
}

/* The wait for a copy is memory's time. Other waits, and what only holds other instructions, are
 * no work at all. */
static Kind instruction_kind(Text category)
{
    static const char *const idle[] = {"while",          "conditional",   "call",      "infeed",
                                       "outfeed",        "async-done",    "send-done", "recv-done",
                                       "host send-done", "host recv-done"};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (text_is(category, idle[i]))
            return KIND_OTHER;
    return text_is(category, "copy-start") || text_is(category, "copy-done") ? KIND_MEMCPY
                                                                             : KIND_KERNEL;
}

static void read_instruction(const PlaneLoader *loader, const PlaneEvent *event,
                             const TrackKey *track)
{
    Stats stats = stats_of(loader->plane, event);
    Kind kind = instruction_kind(stat_of(&stats, SAYS_HLO_CATEGORY).text);
    if (kind == KIND_OTHER) {
        TrackKey waits = *track;
        waits.type = TRACK_GPU_EXTRA;
        waits.name = builder_name(loader->builder, TEXT("waits and loops"));
        read_derived_event(loader, event, &waits);
        return;
    }
    if (!collector_note(&loader->loader->collector, kind, event->time))
        return;

    Record record = {.kind = kind & KIND_MASK};
    size_t begun = 0;
    BINARY_SEARCH(begun, loader->runs.count,
                  loader->runs.items[probe].time.start <= event->time.start);
    if (begun && range_holds(loader->runs.items[begun - 1].time, event->time.start)) {
        const ProgramRun *run = &loader->runs.items[begun - 1];
        record.correlation = run->correlation;
        builder_add_companion(loader->builder, (uint64_t)event->position, (uint64_t)run->position);
    }
    add_work(loader, event, record, &stats, track);
}

static int compare_runs(const void *first, const void *second)
{
    return COMPARE(((const ProgramRun *)first)->time.start,
                   ((const ProgramRun *)second)->time.start);
}

static void find_runs(PlaneLoader *loader, const PlaneLine *line)
{
    Stretch rest = line->body;
    for (PlaneEvent event;
         plane_next_event(loader->plane, line, &loader->loader->window, &rest, &event);) {
        Stats stats = stats_of(loader->plane, &event);
        if (stats_have(&stats, SAYS_CONSUMES))
            ARRAY_PUSH(loader->runs,
                       (ProgramRun){event.time, event.position,
                                    correlation_of(stats.values[SAYS_CONSUMES].integer)});
    }
}

static LineRole place_line(const PlaneLoader *loader, const PlaneLine *line, TrackKey *track)
{

    /* A thread's id may be a hash of 64 bits, of which XLA's own exports show half. */
    *track = (TrackKey){.id = (uint32_t)line->id, .type = TRACK_THREAD};
    if (loader->device < 0) {
        builder_add_label(loader->builder,
                          (Label){LABEL_THREAD, 0, track->id,
                                  builder_name(loader->builder, text_before(line->name, "/"))});
        return ROLE_THREAD;
    }
    track->gpu = loader->device;
    track->type = TRACK_STREAM;
    if (!loader->is_tpu && text_starts(line->name, "Stream #")) {
        text_integer_after(line->name, "#", &track->id);
        return ROLE_STREAM;
    }
    track->name = builder_name(loader->builder, line->name);
    if (loader->is_tpu && text_is(line->name, "XLA Ops")) {
        track->id = -1;
        return ROLE_TPU_OPS;
    }
    track->type = TRACK_GPU_EXTRA;
    return ROLE_DERIVED;
}

static void read_line(const PlaneLoader *loader, const PlaneLine *line, Stretch rest)
{
    static void (*const readers[])(const PlaneLoader *, const PlaneEvent *,
                                   const TrackKey *) = {[ROLE_THREAD] = read_host_event,
                                                        [ROLE_STREAM] = read_stream_event,
                                                        [ROLE_TPU_OPS] = read_instruction,
                                                        [ROLE_DERIVED] = read_derived_event};
    SpaceLoader *space = loader->loader;
    TrackKey track;
    LineRole role = place_line(loader, line, &track);
    for (PlaneEvent event; !builder_has_failed(loader->builder) &&
                           plane_next_event(loader->plane, line, &space->window, &rest, &event);) {
        space->event_bytes += event.end - event.position;
        space->unnamed += !event.type;
        if (event.is_timed)
            readers[role](loader, &event, &track);
    }
    if (rest.at < rest.end && space->damage < 0)
        space->damage = rest.at;
}

/* A long line is cut between events, and its pieces are read side by side. */
enum { PIECE_BYTES = 2 << 20, PIECES_AT_ONCE = 64 };

typedef struct {
    SpaceLoader loader;
    const PlaneLine *line;
    Stretch body;
} LinePiece;

typedef struct {
    const PlaneLoader *whole;
    LinePiece pieces[PIECES_AT_ONCE];
    size_t count;
} LinePieces;

static void read_piece(void *context, size_t index)
{
    LinePieces *all = context;
    LinePiece *piece = &all->pieces[index];
    PlaneLoader own = *all->whole;
    own.loader = &piece->loader;
    own.builder = piece->loader.collector.builder;
    read_line(&own, piece->line, piece->body);
    builder_trim(own.builder);
    window_free(&piece->loader.window);
}

static void read_pieces(LinePieces *all)
{
    SpaceLoader *space = all->whole->loader;
    parallel_for(space->collector.load->jobs, all->count, read_piece, all);
    for (LinePiece *piece = all->pieces; piece < all->pieces + all->count; piece++) {
        collector_merge(&space->collector, &piece->loader.collector);
        space->event_bytes += piece->loader.event_bytes;
        space->unnamed += piece->loader.unnamed;
        space->damage = space->damage < 0 ? piece->loader.damage : space->damage;
        space->window.failure = MAX(space->window.failure, piece->loader.window.failure);
        space->collector.builder->is_over_budget |=
            !builder_charge(piece->loader.collector.builder);
    }
    all->count = 0;
}

static void read_long_line(const PlaneLoader *loader, const PlaneLine *line)
{
    SpaceLoader *space = loader->loader;
    LinePieces all = {.whole = loader};
    for (Stretch rest = line->body; rest.at < rest.end && !builder_has_failed(loader->builder);) {
        Stretch body = rest;
        FileField field;
        while (rest.at - body.at < PIECE_BYTES && protobuf_next(&space->window, &rest, &field))
            continue;
        /* At damage the piece takes all the rest, and finds it too. */
        body.end = rest.at = rest.at - body.at < PIECE_BYTES ? rest.end : rest.at;
        all.pieces[all.count++] = (LinePiece){
            {collector_start_piece(&space->collector),
             window_start(&space->collector.load->input->file.contents, NULL), .damage = -1},
            line,
            body};
        if (all.count == PIECES_AT_ONCE)
            read_pieces(&all);
    }
    read_pieces(&all);
}

static void describe_device(const PlaneLoader *loader)
{
    Stats stats = {0};
    plane_read_stats(loader->plane, text_of_buffer(&loader->plane->stats), PLANE_STAT, &stats);
    builder_add_label(loader->builder,
                      (Label){LABEL_GPU, loader->device, 0,
                              builder_name(loader->builder, stat_of(&stats, SAYS_MODEL).text)});
    GpuLimits limits = {.sm_count = stat_of(&stats, SAYS_CORES).integer,
                        .major = stat_of(&stats, SAYS_MAJOR).integer,
                        .minor = stat_of(&stats, SAYS_MINOR).integer};
    if (!text_is(stat_of(&stats, SAYS_VENDOR).text, "AMD"))
        occupancy_complete_limits(&limits);
    ARRAY_PUSH(loader->builder->gpus, (GpuRecord){loader->device, limits});
}

/* The number in "/device:GPU:3"; -1 if anything follows it, as for a TPU's sparse cores. */
static int64_t device_number(Text name, const char *prefix)
{
    Text digits = text_starts(name, prefix) ? text_after(name, prefix) : (Text){0};
    int64_t number = -1;
    return digits.length && text_integer(digits, &number) == digits.length ? number : -1;
}

void lines_read(SpaceLoader *loader, const Plane *plane)
{
    int64_t tpu = device_number(plane->name, "/device:TPU:");
    PlaneLoader own = {.loader = loader,
                       .builder = loader->collector.builder,
                       .plane = plane,
                       .device = MAX(tpu, device_number(plane->name, "/device:GPU:")),
                       .is_tpu = tpu >= 0};
    if (own.device < 0 && !text_starts(plane->name, "/host:"))
        return;
    if (own.device >= 0)
        describe_device(&own);

    for (size_t i = 0; i < plane->lines.count && own.is_tpu; i++)
        if (text_is(plane->lines.items[i].name, "XLA Modules"))
            find_runs(&own, &plane->lines.items[i]);
    ARRAY_SORT(own.runs, compare_runs);
    FOR_EACH (const PlaneLine, line, plane->lines) {
        if (line->body.end - line->body.at > PIECE_BYTES)
            read_long_line(&own, line);
        else
            read_line(&own, line, line->body);
    }
    ARRAY_FREE(own.runs);
}
