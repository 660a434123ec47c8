/* Allocation that cannot fail. */
#include "gpuscope/base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "gpuscope/base/emergency.h"

enum { PAGE_BYTES = 4096, LARGE_BLOCK_BYTES = 512 << 10 };

static void *checked(void *block)
{
    if (!block)
        emergency_out_of_memory();
    return block;
}

static size_t checked_size(size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        emergency_out_of_memory();
    return count && size ? count * size : 1;
}

void *memory_allocate(size_t count, size_t size)
{
    return checked(malloc(checked_size(count, size)));
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(checked_size(count, size), 1));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(realloc(block, checked_size(count, size)));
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
#ifdef MADV_HUGEPAGE
    size_t lead = PAGE_BYTES - (uintptr_t)block % PAGE_BYTES;
    if (count * size >= (size_t)2 * HUGE_PAGE_BYTES)
        madvise(block + lead, count * size - lead, MADV_HUGEPAGE);
#endif
    return block;
}

void *memory_allocate_huge_page(void)
{
    void *page = checked(aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES));
#ifdef MADV_HUGEPAGE
    madvise(page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    return page;
}

void memory_prepare(void *bytes, size_t size)
{
    enum { FEWEST_PAGES = 4, POPULATE_WRITE = 23 }; /* Linux 5.14's, which older ones refuse */
    size_t lead = -(uintptr_t)bytes % PAGE_BYTES;
    if (size >= (size_t)FEWEST_PAGES * PAGE_BYTES)
        madvise((char *)bytes + lead, (size - lead) / PAGE_BYTES * PAGE_BYTES, POPULATE_WRITE);
}

void memory_tune(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 8 * LARGE_BLOCK_BYTES);
    mallopt(M_ARENA_MAX, 4); /* each reserves address space, which `ulimit -v` counts */
#endif
}
