/* Reads the limits from /proc and the cgroup file system, of either version. */
#include "gpuscope/base/limits.h"
#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static uint64_t least(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The number after the first `label` in the file; UINT64_MAX if there is none, as for "max". */
static uint64_t read_figure(const char *folder, const char *name, const char *label)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return UINT64_MAX;
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    int64_t figure = -1;
    Text rest = *label ? text_after((Text){text, length}, label) : (Text){text, length};
    text_integer(text_trim(rest), &figure);
    return figure < 0 ? UINT64_MAX : (uint64_t)figure;
}

/* Beyond memory.high a process is not killed, but slowed until it is of no use. */
static uint64_t read_memory(const char *folder)
{
    uint64_t second_version =
        least(read_figure(folder, "memory.max", ""), read_figure(folder, "memory.high", ""));
    return least(second_version, read_figure(folder, "memory.limit_in_bytes", ""));
}

static uint64_t read_cores(const char *folder)
{
    uint64_t quota =
        least(read_figure(folder, "cpu.max", ""), read_figure(folder, "cpu.cfs_quota_us", ""));
    uint64_t period =
        least(read_figure(folder, "cpu.max", " "), read_figure(folder, "cpu.cfs_period_us", ""));
    return quota == UINT64_MAX || period == UINT64_MAX || !period ? UINT64_MAX
                                                                  : (quota + period - 1) / period;
}

/* A limit may be set on any ancestor: Slurm puts it on the job, above the task's own group. */
static uint64_t hierarchy_limit(const char *root, Text controllers, Text group,
                                uint64_t (*read)(const char *folder))
{
    uint64_t limit = UINT64_MAX;
    for (size_t length = group.length + 1; length-- > 0;) {
        if (length < group.length && group.bytes[length] != '/')
            continue;
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%.*s%.*s", root, PRINTED(controllers), (int)length,
                 group.bytes);
        limit = least(limit, read(folder));
    }
    return limit;
}

/* Lines read "4:memory:/job" in the first version, and "0::/job" in the second. */
static uint64_t cgroup_limit(Cgroups cgroups, uint64_t (*read)(const char *folder))
{
    FILE *file = fopen(cgroups.list, "re");
    uint64_t limit = UINT64_MAX;
    if (!file)
        return limit;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        Text rest = text_after(text_before(text_of(line), "\n"), ":");
        limit = least(limit, hierarchy_limit(cgroups.root, text_before(rest, ":"),
                                             text_after(rest, ":"), read));
    }
    fclose(file);
    return limit;
}

uint64_t cgroup_memory(Cgroups cgroups)
{
    return cgroup_limit(cgroups, read_memory);
}

uint64_t cgroup_cores(Cgroups cgroups)
{
    return cgroup_limit(cgroups, read_cores);
}

uint64_t memory_available(void)
{
    uint64_t kibibytes = read_figure("/proc", "meminfo", "MemAvailable:");
    uint64_t available = least(cgroup_memory(CGROUP_OF_THIS_PROCESS),
                               kibibytes == UINT64_MAX ? kibibytes : kibibytes * 1024);
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t allowed = MIN(space.rlim_cur, data.rlim_cur);
    return allowed == RLIM_INFINITY ? available : least(available, allowed);
}

uint64_t memory_room(void)
{
    return memory_available() + memory_spill_room();
}
