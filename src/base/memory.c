/* Allocation that cannot fail, and how much memory the machine allows. */
#include "gpuscope/base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "gpuscope/base/emergency.h"

enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4096, LARGE_BLOCK_BYTES = 512 << 10 };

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

void memory_tune(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 8 * LARGE_BLOCK_BYTES);
    mallopt(M_ARENA_MAX, 4); /* each reserves address space, which `ulimit -v` counts */
#endif
}

static uint64_t least(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The number after `label` on a line of the file; UINT64_MAX if there is none. */
static uint64_t read_figure(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    uint64_t figure = UINT64_MAX;
    if (!file)
        return figure;
    char line[256];
    while (figure == UINT64_MAX && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end = NULL;
        uint64_t value = strtoull(line + strlen(label), &end, 10);
        if (end > line + strlen(label))
            figure = value;
    }
    fclose(file);
    return figure;
}

/* A limit may be set on any ancestor: Slurm puts it on the job, above the task's own group. */
static uint64_t hierarchy_limit(const char *root, char *group, const char *file)
{
    uint64_t limit = UINT64_MAX;
    for (;;) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", root, group, file);
        limit = least(limit, read_figure(path, ""));
        char *slash = strrchr(group, '/');
        if (!slash)
            return limit;
        *slash = '\0';
    }
}

static uint64_t cgroup_limit(void)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    uint64_t limit = UINT64_MAX;
    if (!file)
        return limit;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *version1 = strstr(line, ":memory:");
        if (version1)
            limit =
                least(limit, hierarchy_limit("/sys/fs/cgroup/memory", version1 + strlen(":memory:"),
                                             "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            limit = least(limit, hierarchy_limit("/sys/fs/cgroup", line + 3, "memory.max"));
    }
    fclose(file);
    return limit;
}

uint64_t memory_available(void)
{
    uint64_t kibibytes = read_figure("/proc/meminfo", "MemAvailable:");
    uint64_t available =
        least(cgroup_limit(), kibibytes == UINT64_MAX ? kibibytes : kibibytes * 1024);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        available = least(available, limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        available = least(available, limit.rlim_cur);
    return available;
}
