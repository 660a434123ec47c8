/* Tells slices apart by their categories, and reads each writer's arguments. */
#include "../../transfer.h"
#include "perfetto.h"

#include <inttypes.h>

enum {
    STAGE_ID = 1,
    STAGE_DURATION,
    STAGE_EXTRA = 6,
    STAGE_GPU = 11,
    STAGE_LANE = 13,
    STAGE_TYPE,
    STAGE_NAME = 17,
    STAGE_NAME_ID = 20,
    STAGE_LAUNCH
};
enum { EXTRA_NAME = 1, EXTRA_VALUE };
enum { LAUNCH_GRID = 1, LAUNCH_BLOCK };

typedef enum { SORT_HOST, SORT_CALL, SORT_MARKER, SORT_WORK } SliceSort;

typedef struct {
    const char *category, *producer;
    SliceSort sort;
    Kind kind; /* of SORT_HOST */
} PerfettoCategory;

static const PerfettoCategory categories[] = {
    {"kernel_dispatch", "rocprofv3", .sort = SORT_WORK},
    {"memory_copy", "rocprofv3", .sort = SORT_WORK},
    {"hip_api", "rocprofv3", .sort = SORT_CALL},
    {"hsa_api", "rocprofv3", .sort = SORT_CALL},
    {"rccl_api", "rocprofv3", .sort = SORT_CALL},
    {"marker_api", "rocprofv3", .sort = SORT_MARKER},
    {"rocm_kernel_dispatch", "rocprof-sys", .sort = SORT_WORK},
    {"rocm_memory_copy", "rocprof-sys", .sort = SORT_WORK},
    {"rocm_hip_stream", "rocprof-sys", .sort = SORT_WORK},
    {"rocm_hip_api", "rocprof-sys", .sort = SORT_CALL},
    {"rocm_hsa_api", "rocprof-sys", .sort = SORT_CALL},
    {"rocm_marker_api", "rocprof-sys", .sort = SORT_MARKER},
    {"device_hip", "Omnitrace", .sort = SORT_WORK},
    {"rocm_hip", "Omnitrace", .sort = SORT_CALL},
    {"rocm_hsa", "Omnitrace", .sort = SORT_CALL},
    {"rocm_roctx", "Omnitrace", .sort = SORT_MARKER},
    {"cuda_runtime", "PyTorch", .sort = SORT_CALL},
    {"cuda_driver", "PyTorch", .sort = SORT_CALL},
    {"cpu_op", "PyTorch", SORT_HOST, KIND_OP},
    {"user_annotation", "PyTorch", SORT_HOST, KIND_RANGE},
    {"python_function", "PyTorch", SORT_HOST, KIND_PYTHON},
    {"overhead", NULL, SORT_HOST, KIND_OVERHEAD},
};

static const PerfettoCategory *find_category(Text name)
{
    static const PerfettoCategory plain = {"", NULL, SORT_HOST, KIND_RANGE};
    for (size_t i = 0; i < COUNT_OF(categories) && name.length; i++)
        if (name.bytes[0] == categories[i].category[0] && text_is(name, categories[i].category))
            return &categories[i];
    return &plain;
}

/* "(1032,520,1)", or the product of the three. */
static void read_sizes(const SliceArguments *arguments, ArgumentMeaning meaning, uint32_t *sizes)
{
    Text rest = text_after(arguments_text(arguments, meaning), "(");
    if (!rest.bytes && arguments_have(arguments, meaning)) {
        sizes[0] = (uint32_t)arguments_number(arguments, meaning, 0);
        sizes[1] = sizes[2] = 1;
    }
    Text part;
    int64_t size = 0;
    for (size_t axis = 0; axis < 3 && text_split(&rest, ",", &part) && text_integer(part, &size);
         axis++)
        sizes[axis] = (uint32_t)size;
}

static Record read_work(PerfettoLoader *loader, const SliceArguments *arguments, RocmRecord *work)
{
    work->time = (Range){arguments_number(arguments, GIVES_BEGIN, work->time.start),
                         arguments_number(arguments, GIVES_END, NO_STATED_END)};
    work->agent =
        arguments_number(arguments, GIVES_FROM, arguments_number(arguments, GIVES_AGENT, NO_AGENT));
    work->to_agent = arguments_number(arguments, GIVES_TO, NO_AGENT);
    work->stream = arguments_number(arguments, GIVES_STREAM, 0);
    work->queue = arguments_number(arguments, GIVES_QUEUE, 0);
    work->payload.has_bytes = arguments_have(arguments, GIVES_BYTES);
    work->payload.bytes = arguments_number(arguments, GIVES_BYTES, 0);

    bool is_named_copy =
        text_starts(work->name, "Copy") && !arguments_have(arguments, GIVES_KERNEL);
    if (work->to_agent != NO_AGENT || is_named_copy || text_starts(work->name, "MEMORY_COPY"))
        return rocm_copy(&loader->run, work);
    read_sizes(arguments, GIVES_GRID, work->payload.grid);
    read_sizes(arguments, GIVES_BLOCK, work->payload.block);
    payload_set_shared_bytes(&work->payload, arguments_number(arguments, GIVES_SHARED, -1));
    Record record = rocm_kernel(&loader->run, work);
    if (text_is(work->name, "FillBuffer"))
        record.kind = KIND_MEMSET;
    return record;
}

/* PyTorch's launches list the ids of their work. The first stands for all. */
static uint32_t read_launched(PerfettoLoader *loader, Text event)
{
    uint32_t correlation = 0;
    Text ids = wire_find(event, SLICE_LAUNCHED).bytes;
    for (WireField field; wire_next(&ids, &field);) {
        uint64_t id = field.integer;
        for (bool has_more = !field.bytes.bytes || wire_varint(&field.bytes, &id); has_more;
             has_more = wire_varint(&field.bytes, &id)) {
            if (correlation)
                number_map_set(&loader->launches, correlation_of((int64_t)id), correlation);
            else
                correlation = correlation_of((int64_t)id);
        }
    }
    return correlation;
}

/* A track that is no thread gets a number that no thread has. */
static int64_t thread_of(const PerfettoLoader *loader, const SliceArguments *arguments,
                         uint32_t track)
{
    int64_t thread = loader->tracks.list.items[track].thread;
    return thread ? thread : arguments_number(arguments, GIVES_THREAD, -1 - (int64_t)track);
}

static void name_thread(PerfettoLoader *loader, const RocmRecord *call, uint32_t track)
{
    Builder *builder = loader->run.collector.builder;
    Text name = loader->tracks.list.items[track].name;
    if (!name.length && call->thread < 0)
        name = TEXT("unnamed track");
    builder_add_label(builder,
                      (Label){LABEL_THREAD, call->pid, call->thread, builder_name(builder, name)});
}

static Record read_host(PerfettoLoader *loader, const SliceArguments *arguments,
                        const PerfettoCategory *category, const RocmRecord *call)
{
    Builder *builder = loader->run.collector.builder;
    Record record = rocm_call(&loader->run, call, category->sort == SORT_MARKER);
    if (category->sort != SORT_HOST)
        return record;
    record.kind = category->kind & KIND_MASK;
    record.correlation = 0;
    if (category->kind == KIND_OP && builder_needs(builder, NEED_PAYLOADS))
        record.payload = builder_payload(
            builder,
            &(Payload){.shapes = builder_name(builder, arguments_text(arguments, GIVES_SHAPES)),
                       .types = builder_name(builder, arguments_text(arguments, GIVES_TYPES))});
    return record;
}

Record writers_read_slice(PerfettoLoader *loader, const PacketPart *part,
                          const SliceArguments *arguments, uint32_t track)
{
    const TrackEvent *event = &part->event;
    const PerfettoCategory *category = find_category(event->category);
    if (!loader->producer || category->sort == SORT_WORK)
        loader->producer = category->producer;
    RocmRecord source = {.time = {part->time, NO_STATED_END},
                         .position = part->position,
                         .pid = tracks_pid(&loader->tracks, track),
                         .name = event->name.length ? event->name : TEXT("(unnamed)")};
    if (event->flow || arguments_have(arguments, GIVES_CORRELATION))
        source.correlation = correlation_of(
            event->flow ? (int64_t)event->flow : arguments_number(arguments, GIVES_CORRELATION, 0));
    if (category->sort == SORT_WORK && event->type == SLICE_BEGINS)
        return read_work(loader, arguments, &source);

    uint32_t launched = category->sort == SORT_CALL ? read_launched(loader, part->message) : 0;
    source.correlation = launched ? launched : source.correlation;
    source.thread = thread_of(loader, arguments, track);
    uint32_t known_tracks = interner_count(&loader->run.collector.builder->tracks);
    Record record = read_host(loader, arguments, category, &source);
    if (record.track >= known_tracks)
        name_thread(loader, &source, track);
    return record;
}

static void read_dimensions(Text message, uint32_t *sizes)
{
    for (uint32_t axis = 0; axis < 3; axis++)
        sizes[axis] = (uint32_t)wire_find(message, axis + 1).integer;
}

static Payload stage_payload(Text stage, Kind kind, Text name)
{
    Payload payload = {0};
    Text launch = wire_find(stage, STAGE_LAUNCH).bytes;
    read_dimensions(wire_find(launch, LAUNCH_GRID).bytes, payload.grid);
    read_dimensions(wire_find(launch, LAUNCH_BLOCK).bytes, payload.block);
    if (kind != KIND_KERNEL)
        payload_read_transfer(&payload, name);
    for (WireField extra; wire_next(&stage, &extra);) {
        int64_t number = 0;
        if (extra.number != STAGE_EXTRA ||
            !text_integer(wire_find(extra.bytes, EXTRA_VALUE).bytes, &number))
            continue;
        ArgumentMeaning meaning = argument_meaning(wire_find(extra.bytes, EXTRA_NAME).bytes);
        if (meaning == GIVES_REGISTERS)
            payload_set_registers(&payload, number);
        else if (meaning == GIVES_SHARED)
            payload_set_shared_bytes(&payload, number);
        payload.bytes = meaning == GIVES_BYTES ? number : payload.bytes;
        payload.has_bytes |= meaning == GIVES_BYTES;
    }
    return payload;
}

static Text stage_text(const PacketReader *reader, const Packet *packet, uint32_t number)
{
    uint32_t table = number == STAGE_NAME_ID ? INTERNED_NAME : INTERNED_GPU_NAME;
    return packets_name(reader, packet->sequence, table, wire_find(packet->stage, number).integer);
}

RenderStage render_stage_parse(const PacketReader *reader, const Packet *packet)
{
    RenderStage stage = {stage_text(reader, packet, STAGE_TYPE),
                         stage_text(reader, packet, STAGE_LANE),
                         wire_find(packet->stage, STAGE_NAME).bytes};
    if (!stage.name.length)
        stage.name = stage_text(reader, packet, STAGE_NAME_ID);
    if (!stage.name.length)
        stage.name = stage.type;
    return stage;
}

Record writers_read_stage(PerfettoLoader *loader, const PacketPart *part)
{
    Builder *builder = loader->run.collector.builder;
    Text type = part->stage.type;
    Text lane = part->stage.lane;
    Text name = part->stage.name;
    Kind kind = text_is(type, "Kernel") ? KIND_KERNEL : KIND_OTHER;
    if (text_is(type, "Memcpy") || text_is(type, "Memset"))
        kind = text_is(type, "Memcpy") ? KIND_MEMCPY : KIND_MEMSET;
    TrackKey track = {.pid = loader->tracks.first_pid,
                      .gpu = (uint32_t)wire_find(part->message, STAGE_GPU).integer,
                      .id = -1,
                      .type = kind == KIND_OTHER ? TRACK_GPU_EXTRA : TRACK_STREAM};
    if (kind == KIND_OTHER || !text_integer_after(lane, "stream ", &track.id))
        track.name = builder_name(builder, lane);

    Payload payload = stage_payload(part->message, kind, name);
    int64_t duration =
        (int64_t)MIN(wire_find(part->message, STAGE_DURATION).integer, (uint64_t)TIME_LIMIT);
    return (Record){part->time,
                    saturating_add(part->time, duration),
                    (uint64_t)part->position,
                    builder_name(builder, name),
                    builder_payload(builder, &payload),
                    kind == KIND_OTHER
                        ? 0
                        : correlation_of((int64_t)wire_find(part->message, STAGE_ID).integer),
                    builder_track(builder, &track) & TRACK_MASK,
                    kind & KIND_MASK};
}

void writers_describe_stage(const PacketReader *reader, const Packet *packet,
                            Properties *properties)
{
    Text rest = packet->stage;
    for (WireField extra; wire_next(&rest, &extra);)
        if (extra.number == STAGE_EXTRA)
            properties_add(
                properties,
                format_text("%.*s", PRINTED(wire_find(extra.bytes, EXTRA_NAME).bytes)).text, "%.*s",
                PRINTED(wire_find(extra.bytes, EXTRA_VALUE).bytes));
    properties_add(properties, "stage", "%.*s", PRINTED(stage_text(reader, packet, STAGE_TYPE)));
    properties_add(properties, "lane", "%.*s", PRINTED(stage_text(reader, packet, STAGE_LANE)));
    properties_add(properties, "event_id", "%" PRIu64, wire_find(packet->stage, STAGE_ID).integer);
}
