/* Maps a part of a file so that nothing of it can be read before its checksum has been checked. */
#ifndef GPUSCOPE_IO_CHECKED_H
#define GPUSCOPE_IO_CHECKED_H

#include "gpuscope/io/archive.h"

/* No page is larger. */
enum { MAPPING_ALIGNMENT = 64 << 10 };

typedef struct {
    int descriptor;
    const char *path;
    int64_t offset; /* a multiple of MAPPING_ALIGNMENT */
    size_t size;
    const uint64_t *checksums; /* one for each chunk */
} StoredBlock;

uint64_t checksum_of(const void *bytes, size_t size, uint64_t before);
size_t checked_chunk_bytes(size_t size);

static inline size_t checked_chunk_count(size_t size)
{
    return (size + checked_chunk_bytes(size) - 1) / checked_chunk_bytes(size);
}

/* Read-only, and to be released with memory_free(). NULL if it is damaged or cannot be mapped. It
 * keeps its own copy of all that it is given. */
void *checked_map(StoredBlock stored, Checking checking, int jobs);

#endif
