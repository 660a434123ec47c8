/* Finds the sections and frames of a report. No length in the file is trusted. */
#include "container.h"

#include <endian.h>

#include "gpuscope/io/file.h"

#define END_MARK "U3w[END]"
#define FRAMES_MARK "QDTEXT00"

enum { LONGEST_FRAME = 1 << 30 };
enum { SETTINGS_VERSION = 6 };
enum { CONTENTS_ENTRY = 1, ENTRY_NAME = 1, ENTRY_OFFSET, ENTRY_SIZE };
enum { OFFSETS_CODEC = 1, OFFSETS_STRINGS, OFFSETS_SCHEMAS };

/* Bytes of the file, as far as they have not been read. */
typedef struct {
    const InputFile *file;
    int64_t at, end;
} ReportSection;

static Text read_bytes(const InputFile *file, int64_t offset, size_t length, FrameBytes *storage)
{
    if (length > LONGEST_FRAME)
        return (Text){0};
    ARRAY_RESERVE(*storage, length + 1);
    ssize_t count = file_read_at(file->contents.descriptor, storage->items, length, offset);
    return count == (ssize_t)length ? (Text){storage->items, length} : (Text){0};
}

static Text read_section(ReportSection section, FrameBytes *storage)
{
    return read_bytes(section.file, section.at, (size_t)(section.end - section.at), storage);
}

/* Empty if there is no such section, or it lies beyond the file. */
static ReportSection find_section(const InputFile *file, Text contents, const char *name)
{
    uint64_t file_size = (uint64_t)file->contents.size;
    for (WireField entry; wire_next(&contents, &entry);) {
        uint64_t offset = wire_find(entry.bytes, ENTRY_OFFSET).integer;
        uint64_t size = wire_find(entry.bytes, ENTRY_SIZE).integer;
        if (entry.number == CONTENTS_ENTRY &&
            text_is(wire_find(entry.bytes, ENTRY_NAME).bytes, name) && offset <= file_size &&
            size <= file_size - offset)
            return (ReportSection){file, (int64_t)offset, (int64_t)(offset + size)};
    }
    return (ReportSection){file, 0, 0};
}

/* A frame starts with its length, and a packed one then gives its unpacked length. */
static bool next_frame(ReportSection *rest, bool is_packed, ReportFrame *frame)
{
    char bytes[WIRE_LONGEST_HEAD];
    ssize_t count = file_read_at(rest->file->contents.descriptor, bytes, sizeof bytes, rest->at);
    Text head = {bytes, (size_t)CLAMP(count, 0, MAX(rest->end - rest->at, 0))};
    uint64_t length = 0;
    uint64_t unpacked = 0;
    if (!wire_varint(&head, &length) || (is_packed && !wire_varint(&head, &unpacked)))
        return false;
    int64_t offset = rest->at + (head.bytes - bytes);
    if (length > (uint64_t)(rest->end - offset) || (is_packed && !unpacked) ||
        unpacked > MIN(length * LZ4_MOST_RATIO, (uint64_t)LONGEST_FRAME))
        return false;
    *frame = (ReportFrame){offset, length, unpacked};
    rest->at = offset + (int64_t)length;
    return true;
}

Text container_unpack(const InputFile *file, ReportFrame frame, FrameBytes *storage)
{
    if (!frame.unpacked_length)
        return read_bytes(file, frame.offset, frame.length, storage);
    AUTO_FREE FrameBytes packed_storage = {0};
    Text packed = read_bytes(file, frame.offset, frame.length, &packed_storage);
    ARRAY_RESERVE(*storage, frame.unpacked_length);
    Text plain = {storage->items, frame.unpacked_length};
    uint64_t length = 0;
    bool is_sound = packed.bytes && codec_unpack_lz4(packed, storage->items, plain.length) &&
                    wire_varint(&plain, &length) && length == plain.length;
    return is_sound ? plain : (Text){0};
}

static bool read_part(Container *container, ReportPart part, ReportSection *rest, bool is_packed)
{
    ReportFrame frame;
    if (!next_frame(rest, is_packed, &frame))
        return false;
    Text message = container_unpack(rest->file, frame, &container->storage[part]);
    container->parts[part] = message;
    return message.bytes && (!message.length || wire_is_message(message));
}

/* Batches that follow a damaged length cannot be found; the report's counts then show the loss. */
static void find_batches(Container *container, ReportSection rest)
{
    for (ReportFrame frame; next_frame(&rest, true, &frame);)
        ARRAY_PUSH(container->batches, frame);
}

static bool read_frames(Container *container, ReportSection frames, Text offsets)
{
    frames.at += (int64_t)strlen(FRAMES_MARK);
    uint64_t size = (uint64_t)MAX(frames.end - frames.at, 0);
    WireField strings = wire_find(offsets, OFFSETS_STRINGS);
    WireField schemas = wire_find(offsets, OFFSETS_SCHEMAS);
    if (!text_is(wire_find(offsets, OFFSETS_CODEC).bytes, "lz4") || strings.integer >= size ||
        schemas.integer >= size)
        return false;
    ReportSection head = {frames.file, frames.at, frames.at + (int64_t)strings.integer};
    ReportSection tail = {frames.file, head.end, frames.end};
    ReportSection last = {frames.file, frames.at + (int64_t)schemas.integer, frames.end};
    if (!read_part(container, PART_SESSION, &head, false) ||
        !read_part(container, PART_COUNTS, &head, false))
        return false;
    find_batches(container, head);
    return read_part(container, PART_STRINGS, &tail, true) &&
           read_part(container, PART_THREADS, &tail, false) &&
           read_part(container, PART_TARGET, &tail, false) &&
           (!schemas.integer || read_part(container, PART_SCHEMAS, &last, true));
}

/* The header's version says less: it is "1" up to 2023, and a build's number in some releases. */
static int read_year(ReportSection settings)
{
    AUTO_FREE FrameBytes storage = {0};
    Text version = wire_find(read_section(settings, &storage), SETTINGS_VERSION).bytes;
    int64_t year = 0;
    bool is_year = text_integer(version, &year) == strlen("2026");
    return is_year ? (int)year : 0;
}

/* The file ends with the offset of its table of contents, and a mark. */
static Text read_contents(const InputFile *file, FrameBytes *storage)
{
    struct {
        uint64_t offset;
        char mark[sizeof END_MARK - 1];
    } tail;
    int64_t end = file->contents.size - (int64_t)sizeof tail;
    if (end < 0 ||
        file_read_at(file->contents.descriptor, &tail, sizeof tail, end) != sizeof tail ||
        memcmp(tail.mark, END_MARK, sizeof tail.mark) != 0 || le64toh(tail.offset) > (uint64_t)end)
        return (Text){0};
    return read_section((ReportSection){file, (int64_t)le64toh(tail.offset), end}, storage);
}

ContainerResult container_read(Container *container, const InputFile *file)
{
    FrameBytes contents_storage = {0};
    FrameBytes offsets_storage = {0};
    Text contents = read_contents(file, &contents_storage);
    *container = (Container){.year = read_year(find_section(file, contents, "UI Data"))};
    container->parts[PART_OPTIONS] = read_section(
        find_section(file, contents, "Analysis Options Data"), &container->storage[PART_OPTIONS]);
    container->parts[PART_CLOCKS] = read_section(
        find_section(file, contents, "Time Conversion Data"), &container->storage[PART_CLOCKS]);
    Text offsets =
        read_section(find_section(file, contents, "Sampling Data Offsets"), &offsets_storage);
    bool is_read =
        read_frames(container, find_section(file, contents, "Raw Sampling Data"), offsets);
    ARRAY_FREE(offsets_storage);
    ARRAY_FREE(contents_storage);
    if (!contents.bytes)
        return CONTAINER_CUT;
    return is_read ? CONTAINER_READ : CONTAINER_UNKNOWN;
}

void container_free(Container *container)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        ARRAY_FREE(container->storage[i]);
    ARRAY_FREE(container->batches);
}
