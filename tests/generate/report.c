/* Writes a simulated run as a report of Nsight Systems, with the fields that gpuscope reads. It
 * holds what `nsys_writer` does, so each is the other's check. */
#include "report.h"

#include <endian.h>
#include <lz4.h>
#include <stdio.h>

#include "gpuscope/base/intern.h"

enum { EVENTS_PER_BATCH = 700, EVENT_NVTX = 102, EVENT_GPU = 107, EVENT_CALL = 108 };

typedef struct {
    FILE *file;
    int gpus;
    const char *version;
    Interner strings;
    Buffer batch, batches;
    int64_t events;
} ReportFile;

void add_fields(Buffer *message, const int64_t *pairs, size_t count)
{
    for (size_t i = 0; i + 1 < count; i += 2)
        wire_add_integer(message, (uint32_t)pairs[i], (uint64_t)pairs[i + 1]);
}

int64_t written_global_id(int rank, int64_t thread)
{
    return (INT64_C(1) << 48) + ((int64_t)(FIRST_PID + rank) << 24) + thread;
}

int64_t written_string(void *writer, const char *text)
{
    return interner_add(&((ReportFile *)writer)->strings, text, strlen(text));
}

void written_set_version(void *writer, const char *version)
{
    ((ReportFile *)writer)->version = version;
}

/* These two free the message. */
static void add_frame(Buffer *out, Buffer *message)
{
    wire_add_varint(out, message->length);
    buffer_add_text(out, text_of_buffer(message));
    buffer_free(message);
}

static void add_packed_frame(Buffer *out, Buffer *message)
{
    Buffer plain = {0};
    add_frame(&plain, message);
    int room = LZ4_compressBound((int)plain.length);
    char *packed = memory_allocate((size_t)room, 1);
    size_t length = (size_t)LZ4_compress_default(plain.bytes, packed, (int)plain.length, room);
    wire_add_varint(out, length);
    wire_add_varint(out, plain.length);
    buffer_add_bytes(out, packed, length);
    free(packed);
    buffer_free(&plain);
}

/* Makes the message the only field of a new one. */
static void wrap(Buffer *message, uint32_t field)
{
    Buffer outer = {0};
    wire_add_message(&outer, field, message);
    buffer_free(message);
    *message = outer;
}

void written_add_event(void *writer, uint32_t variant, Buffer *payload)
{
    ReportFile *file = writer;
    wrap(payload, variant);
    wire_add_message(&file->batch, 1, payload);
    buffer_free(payload);
    if (++file->events % EVENTS_PER_BATCH == 0)
        add_packed_frame(&file->batches, &file->batch);
}

static void *open_report(const char *path, const Run *run, int rank)
{
    (void)rank;
    ReportFile *file = memory_zeroed(1, sizeof *file);
    *file = (ReportFile){fopen(path, "wb"), run->gpus, "2025.5.1"};
    written_string(file, SECRET);
    return file;
}

static void emit_work(ReportFile *file, const Simulated *event)
{
    Buffer work = {0};
    int64_t name = written_string(file, event->name);
    if (event->kind == KIND_KERNEL)
        ADD_FIELDS(&work, 1, name, 2, name, 10, event->grid, 11, 1, 12, 1, 13, 256, 14, 1, 15, 1,
                   17, 49152, 21, 128);
    else
        ADD_FIELDS(&work, 1, event->bytes, 2, 1, 4, !event->is_pageable, 5, 2);
    wrap(&work, event->kind == KIND_KERNEL ? 101 : 102);
    ADD_FIELDS(&work, 1, event->start, 2, event->end, 3, event->correlation, 5, 1, 6, event->lane,
               8, written_global_id(event->rank, 0));
    written_add_event(file, EVENT_GPU, &work);
}

static void emit_report(void *writer, const Simulated *event)
{
    Buffer message = {0};
    Buffer label = {0};
    int64_t thread = written_global_id(event->rank, event->lane);
    if (kind_is_work(event->kind)) {
        emit_work(writer, event);
    } else if (event->kind == KIND_API) {
        ADD_FIELDS(&message, 1, event->start, 2, event->end, 3, event->correlation, 7,
                   written_string(writer, event->name), 13, thread);
        written_add_event(writer, EVENT_CALL, &message);
    } else if (event->kind != KIND_PYTHON) {
        buffer_add(&label, event->name);
        if (event->shapes)
            buffer_printf(&label, ", seq = 1, sizes = %s", event->shapes);
        ADD_FIELDS(&message, 1, 59, 2, event->start, 9, thread, 10, event->end, 12,
                   written_string(writer, label.bytes));
        written_add_event(writer, EVENT_NVTX, &message);
    }
    buffer_free(&label);
}

static void add_session(Buffer *out)
{
    Buffer session = {0};
    ADD_FIELDS(&session, 1, 3, 2, 9);
    wire_add_bytes(&session, 5, text_of(format_text("%lld", -(long long)RUN_EPOCH).text));
    wrap(&session, 1);
    wrap(&session, 16);
    add_frame(out, &session);
}

/* Each process sees its own GPU as device 0. */
static void add_target(Buffer *out, int gpus)
{
    Buffer target = {0};
    Buffer part = {0};
    for (int i = 0; i < gpus; i++) {
        ADD_FIELDS(&part, 1, i);
        wire_add_bytes(&part, 2, TEXT("Generated A100"));
        wire_add_message(&target, 7, &part);
        ADD_FIELDS(&part, 1, i, 2, 0, 3, FIRST_PID + i);
        wire_add_message(&target, 9, &part);
    }
    buffer_free(&part);
    wrap(&target, 2);
    wrap(&target, 1);
    add_frame(out, &target);
}

/* Returns the offset of the strings. */
static size_t add_frames(Buffer *out, ReportFile *file)
{
    Buffer message = {0};
    add_session(out);
    ADD_FIELDS(&message, 1, file->events, 3, interner_count(&file->strings));
    add_frame(out, &message);
    add_packed_frame(&file->batches, &file->batch);
    buffer_add_text(out, text_of_buffer(&file->batches));
    size_t strings = out->length - strlen("QDTEXT00");
    for (uint32_t i = 0; i < interner_count(&file->strings); i++)
        wire_add_bytes(&message, 1, interner_text(&file->strings, i));
    add_packed_frame(out, &message);
    add_frame(out, &message);
    add_target(out, file->gpus);
    return strings;
}

static void write_section(FILE *file, Buffer *contents, const char *name, Buffer *section)
{
    Buffer entry = {0};
    wire_add_bytes(&entry, 1, text_of(name));
    ADD_FIELDS(&entry, 2, ftell(file), 3, (int64_t)section->length);
    wire_add_message(contents, 1, &entry);
    fwrite(buffer_text(section), 1, section->length, file);
    buffer_free(&entry);
    buffer_free(section);
}

static void close_report(void *writer)
{
    ReportFile *file = writer;
    Buffer contents = {0};
    Buffer section = {0};
    fputs("NVIDIA Tegra Profiler Report 1.", file->file);
    wire_add_bytes(&section, 1, text_before(TEXT(SECRET), "="));
    wire_add_bytes(&section, 2, text_after(TEXT(SECRET), "="));
    wrap(&section, 30);
    wrap(&section, 26);
    write_section(file->file, &contents, "Analysis Options Data", &section);
    buffer_add(&section, "QDTEXT00");
    size_t strings = add_frames(&section, file);
    write_section(file->file, &contents, "Raw Sampling Data", &section);
    wire_add_bytes(&section, 1, TEXT("lz4"));
    wire_add_integer(&section, 2, strings);
    write_section(file->file, &contents, "Sampling Data Offsets", &section);
    wire_add_bytes(&section, 6, text_of(file->version));
    write_section(file->file, &contents, "UI Data", &section);
    uint64_t offset = htole64((uint64_t)ftell(file->file));
    fwrite(contents.bytes, 1, contents.length, file->file);
    fwrite(&offset, sizeof offset, 1, file->file);
    fputs("U3w[END]", file->file);
    fclose(file->file);
    buffer_free(&contents);
    buffer_free(&file->batches);
    interner_free(&file->strings);
    free(file);
}

const Writer report_writer = {"report", ".nsys-rep", true, open_report, emit_report, close_report};
