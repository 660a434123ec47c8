/* How much memory and how many cores the machine, the cgroup and the shell allow. */
#ifndef GPUSCOPE_BASE_LIMITS_H
#define GPUSCOPE_BASE_LIMITS_H

#include <stdint.h>

/* A file that lists a process's cgroups, and the folder where they are mounted. */
typedef struct {
    const char *list, *root;
} Cgroups;

#define CGROUP_OF_THIS_PROCESS ((Cgroups){"/proc/self/cgroup", "/sys/fs/cgroup"})

/* Both are UINT64_MAX without a limit. Cores are rounded up. */
uint64_t cgroup_memory(Cgroups cgroups);
uint64_t cgroup_cores(Cgroups cgroups);

/* Bytes this process can still use: the least of free memory, its cgroup's and its rlimits. */
uint64_t memory_available(void);
/* The same with what can spill to a disk. */
uint64_t memory_room(void);

#endif
