/* Turns rocprofv3's records into events. */
#include "records.h"
#include "../annotation.h"
#include "../transfer.h"

Text rocm_kernel_name(Text name)
{
    static const char *const endings[] = {" [clone .kd]", ".kd"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends(name, endings[i]))
            name.length -= strlen(endings[i]);
    return name;
}

int64_t rocm_agent_number(Text agent)
{
    size_t start = agent.length;
    while (start && is_digit(agent.bytes[start - 1]))
        start--;
    int64_t number = NO_AGENT;
    if (start < agent.length)
        text_integer((Text){agent.bytes + start, agent.length - start}, &number);
    return number;
}

void rocm_add_gpu(RocmRun *run, int64_t agent, int64_t number, Text model)
{
    Builder *builder = run->collector.builder;
    number_map_set(&run->gpus, agent, number);
    builder_add_label(builder, (Label){LABEL_GPU, number, 0, builder_name(builder, model)});
}

static Record record_of(const RocmRecord *source, Kind kind)
{
    return (Record){source->time.start, source->time.end, (uint64_t)source->position,
                    .correlation = source->correlation, .kind = kind & KIND_MASK};
}

/* Streams are all 0 unless HIP was traced, and queues then tell more. */
static Record work_on(RocmRun *run, const RocmRecord *work, Kind kind, int64_t agent,
                      const Payload *payload)
{
    Builder *builder = run->collector.builder;
    TrackKey track = {.pid = work->pid,
                      .gpu = number_map_get(&run->gpus, agent, MAX(agent, 0)),
                      .id = work->stream > 0 ? work->stream : work->queue,
                      .type = TRACK_STREAM};
    if (kind == KIND_MEMCPY && !track.id) {
        track.id = -1;
        track.name = builder_name(builder, TEXT("copies"));
    }
    Record record = record_of(work, kind);
    record.track = builder_track(builder, &track) & TRACK_MASK;
    record.payload = builder_payload(builder, payload);
    return record;
}

Record rocm_kernel(RocmRun *run, const RocmRecord *kernel)
{
    Payload payload = kernel->payload;
    payload_count_grid_in_blocks(&payload);
    Record record = work_on(run, kernel, KIND_KERNEL, kernel->agent, &payload);
    record.name = builder_name(run->collector.builder, rocm_kernel_name(kernel->name));
    return record;
}

/* A copy belongs to the GPU that it leaves, or else to the one that it reaches. */
Record rocm_copy(RocmRun *run, const RocmRecord *copy)
{
    Builder *builder = run->collector.builder;
    Payload payload = copy->payload;
    payload_read_transfer(&payload, copy->name);
    if (payload.direction == COPY_ON_DEVICE && copy->to_agent != NO_AGENT &&
        copy->agent != copy->to_agent)
        payload.direction = COPY_PEER;

    Record record = record_of(copy, KIND_OTHER);
    if (payload.direction == COPY_ON_HOST) {
        TrackKey track = {.pid = copy->pid,
                          .type = TRACK_HOST_EXTRA,
                          .name = builder_name(builder, TEXT("copies"))};
        record.track = builder_track(builder, &track) & TRACK_MASK;
        record.correlation = 0;
    } else {
        bool is_arriving = payload.direction == COPY_TO_DEVICE && copy->to_agent != NO_AGENT;
        record =
            work_on(run, copy, KIND_MEMCPY, is_arriving ? copy->to_agent : copy->agent, &payload);
    }
    record.name = builder_transfer_name(builder, KIND_MEMCPY, &payload);
    return record;
}

static uint32_t thread_of(RocmRun *run, const RocmRecord *call)
{
    return builder_track(run->collector.builder,
                         &(TrackKey){.pid = call->pid, .id = call->thread, .type = TRACK_THREAD});
}

Record rocm_call(RocmRun *run, const RocmRecord *call, bool is_marker)
{
    Record record = record_of(call, KIND_API);
    record.track = thread_of(run, call) & TRACK_MASK;
    if (is_marker) {
        annotation_read(run->collector.builder, call->name, (Text){0}, &record);
        record.correlation = 0;
    } else {
        record.name = builder_name(run->collector.builder, call->name);
    }
    return record;
}

void rocm_add(RocmRun *run, Record record)
{
    if (collector_note(&run->collector, (Kind)record.kind, (Range){record.start, record.end}))
        builder_add(run->collector.builder, &record);
}

void rocm_add_allocation(RocmRun *run, const RocmRecord *allocation)
{
    Builder *builder = run->collector.builder;
    int64_t address = allocation->address;
    bool is_free = text_ends(allocation->name, "FREE");
    if (!builder_needs(builder, NEED_COUNTERS))
        return;
    if (!is_free) {
        /* Without a list of agents, the host's cannot be told from a GPU's. */
        int64_t unlisted = run->gpus.values.count ? -1 : allocation->agent;
        number_map_set(&run->live_bytes, address, CLAMP(allocation->payload.bytes, 0, TIME_LIMIT));
        number_map_set(&run->live_gpus, address,
                       number_map_get(&run->gpus, allocation->agent, unlisted));
    }
    int64_t bytes = number_map_get(&run->live_bytes, address, 0);
    if (!bytes)
        return;
    if (is_free)
        number_map_set(&run->live_bytes, address, 0);
    builder_add_allocation(builder,
                           (AllocationRecord){.time = allocation->time.start,
                                              .bytes = is_free ? -bytes : bytes,
                                              .address = address,
                                              .allocated = UNKNOWN_BYTES,
                                              .reserved = UNKNOWN_BYTES,
                                              .gpu = number_map_get(&run->live_gpus, address, -1),
                                              .pool = builder_name(builder, TEXT("memory")),
                                              .track = thread_of(run, allocation)});
}

void rocm_finish(RocmRun *run)
{
    collector_finish(&run->collector);
    run->collector.load->source->counts_from_boot = true;
    number_map_free(&run->gpus);
    number_map_free(&run->live_bytes);
    number_map_free(&run->live_gpus);
}
