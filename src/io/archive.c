/* The file is a header, the large blocks, and one run of all that is small. That run has the
 * checksums of the blocks. The header has those of the run's heading and of the rest of it. */
#include "gpuscope/io/archive.h"

#include <sys/stat.h>
#include <unistd.h>

#include "checked.h"
#include "gpuscope/io/file.h"

enum { LEAST_MAPPED_BYTES = 2 * MAPPING_ALIGNMENT };

/* The linker marks the ends of the program's own image. */
extern const char program_start[] __asm__("__executable_start"), program_end[] __asm__("_end");

typedef struct {
    int64_t small_offset, small_size, heading_size;
    uint64_t heading_checksum, rest_checksum;
} ArchiveHeader;

struct Archive {
    int descriptor; /* -1 while measuring */
    const char *path;
    Checking checking;
    int jobs;
    bool is_reading, has_failed;
    ArchiveHeader header;
    Buffer small;
    size_t small_read;
    int64_t end; /* of the large blocks so far */
};

bool archive_is_reading(const Archive *archive)
{
    return archive->is_reading;
}

void archive_reject(Archive *archive)
{
    archive->has_failed = true;
}

bool archive_is_sound(const Archive *archive)
{
    return !archive->has_failed;
}

/* The run's checksum has been checked, so it holds all that the same build asks for. */
static const char *take(Archive *archive, size_t size)
{
    archive->small_read += size;
    return archive->small.bytes + archive->small_read - size;
}

void archive_bytes(Archive *archive, void *bytes, size_t size)
{
    if (archive->is_reading && size)
        memcpy(bytes, take(archive, size), size);
    else if (size)
        buffer_add_bytes(&archive->small, bytes, size);
}

static void *pointer_at(const void *place)
{
    void *pointer;
    memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

static void set_pointer(const void *place, const void *pointer)
{
    memcpy((void *)place, &pointer, sizeof pointer);
}

/* A pointer that was read is useless, but for whether it is NULL. */
static bool is_present(Archive *archive, void *pointer)
{
    archive_bytes(archive, pointer, sizeof pointer);
    return pointer_at(pointer);
}

void archive_block(Archive *archive, void *pointer, size_t size)
{
    if (!is_present(archive, pointer))
        return;
    if (archive->is_reading)
        set_pointer(pointer, memory_allocate(size, 1));
    archive_bytes(archive, pointer_at(pointer), size);
}

static void write_at(Archive *archive, const void *bytes, size_t size, int64_t offset)
{
    archive->has_failed = archive->has_failed || lseek(archive->descriptor, offset, SEEK_SET) < 0 ||
                          !file_write_all(archive->descriptor, bytes, size);
}

void archive_fixed_block(Archive *archive, void *pointer, size_t size)
{
    if (size < LEAST_MAPPED_BYTES) {
        archive_block(archive, pointer, size);
        return;
    }
    if (!is_present(archive, pointer))
        return;
    size_t count = checked_chunk_count(size);
    size_t step = checked_chunk_bytes(size);
    AUTO_FREE uint64_t *checksums = memory_zeroed(count, sizeof *checksums);
    int64_t offset = (archive->end / MAPPING_ALIGNMENT + 1) * MAPPING_ALIGNMENT;
    archive->end = offset + (int64_t)size;
    if (!archive->is_reading && archive->descriptor >= 0) {
        const char *block = pointer_at(pointer);
        for (size_t i = 0; i < count; i++)
            checksums[i] = checksum_of(block + i * step, MIN(step, size - i * step), 0);
        write_at(archive, block, size, offset);
    }
    archive_bytes(archive, checksums, count * sizeof *checksums);
    if (archive->is_reading) {
        StoredBlock stored = {archive->descriptor, archive->path, offset, size, checksums};
        set_pointer(pointer, archive->has_failed
                                 ? NULL
                                 : checked_map(stored, archive->checking, archive->jobs));
        archive->has_failed = !pointer_at(pointer);
    }
}

void archive_static(Archive *archive, const void *pointer)
{
    uintptr_t address = archive->is_reading ? 0 : (uintptr_t)pointer_at(pointer);
    uintptr_t offset = address ? address - (uintptr_t)program_start : 0;
    archive->has_failed |= offset >= (uintptr_t)program_end - (uintptr_t)program_start;
    ARCHIVE_VALUE(archive, offset);
    if (archive->is_reading)
        set_pointer(pointer, offset ? program_start + offset : NULL);
}

void archive_text(Archive *archive, char **text)
{
    size_t size = !archive->is_reading && *text ? strlen(*text) + 1 : 0;
    ARCHIVE_VALUE(archive, size);
    archive_block(archive, text, size);
}

void archive_buffer(Archive *archive, Buffer *buffer)
{
    buffer->capacity = buffer->bytes ? buffer->length + 1 : 0;
    archive_block(archive, &buffer->bytes, buffer->capacity);
}

void archive_messages(Archive *archive, Messages *messages)
{
    ARCHIVE_ARRAY(archive, *messages);
    for (size_t i = 0; i < messages->count; i++)
        archive_text(archive, &messages->items[i]);
}

/* All that it holds comes back as one chunk, which takes nothing more. */
void archive_interner(Archive *archive, Interner *interner)
{
    if (archive->is_reading)
        *interner = (Interner){interner->entries, .slot_count = interner->slot_count};
    ARCHIVE_ARRAY(archive, interner->entries);
    ARCHIVE_ITEMS(archive, interner->slots, interner->slot_count);
    Interned *entries = interner->entries.items;
    size_t size = 0;
    for (size_t i = 0; i < interner->entries.count; i++)
        size += interner_kept_size(entries[i].length);
    char *chunk = archive->is_reading ? NULL : memory_zeroed(size, 1);
    for (size_t i = 0, at = 0; chunk && i < interner->entries.count;
         at += interner_kept_size(entries[i++].length))
        memcpy(chunk + at, entries[i].bytes, entries[i].length);
    archive_fixed_block(archive, &chunk, size);
    if (!archive->is_reading) {
        memory_free(chunk);
        return;
    }
    ARRAY_PUSH(interner->chunks, chunk);
    for (size_t i = 0, at = 0; chunk && i < interner->entries.count;
         at += interner_kept_size(entries[i++].length))
        entries[i].bytes = chunk + at;
}

void archive_number_map(Archive *archive, NumberMap *map)
{
    archive_interner(archive, &map->keys);
    ARCHIVE_ARRAY(archive, map->values);
}

int64_t archive_measure(Archiver *archiver, void *context)
{
    Archive archive = {.descriptor = -1, .end = sizeof(ArchiveHeader)};
    archiver(&archive, context);
    int64_t size = archive.end + (int64_t)archive.small.length;
    buffer_free(&archive.small);
    return size;
}

bool archive_write(int descriptor, Archiver *archiver, void *context)
{
    Archive archive = {descriptor, .end = sizeof(ArchiveHeader)};
    archiver(&archive, context);
    const Buffer *small = &archive.small;
    size_t heading = (size_t)archive.header.heading_size;
    ArchiveHeader header = {archive.end, (int64_t)small->length, (int64_t)heading,
                            checksum_of(small->bytes, heading, 0),
                            checksum_of(small->bytes + heading, small->length - heading, 0)};
    write_at(&archive, small->bytes, small->length, archive.end);
    write_at(&archive, &header, sizeof header, 0);
    buffer_free(&archive.small);
    return !archive.has_failed;
}

static bool read_small(Archive *archive, int64_t start, int64_t end, uint64_t checksum)
{
    char *bytes = archive->small.bytes + start;
    size_t size = (size_t)(end - start);
    return file_read_at(archive->descriptor, bytes, size, archive->header.small_offset + start) ==
               end - start &&
           checksum_of(bytes, size, 0) == checksum;
}

static bool read_heading(Archive *archive)
{
    ArchiveHeader *header = &archive->header;
    struct stat status;
    if (file_read_at(archive->descriptor, header, sizeof *header, 0) != sizeof *header ||
        fstat(archive->descriptor, &status) != 0 || header->heading_size <= 0 ||
        header->heading_size > header->small_size || header->small_size > status.st_size ||
        header->small_offset != status.st_size - header->small_size)
        return false;
    archive->small.bytes = memory_allocate((size_t)header->small_size, 1);
    return read_small(archive, 0, header->heading_size, header->heading_checksum);
}

bool archive_end_heading(Archive *archive)
{
    ArchiveHeader *header = &archive->header;
    if (!archive->is_reading)
        header->heading_size = (int64_t)archive->small.length;
    else if (!archive->has_failed)
        archive->has_failed =
            !read_small(archive, header->heading_size, header->small_size, header->rest_checksum);
    return !archive->has_failed;
}

bool archive_read(int descriptor, const char *path, Checking checking, int jobs, Archiver *archiver,
                  void *context)
{
    Archive archive = {descriptor, path, checking, jobs, true, .end = sizeof(ArchiveHeader)};
    archive.has_failed = !read_heading(&archive);
    if (!archive.has_failed)
        archiver(&archive, context);
    buffer_free(&archive.small);
    close(descriptor);
    return !archive.has_failed;
}
