/* Writes a simulated run as XPlane, and as a Perfetto file of rocprofv3's. */
#include "generate.h"
#include "gpuscope/base/intern.h"
#include "gpuscope/base/memory.h"
#include "gpuscope/base/wire.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    FILE *out;
    int rank;
    Interner names[2]; /* XPlane's for the host and the GPU; Perfetto's of events and of all else */
    Interner lanes;
    ARRAY(Buffer) lines;
    Buffer packet, event, part, interned;
} ProtobufFile;

static void *open_file(const char *path, int rank)
{
    ProtobufFile *file = memory_zeroed(1, sizeof *file);
    file->out = fopen(path, "we");
    file->rank = rank;
    if (file->out)
        return file;
    perror(path);
    exit(1);
}

static void put(ProtobufFile *file, uint32_t number, Buffer *message)
{
    Buffer head = {0};
    wire_add_head(&head, number, message->length);
    fwrite(head.bytes, 1, head.length, file->out);
    fwrite(buffer_text(message), 1, message->length, file->out);
    buffer_truncate(message, 0);
    buffer_free(&head);
}

static void close_file(void *writer)
{
    ProtobufFile *file = writer;
    fclose(file->out);
    for (size_t i = 0; i < file->lines.count; i++)
        buffer_free(&file->lines.items[i]);
    ARRAY_FREE(file->lines);
    interner_free(&file->names[0]);
    interner_free(&file->names[1]);
    interner_free(&file->lanes);
    buffer_free(&file->packet);
    buffer_free(&file->event);
    buffer_free(&file->part);
    buffer_free(&file->interned);
    free(file);
}

static uint64_t number_name(Interner *names, const char *name)
{
    return interner_add(names, name, strlen(name)) + 1;
}

enum { CORRELATION = 1, KERNEL_DETAILS, COPY_DETAILS, STEP_NUMBER, HLO_OP, START_TIME, MODEL };
static const char *const stat_names[] = {
    "",         "correlation_id", "kernel_details",     "memcpy_details",
    "step_num", "hlo_op",         "profile_start_time", "gpu_device_name"};

static void add_stat(ProtobufFile *file, Buffer *out, uint32_t field, uint64_t type, int64_t number,
                     const char *text)
{
    wire_add_integer(&file->part, 1, type);
    if (text)
        wire_add_bytes(&file->part, 5, text_of(text));
    else
        wire_add_integer(&file->part, 4, (uint64_t)number);
    wire_add_message(out, field, &file->part);
}

static void *open_xplane(const char *path, const Run *run, int rank)
{
    (void)run;
    return open_file(path, rank);
}

static void emit_xplane(void *writer, const Simulated *event)
{
    ProtobufFile *file = writer;
    int64_t lane[] = {kind_is_work(event->kind), event->lane};
    int64_t step = 0;
    bool is_step =
        event->kind == KIND_RANGE && text_integer_after(text_of(event->name), "step ", &step);
    if (event->kind == KIND_PYTHON)
        return;

    Buffer *out = &file->event;
    wire_add_integer(out, 1, number_name(&file->names[lane[0]], is_step ? "train" : event->name));
    wire_add_integer(out, 2, (uint64_t)event->start * 1000);
    wire_add_integer(out, 3, (uint64_t)(event->end - event->start) * 1000);
    if (event->correlation)
        add_stat(file, out, 4, CORRELATION, event->correlation, NULL);
    if (is_step)
        add_stat(file, out, 4, STEP_NUMBER, step, NULL);
    if (event->kind == KIND_OP)
        add_stat(file, out, 4, HLO_OP, 0, event->name);
    if (event->kind == KIND_KERNEL)
        add_stat(
            file, out, 4, KERNEL_DETAILS, 0,
            format_text("regs:128 static_shared:0 grid:%d,1,1 block:256,1,1", event->grid).text);
    if (event->kind == KIND_MEMCPY)
        add_stat(file, out, 4, COPY_DETAILS, 0,
                 format_text("size:%" PRId64 " dest:0 async:1", event->bytes).text);
    size_t line = interner_add(&file->lanes, lane, sizeof lane);
    ARRAY_EXTEND(file->lines, line + 1);
    wire_add_message(&file->lines.items[line], 4, out);
}

static void add_type(ProtobufFile *file, uint32_t table, uint64_t id, Text name)
{
    wire_add_integer(&file->part, 1, id);
    wire_add_bytes(&file->part, 2, name);
    wire_add_integer(&file->event, 1, id);
    wire_add_message(&file->event, 2, &file->part);
    wire_add_message(&file->packet, table, &file->event);
}

static void put_plane(ProtobufFile *file, const char *name, int64_t is_gpu)
{
    wire_add_bytes(&file->packet, 2, text_of(name));
    for (uint32_t i = 0; i < file->lines.count; i++) {
        const int64_t *lane = interner_get(&file->lanes, i);
        if (lane[0] != is_gpu)
            continue;
        wire_add_integer(&file->event, 1, (uint64_t)lane[1]);
        wire_add_bytes(
            &file->event, 2,
            text_of(
                format_text(is_gpu ? "Stream #%" PRId64 "(Compute)" : "python/%" PRId64, lane[1])
                    .text));
        wire_add_head(&file->packet, 3, file->event.length + file->lines.items[i].length);
        buffer_add_text(&file->packet, text_of_buffer(&file->event));
        buffer_add_text(&file->packet, text_of_buffer(&file->lines.items[i]));
        buffer_truncate(&file->event, 0);
    }
    for (uint32_t i = 0; is_gpu >= 0 && i < interner_count(&file->names[is_gpu]); i++)
        add_type(file, 4, i + 1, interner_text(&file->names[is_gpu], i));
    for (size_t i = 1; i < COUNT_OF(stat_names); i++)
        add_type(file, 5, i, text_of(stat_names[i]));
    if (is_gpu)
        add_stat(file, &file->packet, 6, is_gpu > 0 ? MODEL : START_TIME, RUN_EPOCH,
                 is_gpu > 0 ? "Generated A100" : NULL);
    put(file, 1, &file->packet);
}

static void close_xplane(void *writer)
{
    ProtobufFile *file = writer;
    put_plane(file, format_text("/device:GPU:%d", file->rank).text, 1);
    put_plane(file, "/host:CPU", 0);
    put_plane(file, "Task Environment", -1);
    buffer_printf(&file->packet, "secretnode%d", file->rank);
    put(file, 4, &file->packet);
    close_file(file);
}

const Writer xplane_writer = {"xplane",    ".xplane.pb", false,
                              open_xplane, emit_xplane,  close_xplane};

enum { SEQUENCE = 2, PROCESS_TRACK = 1, BOOT_TIME = 1000000000 };

static void put_packet(ProtobufFile *file)
{
    wire_add_integer(&file->packet, 10, SEQUENCE);
    if (file->interned.length)
        wire_add_message(&file->packet, 12, &file->interned);
    put(file, 1, &file->packet);
}

static void *open_perfetto(const char *path, const Run *run, int rank)
{
    (void)run;
    ProtobufFile *file = open_file(path, rank);
    const uint64_t clocks[][2] = {{6, 0}, {1, RUN_EPOCH}};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        wire_add_integer(&file->part, 1, clocks[i][0]);
        wire_add_integer(&file->part, 2, clocks[i][1] + BOOT_TIME);
        wire_add_message(&file->event, 1, &file->part);
    }
    wire_add_message(&file->packet, 6, &file->event);
    wire_add_integer(&file->packet, 13, 1);
    put_packet(file);

    wire_add_integer(&file->part, 1, FIRST_PID + (uint64_t)rank);
    wire_add_bytes(&file->part, 2, TEXT(SECRET));
    wire_add_integer(&file->event, 1, PROCESS_TRACK);
    wire_add_message(&file->event, 3, &file->part);
    wire_add_message(&file->packet, 60, &file->event);
    put_packet(file);
    return file;
}

/* A name is interned in the first packet that uses it. */
static uint64_t intern(ProtobufFile *file, uint32_t table, const char *name)
{
    Interner *names = &file->names[table != 2];
    uint32_t known = interner_count(names);
    uint64_t id = number_name(names, name);
    if (id > known) {
        Buffer entry = {0};
        wire_add_integer(&entry, 1, id);
        wire_add_bytes(&entry, 2, text_of(name));
        wire_add_message(&file->interned, table, &entry);
        buffer_free(&entry);
    }
    return id;
}

static void add_argument(ProtobufFile *file, const char *name, int64_t value)
{
    wire_add_integer(&file->part, 1, intern(file, 3, name));
    wire_add_integer(&file->part, 3, (uint64_t)value);
    wire_add_message(&file->event, 4, &file->part);
}

static uint64_t describe_track(ProtobufFile *file, const Simulated *event)
{
    uint32_t known = interner_count(&file->lanes);
    uint64_t track =
        PROCESS_TRACK + 1 + interner_add(&file->lanes, &event->lane, sizeof event->lane);
    if (interner_count(&file->lanes) == known)
        return track;
    wire_add_integer(&file->event, 1, track);
    wire_add_bytes(
        &file->event, 2,
        text_of(format_text(kind_is_work(event->kind) ? "STREAM %" PRId64 : "THREAD %" PRId64,
                            event->lane)
                    .text));
    wire_add_integer(&file->event, 5, PROCESS_TRACK);
    wire_add_message(&file->packet, 60, &file->event);
    put_packet(file);
    return track;
}

static void put_edge(ProtobufFile *file, uint64_t track, uint64_t type, int64_t time)
{
    wire_add_integer(&file->event, 9, type);
    wire_add_integer(&file->event, 11, track);
    wire_add_integer(&file->packet, 8, (uint64_t)(BOOT_TIME + time));
    wire_add_message(&file->packet, 11, &file->event);
    wire_add_integer(&file->packet, 13, 2);
    put_packet(file);
}

static void emit_perfetto(void *writer, const Simulated *event)
{
    static const char *const categories[KIND_COUNT] = {
        "kernel_dispatch", "memory_copy", [KIND_API] = "hip_api", "cpu_op", "marker_api"};
    ProtobufFile *file = writer;
    if (!categories[event->kind])
        return;
    uint64_t track = describe_track(file, event);
    wire_add_integer(&file->event, 3, intern(file, 1, categories[event->kind]));
    wire_add_integer(
        &file->event, 10,
        intern(file, 2, event->kind == KIND_MEMCPY ? "MEMORY_COPY_HOST_TO_DEVICE" : event->name));
    if (event->correlation)
        wire_add_fixed64(&file->event, 47, (uint64_t)event->correlation);
    add_argument(file, kind_is_work(event->kind) ? "stream_ID" : "tid", event->lane);
    if (kind_is_work(event->kind)) {
        add_argument(file, "begin_ns", BOOT_TIME + event->start);
        add_argument(file, "end_ns", BOOT_TIME + event->end);
        add_argument(file, event->grid ? "agent" : "dst_agent", event->rank);
        add_argument(file, event->grid ? "grid_size" : "copy_bytes",
                     event->grid ? event->grid * 256L : event->bytes);
    }
    if (event->grid)
        add_argument(file, "workgroup_size", 256);
    put_edge(file, track, 1, event->start);
    put_edge(file, track, 2, event->end);
}

const Writer perfetto_writer = {"perfetto",    ".pftrace",    false,
                                open_perfetto, emit_perfetto, close_file};
