/* CUPTI's numbers for calls, copies and waits, as names and payloads. */
#include "cupti.h"

/* From CUPTI's copy kinds; the last three are Nsight Systems' unified-memory migrations. */
static CopyDirection direction_of(int64_t kind)
{
    static const CopyDirection directions[] = {
        COPY_UNKNOWN,   COPY_TO_DEVICE, COPY_TO_HOST,   COPY_TO_DEVICE, COPY_TO_HOST,
        COPY_ON_DEVICE, COPY_ON_DEVICE, COPY_ON_DEVICE, COPY_ON_DEVICE, COPY_ON_HOST,
        COPY_PEER,      COPY_TO_DEVICE, COPY_TO_HOST,   COPY_ON_DEVICE};
    return (uint64_t)kind < COUNT_OF(directions) ? directions[kind] : COPY_UNKNOWN;
}

static MemoryKind memory_of(const Cells *cells, CellId cell, int pageable)
{
    static const MemoryKind kinds[] = {MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_ARRAY,
                                       MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    enum { FIRST_MIGRATION = 11 };
    uint64_t index = (uint64_t)cells->value[cell] - (uint64_t)pageable;
    if (cells->value[CELL_TYPE] >= FIRST_MIGRATION)
        return MEMORY_MANAGED;
    return cells_have(cells, cell) && index < COUNT_OF(kinds) ? kinds[index] : MEMORY_UNKNOWN;
}

static NameId transfer_name(Scan *scan, Kind kind, const Payload *payload)
{
    NameId *name = scan_cached_name(
        scan, (payload->direction * MEMORY_COUNT + payload->from_memory) * MEMORY_COUNT +
                  payload->to_memory);
    if (!*name)
        *name = builder_transfer_name(scan->builder, kind, payload);
    return *name;
}

void cupti_add_work(Scan *scan, const Cells *cells, uint32_t stream, int pageable)
{
    Kind kind = scan_kind(scan);
    Record record = cells_record(
        cells, kind, kind == KIND_KERNEL ? scan_name(scan, cells->value[CELL_NAME], NULL) : 0,
        stream);
    if (kind == KIND_KERNEL && !builder_needs(scan->builder, NEED_PAYLOADS)) {
        builder_add(scan->builder, &record);
        return;
    }
    Payload payload = cells_payload(cells);
    if (kind == KIND_GRAPH) {
        record.name =
            builder_name_printf(scan->builder, "Graph %lld", (long long)cells->value[CELL_KEY]);
    } else if (kind != KIND_KERNEL) {
        payload.direction = (uint8_t)direction_of(cells->value[CELL_TYPE]);
        payload.from_memory = (uint8_t)memory_of(cells, CELL_FROM, pageable);
        payload.to_memory = (uint8_t)memory_of(cells, CELL_TO, pageable);
        record.name = transfer_name(scan, kind, &payload);
    }
    record.payload = builder_payload(scan->builder, &payload);
    builder_add(scan->builder, &record);
}

void cupti_read_gpu_limits(Builder *builder, const Database *database, const char *query)
{
    enum { NUMBER, SMS, WARPS, REGISTERS, SHARED_BYTES, MAJOR, MINOR };
    for (sqlite3_stmt *row = database_prepare(database, "%s", query); database_next(row);) {
        GpuLimits limits = {.sm_count = sqlite3_column_int(row, SMS),
                            .threads = (int64_t)WARP_SIZE * sqlite3_column_int(row, WARPS),
                            .registers = sqlite3_column_int(row, REGISTERS),
                            .shared_bytes = sqlite3_column_int(row, SHARED_BYTES),
                            .major = sqlite3_column_int(row, MAJOR),
                            .minor = sqlite3_column_int(row, MINOR)};
        ARRAY_PUSH(builder->gpus, (GpuRecord){sqlite3_column_int64(row, NUMBER), limits});
    }
}

/* By CUPTI's type of wait: its name, and a part of the name of the calls that make it. */
static const struct {
    const char *name, *call;
} waits[] = {{"Synchronize", NULL},
             {"Event Sync", "EventSynchronize"},
             {"Stream Wait Event", "StreamWaitEvent"},
             {"Stream Sync", "StreamSynchronize"},
             {"Context Sync", "Synchronize"}};

int64_t cupti_wait_type(Text call)
{
    for (size_t type = 1; type < COUNT_OF(waits); type++)
        if (text_find(call, waits[type].call))
            return (int64_t)type;
    return 0;
}

void cupti_add_sync(Scan *scan, const Cells *cells, int64_t pid, int64_t type, CuptiAwaited awaited)
{
    Text name = text_of(waits[(uint64_t)type < COUNT_OF(waits) ? type : 0].name);
    Record record = cells_record(cells, KIND_SYNC, builder_name(scan->builder, name),
                                 scan_extra_track(scan, TRACK_HOST_EXTRA, pid, 0, "sync"));
    Payload payload = {0};
    if (text_is(name, DEVICE_WAIT_NAME))
        payload.awaited_gpu = (uint16_t)(awaited.gpu + 1);
    if (text_is(name, STREAM_WAIT_NAME) && cells_have(cells, CELL_STREAM))
        payload.waiting_stream = (uint32_t)cells->value[CELL_STREAM] + 1;
    record.correlation = 0;
    if (awaited.stream >= 0 && text_find(name, "Event")) {
        payload.awaited_stream = (uint32_t)awaited.stream + 1;
        record.correlation = correlation_of(awaited.correlation);
    }
    record.payload = builder_payload(scan->builder, &payload);
    builder_add(scan->builder, &record);
}

Text cupti_call_name(Text name)
{
    size_t digits = 0;
    while (digits < name.length && is_digit(name.bytes[name.length - 1 - digits]))
        digits++;
    Text stem = {name.bytes, name.length - digits};
    return digits >= 4 && text_ends(stem, "_v") ? (Text){name.bytes, stem.length - strlen("_v")}
                                                : name;
}

const char *cupti_runtime_call(int64_t id)
{
    static const char *const names[] = {
#include "cupti_runtime_calls.inc"
    };
    return (uint64_t)id < COUNT_OF(names) ? names[id] : NULL;
}

const char *cupti_driver_call(int64_t id)
{
    static const char *const names[] = {
#include "cupti_driver_calls.inc"
    };
    return (uint64_t)id < COUNT_OF(names) ? names[id] : NULL;
}
