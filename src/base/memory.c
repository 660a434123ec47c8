/* Allocation that cannot fail, from the heap as long as there is memory and then from a disk. */
#include "gpuscope/base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/emergency.h"
#include "mapped.h"

enum {
    LARGE_BLOCK_BYTES = 512 << 10,
    SMALL_BLOCKS_BYTES = 64 << 20, /* for those, the stacks and the libraries */
};

/* The rest of the memory is for the pages of files that are in use. */
#define HEAP_SHARE 0.75

static atomic_int_fast64_t large_bytes; /* on the heap */
static int64_t most_large_bytes = INT64_MAX;

static void count_block(void *block, int sign)
{
    size_t size = malloc_usable_size(block);
    if (size >= LARGE_BLOCK_BYTES)
        large_bytes += sign * (int64_t)size;
}

static void *checked(void *block)
{
    if (!block)
        emergency_out_of_memory();
    count_block(block, 1);
    return block;
}

static size_t checked_size(size_t count, size_t size)
{
    if (size && count > INT64_MAX / 2 / size)
        emergency_out_of_memory();
    return count && size ? count * size : 1;
}

static bool must_spill(size_t size)
{
    return size >= LARGE_BLOCK_BYTES && large_bytes + (int64_t)size > most_large_bytes;
}

static void *spill(size_t size)
{
    void *block = mapped_allocate(size);
    if (!block)
        emergency_out_of_memory();
    return block;
}

void *memory_allocate(size_t count, size_t size)
{
    size_t bytes = checked_size(count, size);
    return must_spill(bytes) ? spill(bytes) : checked(malloc(bytes));
}

void *memory_zeroed(size_t count, size_t size)
{
    size_t bytes = checked_size(count, size);
    return must_spill(bytes) ? spill(bytes) : checked(calloc(bytes, 1));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes = checked_size(count, size);
    size_t mapped = mapped_size(block);
    if (!mapped && !must_spill(bytes)) {
        count_block(block, -1);
        return checked(realloc(block, bytes));
    }
    void *moved = memory_allocate(bytes, 1);
    if (block)
        memcpy(moved, block, MIN(bytes, mapped ? mapped : malloc_usable_size(block)));
    memory_free(block);
    return moved;
}

void memory_free(void *block)
{
    if (mapped_free(block))
        return;
    count_block(block, -1);
    free(block);
}

void memory_free_at(void *variable)
{
    void *block = NULL;
    memcpy((void *)&block, variable, sizeof block);
    memory_free(block);
}

void *memory_copy(const void *items, size_t count, size_t size)
{
    void *copy = memory_allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *memory_copy_text(const char *text)
{
    return checked(strdup(text));
}

void *memory_allocate_dense(size_t count, size_t size)
{
    char *block = memory_allocate(count, size);
    size_t lead = PAGE_BYTES - (uintptr_t)block % PAGE_BYTES;
    if (count * size >= (size_t)2 * HUGE_PAGE_BYTES && !mapped_size(block))
        madvise(block + lead, count * size - lead, MADV_HUGEPAGE);
    return block;
}

void *memory_allocate_huge_page(void)
{
    if (must_spill(HUGE_PAGE_BYTES))
        return spill(HUGE_PAGE_BYTES);
    void *page = checked(aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES));
    madvise(page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return page;
}

void memory_prepare(void *bytes, size_t size)
{
    enum { FEWEST_PAGES = 4, POPULATE_WRITE = 23 }; /* Linux 5.14's, which older ones refuse */
    size_t lead = -(uintptr_t)bytes % PAGE_BYTES;
    if (size >= (size_t)FEWEST_PAGES * PAGE_BYTES)
        madvise((char *)bytes + lead, (size - lead) / PAGE_BYTES * PAGE_BYTES, POPULATE_WRITE);
}

void memory_set_up(uint64_t available)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 8 * LARGE_BLOCK_BYTES);
    mallopt(M_ARENA_MAX, 4); /* each reserves address space, which `ulimit -v` counts */
#endif
    if (available < INT64_MAX && mapped_room())
        most_large_bytes = (int64_t)(HEAP_SHARE * ((double)available - SMALL_BLOCKS_BYTES));
}

uint64_t memory_spill_room(void)
{
    return most_large_bytes == INT64_MAX ? 0 : mapped_room();
}
