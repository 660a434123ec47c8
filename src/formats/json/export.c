/* Writes the kept events of any trace as Chrome JSON, in PyTorch's dialect, which most tools know.
 */
#include "gpuscope/formats/export.h"

#include <inttypes.h>

#include "../mark.h"
#include "../scrub.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/meaning/labels.h"
#include "loader.h"

/* Made-up ids start above any that a system gives out. */
enum {
    FIRST_GPU_PID = 5000000,
    FIRST_HOST_PID = 6000000,
    FIRST_TID = 10000000,
    BYTES_PER_EVENT_TEXT = 150,
    BYTES_PER_FLOW = 190
};

typedef struct {
    const FileSlice *slice;
    const Trace *trace;
    Sink *sink;
    Buffer *out;
    int64_t origin;      /* Perfetto drops what is before time 0 */
    uint64_t *overflows; /* events that do not nest, and so go to a thread of their row's own */
    uint64_t *named_rows, *named_processes, *named_gpus, *launches;
    uint64_t *forward_operators; /* that a backward one belongs to */
    Scrubber *scrubber;
} Export;

int64_t chrome_export_zero(const FileSlice *slice)
{
    int64_t zero = TIME_LIMIT;
    for (size_t i = 0; i < slice->events.count; i++)
        zero = MIN(zero, slice->trace->events.start[slice->events.items[i]]);
    return zero;
}

static int compare_nesting(const void *context, uint32_t first, uint32_t second)
{
    const Trace *trace = context;
    int order = COMPARE(trace->events.start[first], trace->events.start[second]);
    return order ? order : COMPARE(event_end(trace, second), event_end(trace, first));
}

/* Makes room for an event by moving Python frames that end inside it, since other tools count a
 * range's work by its thread. False if something else is in the way. */
static bool displace_frames(Export *export, IndexArray *open, EventId event)
{
    const Trace *trace = export->trace;
    size_t count = open->count;
    for (; count && event_end(trace, open->items[count - 1]) < event_end(trace, event); count--)
        if (event_kind(trace, open->items[count - 1]) != KIND_PYTHON ||
            event_kind(trace, event) == KIND_PYTHON)
            return false;
    while (open->count > count)
        bitset_add(export->overflows, open->items[--open->count]);
    return true;
}

/* Viewers refuse spans of one thread that overlap without nesting. */
static void find_overflows(Export *export, const Track *track)
{
    const Trace *trace = export->trace;
    AUTO_FREE IndexArray order = {0};
    AUTO_FREE IndexArray open = {0};
    const uint64_t *kept = export->slice->plan->kept;
    for (size_t event = bitset_next(kept, track->first, track->end); event < track->end;
         event = bitset_next(kept, event + 1, track->end))
        ARRAY_PUSH(order, (EventId)event);
    sort_indexes(order.items, order.count, compare_nesting, trace);
    for (size_t i = 0; i < order.count; i++) {
        EventId event = order.items[i];
        while (open.count && event_end(trace, ARRAY_LAST(open)) <= trace->events.start[event])
            open.count--;
        bool fits =
            !open.count || (track->type != TRACK_STREAM && displace_frames(export, &open, event));
        if (fits)
            ARRAY_PUSH(open, event);
        else
            bitset_add(export->overflows, event);
    }
}

static int64_t process_pid(const Trace *trace, uint32_t process)
{
    int64_t pid = trace->processes.items[process].pid;
    return pid > 0 && pid < FIRST_GPU_PID ? pid : FIRST_HOST_PID + (int64_t)process;
}

static int64_t pid_of(const Export *export, const Track *track)
{
    return track_is_on_gpu(track) ? FIRST_GPU_PID + (int64_t)track->gpu
                                  : process_pid(export->trace, track->process);
}

/* Each row has two ids to use: for the track if it is the first row, and for what overflows. */
static size_t lane_of(const Export *export, const Track *track, EventId event)
{
    return bitset_has(export->overflows, event) ? 2 * (size_t)event_row(export->trace, event) + 1
                                                : 2 * (size_t)track->first_row;
}

static int64_t tid_of(const Track *track, size_t lane)
{
    bool has_own_id =
        lane % 2 == 0 && track->type == TRACK_THREAD && track->id > 0 && track->id < FIRST_TID;
    return has_own_id ? track->id : FIRST_TID + (int64_t)lane;
}

static void add_place(const Export *export, const Track *track, EventId event)
{
    buffer_printf(export->out, "\"pid\": %" PRId64 ", \"tid\": %" PRId64, pid_of(export, track),
                  tid_of(track, lane_of(export, track, event)));
}

static void add_text(const Export *export, Text text)
{
    escape_for_json(export->out, scrubber_clean(export->scrubber, (Text){0}, text));
}

static void add_time(Buffer *out, const char *key, int64_t time)
{
    buffer_printf(out, ", \"%s\": %" PRId64 ".%03d", key, time / MICROSECOND,
                  (int)(time % MICROSECOND));
}

static void add_name_event(const Export *export, const char *what, const Track *track,
                           EventId event, Buffer *label)
{
    buffer_printf(export->out, ",\n{\"ph\": \"M\", \"name\": \"%s\", ", what);
    add_place(export, track, event);
    buffer_add(export->out, ", \"args\": {\"name\": ");
    add_text(export, text_of_buffer(label));
    buffer_add(export->out, "}}");
    buffer_free(label);
}

static void name_tracks(Export *export, const Track *track, EventId event)
{
    const Trace *trace = export->trace;
    uint64_t *named = track_is_on_gpu(track) ? export->named_gpus : export->named_processes;
    size_t owner = track_is_on_gpu(track) ? track->gpu : track->process;
    size_t lane = lane_of(export, track, event);
    Buffer label = {0};
    if (!bitset_has(named, owner)) {
        if (trace->sources.items[export->slice->source].merged_ranks.count)
            buffer_printf(&label, "rank %d: ", track_rank(trace, track));
        if (track_is_on_gpu(track))
            trace_add_gpu_label(&label, trace, &trace->gpus.items[owner]);
        else
            trace_add_process_label(&label, trace, &trace->processes.items[owner]);
        add_name_event(export, "process_name", track, event, &label);
    }
    if (!bitset_has(export->named_rows, lane)) {
        trace_add_track_label(&label, trace, track);
        buffer_add(&label, lane % 2 ? " (overlapping)" : "");
        add_name_event(export, "thread_name", track, event, &label);
    }
    bitset_add(named, owner);
    bitset_add(export->named_rows, lane);
}

static bool has_kept_launch(const Export *export, EventId work)
{
    EventId launch = event_link(export->trace, work);
    return launch != NO_EVENT && bitset_has(export->slice->plan->kept, launch);
}

static void add_json_argument(const Export *export, const char *key, NameId name)
{
    AUTO(buffer_free) Buffer value = {0};
    buffer_add(&value, trace_text(export->trace, name));
    if (name && json_prepare(&value))
        buffer_printf(export->out, ", \"%s\": %s", key, value.bytes);
}

/* Where the event ran, and what joins work to its launch. */
static void add_links(const Export *export, const Track *track, EventId event)
{
    const Trace *trace = export->trace;
    Buffer *out = export->out;
    if (track_is_on_gpu(track))
        buffer_printf(out, ", \"device\": %" PRId64, trace->gpus.items[track->gpu].number);
    if (track->type == TRACK_THREAD && bitset_has(export->overflows, event))
        buffer_printf(out, ", \"gpuscope_tid\": %" PRId64,
                      tid_of(track, 2 * (size_t)track->first_row));
    /* Work whose launch was lost gets an id that no call has, so that it stays lost. */
    if (bitset_has(export->launches, event) || bitset_has(trace->lost_launches, event))
        buffer_printf(out, ", \"correlation\": %u", event);
    if (event_kind(trace, event) == KIND_SYNC && event_record_of(trace, event) != NO_EVENT)
        buffer_printf(out, ", \"" EVENT_RECORD_KEY "\": %u", event_record_of(trace, event));
    if (bitset_has(export->forward_operators, event))
        buffer_printf(out, ", \"Sequence number\": %u", event);
    else if (track->type == TRACK_THREAD && event_context(trace, event) != NO_EVENT)
        buffer_printf(out, ", \"Sequence number\": %u, \"Fwd thread id\": 1",
                      event_context(trace, event));
    if (track->type != TRACK_STREAM)
        return;
    buffer_printf(out, ", \"stream\": %" PRId64, track->id);
    if (has_kept_launch(export, event))
        buffer_printf(out, ", \"correlation\": %u", event_link(trace, event));
    bool has_one_rank = !trace->sources.items[export->slice->source].merged_ranks.count;
    if (has_one_rank && trace->processes.count > (size_t)trace->rank_count)
        buffer_printf(out, ", \"gpuscope_pid\": %" PRId64, process_pid(trace, track->process));
}

static void add_collective(const Export *export, const Payload *payload)
{
    buffer_add(export->out, ", \"Collective name\": ");
    add_text(export, text_of(trace_text(export->trace, payload->collective)));
    buffer_printf(export->out,
                  ", \"Group size\": %u, \"Process Group Name\": ", payload->group_size);
    add_text(export, text_of(trace_text(export->trace, payload->group)));
}

static void add_arguments(const Export *export, const Track *track, EventId event)
{
    const Trace *trace = export->trace;
    const Payload *payload = event_payload(trace, event);
    Buffer *out = export->out;
    buffer_printf(out, ", \"args\": {\"kind\": \"%s\"", kind_name(event_kind(trace, event)));
    add_links(export, track, event);
    if (payload->phase)
        buffer_printf(out, ", \"gpuscope_phase\": %d", payload->phase);
    if (payload->is_step)
        buffer_printf(out, ", \"step_num\": %" PRId64, payload->step);
    if (payload->waiting_stream)
        buffer_printf(out, ", \"stream\": %u", payload->waiting_stream - 1);
    if (payload->awaited_gpu)
        buffer_printf(out, ", \"device\": %d", payload->awaited_gpu - 1);
    if (payload->awaited_stream)
        buffer_printf(out, ", \"wait_on_stream\": %u", payload->awaited_stream - 1);
    if (payload->has_bytes)
        buffer_printf(out, ", \"bytes\": %" PRId64, payload->bytes);
    if (payload->grid[0])
        buffer_printf(out, ", \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u]", payload->grid[0],
                      payload->grid[1], payload->grid[2], payload->block[0], payload->block[1],
                      payload->block[2]);
    if (payload->has_registers)
        buffer_printf(out, ", \"registers per thread\": %u", payload->registers);
    if (payload->has_shared_bytes)
        buffer_printf(out, ", \"shared memory\": %u", payload->shared_bytes);
    add_json_argument(export, "Input Dims", payload->shapes);
    add_json_argument(export, "Input type", payload->types);
    add_json_argument(export, "Concrete Inputs", payload->values);
    add_json_argument(export, "Input Strides", payload->strides);
    if (payload->collective || payload->group_size)
        add_collective(export, payload);
    if (payload->kernel) {
        buffer_add(out, ", \"kernel\": ");
        add_text(export, text_of(trace_text(trace, payload->kernel)));
    }
    if (payload->operation) {
        buffer_add(out, ", \"hlo_op\": ");
        add_text(export, text_of(trace_text(trace, payload->operation)));
        buffer_add(out, ", \"gpuscope_scope\": ");
        add_text(export, text_of(trace_text(trace, payload->scope)));
    }
    buffer_add(out, "}}");
}

static void add_flow_end(const Export *export, EventId end, EventId work)
{
    buffer_printf(export->out,
                  ",\n{\"ph\": \"%s\", \"cat\": \"ac2g\", \"name\": \"ac2g\", \"id\": %u, ",
                  end == work ? "f\", \"bp\": \"e" : "s", work);
    add_place(export, event_track(export->trace, end), end);
    add_time(export->out, "ts", export->trace->events.start[end] - export->origin);
    buffer_add(export->out, "}");
}

static void add_event(Export *export, EventId event)
{
    const Trace *trace = export->trace;
    const Track *track = event_track(trace, event);
    name_tracks(export, track, event);
    buffer_printf(export->out, ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": ",
                  track->type == TRACK_GPU_EXTRA ? "gpu_user_annotation"
                                                 : chrome_category_of(event_kind(trace, event)));
    add_text(export, text_of(event_name(trace, event)));
    buffer_add(export->out, ", ");
    add_place(export, track, event);
    add_time(export->out, "ts", trace->events.start[event] - export->origin);
    add_time(export->out, "dur", trace->events.duration[event]);
    add_arguments(export, track, event);
}

/* Perfetto binds a flow only to a span that came before it in the file. */
static void add_flow(const Export *export, EventId event)
{
    const Trace *trace = export->trace;
    if (!kind_is_work(event_kind(trace, event)) || !has_kept_launch(export, event))
        return;
    /* A flow needs a span at each end, and cannot run backwards. */
    EventId launch = event_link(trace, event);
    if (!trace->events.duration[event] || !trace->events.duration[launch] ||
        trace->events.start[launch] > trace->events.start[event])
        return;
    add_flow_end(export, launch, event);
    add_flow_end(export, event, event);
}

static void add_allocation(const Export *export, const Allocation *allocation)
{
    const Trace *trace = export->trace;
    Buffer *out = export->out;
    int64_t gpu = trace->pools.items[allocation->pool].gpu_number;
    buffer_add(out, ",\n{\"ph\": \"i\", \"s\": \"t\", \"cat\": \"cpu_instant_event\", \"name\": "
                    "\"" ALLOCATION_NAME "\", ");
    if (allocation->event != NO_EVENT)
        add_place(export, event_track(trace, allocation->event), allocation->event);
    else
        buffer_printf(out, "\"pid\": %d, \"tid\": 0", FIRST_HOST_PID);
    add_time(out, "ts", allocation->time - export->origin);
    buffer_printf(out,
                  ", \"args\": {\"Device Type\": %d, \"Device Id\": %" PRId64 ", \"Addr\": %" PRId64
                  ", \"Bytes\": %" PRId64 ", \"Total Allocated\": %" PRId64,
                  gpu >= 0, gpu, allocation->address, allocation->bytes, allocation->allocated);
    if (allocation->reserved != UNKNOWN_BYTES)
        buffer_printf(out, ", \"Total Reserved\": %" PRId64, allocation->reserved);
    buffer_add(out, ", \"gpuscope_pool\": ");
    add_text(export, text_of(trace_text(trace, trace->pools.items[allocation->pool].name)));
    if (allocation->origin) {
        buffer_add(out, ", \"Call stack\": ");
        add_text(export, text_of(trace_text(trace, allocation->origin)));
    }
    buffer_add(out, "}}");
}

/* Those of the file's rank, in the time that both the file and the slice cover. */
static void add_allocations(const Export *export)
{
    const Trace *trace = export->trace;
    const Source *source = &trace->sources.items[export->slice->source];
    Range time =
        range_intersection(export->slice->plan->window, (Range){export->origin, TIME_LIMIT});
    if (trace->has_captures)
        time = range_intersection(time, (Range){saturating_add(source->extent.start, source->shift),
                                                saturating_add(source->extent.end, source->shift)});
    for (size_t i = 0; i < trace->allocations.count && sink_drain(export->sink); i++) {
        const Allocation *allocation = &trace->allocations.items[i];
        if (range_holds(time, allocation->time) &&
            source_holds_rank(source, trace->pools.items[allocation->pool].rank))
            add_allocation(export, allocation);
    }
}

static void add_limits(Buffer *out, const GpuLimits *limits)
{
    if (!limits->sm_count)
        return;
    buffer_printf(out, ", \"totalGlobalMem\": %" PRId64, limits->memory);
    buffer_printf(out, ", \"computeMajor\": %" PRId64 ", \"computeMinor\": %" PRId64, limits->major,
                  limits->minor);
    buffer_printf(out, ", \"numSms\": %" PRId64 ", \"maxThreadsPerMultiprocessor\": %" PRId64,
                  limits->sm_count, limits->threads);
    buffer_printf(
        out, ", \"regsPerMultiprocessor\": %" PRId64 ", \"sharedMemPerMultiprocessor\": %" PRId64,
        limits->registers, limits->shared_bytes);
}

static void add_environment(Buffer *out, const Environment *environment)
{
    buffer_add(out, "\"environment\": {");
    for (uint32_t i = 0; i < interner_count(&environment->variables); i++) {
        buffer_add(out, i ? ", " : "");
        escape_for_json(out, environment_get(environment, i).name);
        buffer_add(out, ": ");
        escape_for_json(out, environment_get(environment, i).value);
    }
    buffer_add(out, "}, ");
}

static void add_header(const Export *export)
{
    const Trace *trace = export->trace;
    const Source *source = &trace->sources.items[export->slice->source];
    Buffer *out = export->out;
    buffer_add(out, "{\"" MARK_NAME "\": ");
    mark_add(out, export->slice);
    buffer_printf(out,
                  ",\n\"otherData\": {\"writer\": \"gpuscope\"}, \"schemaVersion\": 1,  "
                  "\"displayTimeUnit\": \"ms\", \"distributedInfo\": {\"rank\": %d",
                  source->rank);
    if (source->world_size)
        buffer_printf(out, ", \"world_size\": %d", source->world_size);
    buffer_add(out, source->has_one_group ? ", \"pg_count\": 1}, " : "}, ");
    if (export->slice->options->keeps_environment)
        add_environment(out, &source->environment);
    if (source->has_epoch)
        buffer_printf(
            out, "\"baseTimeNanoseconds\": %" PRId64 ", ",
            saturating_add(source->epoch, saturating_add(export->origin, -source->shift)));
    buffer_add(out, "\"deviceProperties\": [");
    for (size_t i = 0, count = 0; i < trace->gpus.count; i++) {
        if (!source_holds_rank(source, trace->gpus.items[i].rank))
            continue;
        buffer_printf(out, "%s{\"id\": %" PRId64 ", \"name\": ", count++ ? ", " : "",
                      trace->gpus.items[i].number);
        escape_for_json(out, text_of(trace_text(trace, trace->gpus.items[i].name)));
        add_limits(out, &trace->gpus.items[i].limits);
        buffer_add(out, "}");
    }
    buffer_printf(out,
                  "],\n\"traceEvents\": [\n{\"ph\": \"M\", \"name\": \"process_sort_index\", "
                  "\"pid\": %d, \"args\": {\"sort_index\": 0}}",
                  FIRST_GPU_PID);
}

bool chrome_export(const FileSlice *slice, Error *error)
{
    const Trace *trace = slice->trace;
    const Source *source = &trace->sources.items[slice->source];
    Export export = {.slice = slice,
                     .trace = trace,
                     .sink = slice_open_sink(slice),
                     .origin = MIN(trace->extent.start - MICROSECOND, 0),
                     .overflows = bitset_new(trace->events.count),
                     .named_rows = bitset_new(2 * trace->rows.count),
                     .named_processes = bitset_new(trace->processes.count),
                     .named_gpus = bitset_new(trace->gpus.count),
                     .launches = bitset_new(trace->events.count),
                     .forward_operators = bitset_new(trace->events.count),
                     .scrubber = scrubber_new(slice)};
    export.out = sink_buffer(export.sink);
    for (size_t i = 0; i < trace->tracks.count; i++)
        if (source_holds_rank(source, track_rank(trace, &trace->tracks.items[i])))
            find_overflows(&export, &trace->tracks.items[i]);
    for (size_t i = 0; i < slice->events.count; i++)
        if (kind_is_work(event_kind(trace, slice->events.items[i])) &&
            has_kept_launch(&export, slice->events.items[i]))
            bitset_add(export.launches, event_link(trace, slice->events.items[i]));
    for (size_t i = 0; i < trace->event_waits.count; i++)
        bitset_add(export.launches, trace->event_waits.items[i].record);
    FOR_EACH (const EventId, event, slice->events)
        if (event_kind(trace, *event) == KIND_OP && event_context(trace, *event) != NO_EVENT)
            bitset_add(export.forward_operators, event_context(trace, *event));
    add_header(&export);
    for (size_t i = 0; i < slice->events.count && sink_drain(export.sink); i++) {
        add_event(&export, slice->events.items[i]);
        progress_advance(slice->progress,
                         (uint64_t)slice->input->file.contents.size / slice->events.count);
    }
    for (size_t i = 0; i < slice->events.count && sink_drain(export.sink); i++)
        add_flow(&export, slice->events.items[i]);
    add_allocations(&export);
    buffer_add(export.out, "\n]}\n");
    memory_free(export.overflows);
    memory_free(export.named_rows);
    memory_free(export.named_processes);
    memory_free(export.named_gpus);
    memory_free(export.launches);
    memory_free(export.forward_operators);
    scrubber_free(export.scrubber);
    return sink_close(export.sink, error);
}

int64_t chrome_export_estimate(const FileSlice *slice)
{
    int64_t bytes = 4 * (int64_t)BYTES_PER_EVENT_TEXT; /* the names of a few tracks */
    for (size_t i = 0; i < slice->events.count; i++) {
        EventId event = slice->events.items[i];
        bytes += BYTES_PER_EVENT_TEXT + (int64_t)strlen(event_name(slice->trace, event)) +
                 (kind_is_work(event_kind(slice->trace, event)) ? BYTES_PER_FLOW : 0);
    }
    return slice->codec ? bytes / slice->codec->usual_ratio : bytes;
}
